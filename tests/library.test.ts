// The built package, as an embedder's own process sees it.

import { readdirSync, readFileSync } from "node:fs";
import * as library from "counterfoil";
import { expect, test } from "vitest";
import { inFolders, modulesOf } from "./support/modules.ts";
import { plugin } from "./support/plugin.ts";
import { runScript } from "./support/script.ts";
import { tempDir } from "./support/temp.ts";
import { testServer } from "./support/test-server.ts";

test("every public function and method has an example, and the types show nothing internal", () => {
  const files = readdirSync("dist/types", { recursive: true, encoding: "utf8" }).filter((path) => path.endsWith(".ts"));
  expect(files.filter((path) => /kernel|sandbox|pipeline\.|wire|secrets/.test(path))).toEqual([]);

  const read = (path: string) => readFileSync(`dist/types/${path}`, "utf8");
  const types = files.filter((path) => !path.startsWith("host-web")).map(read);
  const functions = Object.keys(library).filter((name) => !name.endsWith("Error"));
  const lacking = (names: string[], text: string, lead: string) =>
    names.filter((name) => !new RegExp(`@example.*\\s*\\*/\\s*${lead}${name}[(<]`).test(text));
  expect(lacking(functions, types.join(""), "export declare function ")).toEqual([]);
  const methods = read("host-shared/vault/vault.d.ts").match(/(?<=^ {4})\w+(?=[(<])/gm)!;
  expect(methods).toContain("run");
  expect(lacking(methods, read("host-shared/vault/vault.d.ts"), "")).toEqual([]);
});

test("importing it loads no CLI, MCP, mail, SQLite or web engine code", async () => {
  const { atStart } = await modulesOf("dist/index.js", { packages: "external" });

  // A chunk names each file that went into it.
  const namedIn = (path: string) => readFileSync(path, "utf8").match(/(?<=^\/\/ )\S+\.[cm]?[jt]s$/gm) ?? [];
  const sources = atStart.flatMap((path) => (path.startsWith("dist/") ? namedIn(path) : path));
  expect(sources).toContain("host-shared/vault/vault.ts");
  const unwanted = /commander|modelcontext|mail|imap|mime|sqlite|undici|parse5|url-parser|\/pg\b/;
  // Mail is named in the rule for prunes, and its entry only names the rest.
  const allowed = /base\/errors\/|history\/mail-pruning\.ts$|^host-node\/features\/mail\/(evidence\/)?index\.ts$/;
  expect(sources.filter((path) => unwanted.test(path) && !allowed.test(path))).toEqual([]);
  const apps = ["cli", "mcp", "daemon"].map((name) => `host-node/app/${name}`);
  expect(inFolders(sources, [...apps, "host-node/toolkit"])).toEqual([]);
});

test("importing it starts nothing, and all vaults share one compilation and one sandbox", async () => {
  const printed = await runScript(`
    const calls = [];
    for (const name of ["compile", "instantiate"]) {
      const native = WebAssembly[name];
      WebAssembly[name] = (...given) => (calls.push(name), native(...given));
    }
    const { openVault } = await import("counterfoil");
    await new Promise(setImmediate);
    const atImport = [...calls, ...process.getActiveResourcesInfo().filter((name) => !/Immediate|Req/.test(name))];
    for (const name of "abc") {
      const vault = await openVault({ path: ${JSON.stringify(tempDir())} + "/" + name });
      await vault.run("notes.list");
      await vault.close();
    }
    console.log(JSON.stringify({ atImport, calls }));`);
  expect(JSON.parse(printed)).toEqual({ atImport: [], calls: ["compile", "compile", "instantiate"] });
});

test.each(
  Object.entries({
    "steps, exports and a log left half read": `
      await vault.export(path + "/all.cfx");
      await vault.verify();
      await vault.log().next();`,
    "web use": `
      await vault.run("web.open", { url: origin });
      await vault.run("network.request", { url: origin, method: "POST", body: "x" });`,
    failures: `
      await fails(vault.run("web.open", { url: origin + "/reset" }));
      await fails(vault.run("web.open", { url: origin + "/hang" }, { deadlineMs: 200 }));
      await fails(vault.run("plugin.run", { ms: -1 }, { deadlineMs: 50 }));
      await fails(vault.export(path + "/receipts.log/none"));
      await fails(openVault({ path }));
      signer.sign = () => Promise.reject(new Error());
      await fails(vault.run("notes.list"));`,
    "evidence queries around a prune": `
      await vault.run("evidence.search", { query: "a" });
      await vault.prune({ before: vault.length, mail: true });
      await vault.run("evidence.search", { query: "a" });`,
    "runs in flight": `
      running.push(vault.run("web.open", { url: origin }), vault.verify());
      for (let n = 0; n < 20; n++) running.push(vault.run("plugin.run", { ms: 5 }));`,
  }),
)("close leaves no handle open after %s", async (_, use) => {
  const { origin } = await testServer(({ url }, response) =>
    url === "/reset" ? response.destroy() : url === "/hang" ? undefined : "<p>Hello",
  );
  const printed = await runScript(`
    import { readdirSync } from "node:fs";
    import { setTimeout as sleep } from "node:timers/promises";
    import { openVault, signerFromKey } from "counterfoil";
    const [path, origin] = ${JSON.stringify([tempDir(), origin])};
    const fails = (promise) => promise.then(() => process.exit(2), () => {});
    const services = { wait: ({ ms }) => (ms < 0 ? new Promise(() => {}) : sleep(ms)) };
    const [signer, running] = [signerFromKey("11".repeat(32)), []];
    const descriptors = () => readdirSync("/dev/fd").length;
    // libuv keeps a spare descriptor from its first stream on.
    process.stdout;
    const before = descriptors();

    const vault = await openVault({ path, services, signer });
    await vault.install(${JSON.stringify(plugin("await ctx.call('wait', payload)", ["service.wait"]))}, { grant: true });
    await vault.allow(origin, { submit: true });
    ${use}
    await vault.close();
    await Promise.all(running);
    // The loop finishes closing a handle in its next turn.
    for (const _ of "ab") await new Promise(setImmediate);
    const active = process.getActiveResourcesInfo().filter((name) => !/Immediate|PipeWrap/.test(name));
    console.log(JSON.stringify({ descriptors: descriptors() - before, active }));`);
  expect(JSON.parse(printed)).toEqual({ descriptors: 0, active: [] });
});
