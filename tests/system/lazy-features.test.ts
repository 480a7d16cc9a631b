import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { installedFile } from "../../host-node/ports/system/installation.ts";
import { tempDir } from "../support/temp.ts";

/** The features' modules in the chunks that the built library loads. The bundler heads each module with its path. */
function featureModulesLoadedBy(work: string) {
  const program = `
    import { Session } from "node:inspector";
    import { evidenceOf, openVault } from ${JSON.stringify(pathToFileURL(installedFile("index.js")))};
    const vault = await openVault({ path: process.argv[1] });
    ${work}
    await vault.close();
    const session = new Session();
    const urls = [];
    session.connect();
    session.on("Debugger.scriptParsed", ({ params }) => urls.push(params.url));
    session.post("Debugger.enable");
    console.log(JSON.stringify(urls));`;
  const urls = execFileSync(process.execPath, ["--input-type=module", "-e", program, tempDir()], { encoding: "utf8" });
  const chunks = JSON.parse(urls).filter((url: string) => /^file:.*\/dist\/.*\.js$/.test(url));
  const code = chunks.map((url: string) => readFileSync(fileURLToPath(url), "utf8")).join("\n");
  return [...new Set(code.match(/(?<=^\/\/ host-node\/features\/).*/gm))].sort();
}

test("an embedder who runs dApps loads only the entries of the features", () => {
  const loaded = featureModulesLoadedBy(`
    await vault.run("notes.add", { text: "Milk" });
    await vault.run("notes.list", {});`);
  expect(loaded).toEqual([
    "browser/index.ts",
    "browser/setting.ts",
    "mail/evidence/index.ts",
    "mail/index.ts",
    "tools/index.ts",
  ]);
});

test("the archive loads once it is asked for", () => {
  expect(featureModulesLoadedBy("await evidenceOf(vault);")).toContain("mail/evidence/archive.ts");
});
