import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build as esbuild } from "esbuild";
import { build, createServer, preview } from "vite";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { launchChromium } from "../support/browser.ts";
import { tempDir } from "../support/temp.ts";
import { testServer } from "../support/test-server.ts";

const PAGE = '<!doctype html><script type="module" src="/main.js"></script>';
const MAIN = `import { exportBlob, openVault } from "counterfoil/web";
import { verify } from "counterfoil/verify";
openVault({ name: "app" }).then(async (vault) => {
  await vault.run("notes.add", { text: "Hello" });
  return (await verify(await exportBlob(vault))).ok;
}).catch(String).then((outcome) => { document.body.innerHTML = "<output>" + outcome; });`;
const LOOPBACK = { host: "127.0.0.1", port: 0 };

const browser = await launchChromium();
afterAll(() => browser.close());

/** An app with the package installed, and no configuration. */
function app(): string {
  const root = tempDir();
  for (const path of ["package.json", "dist/web"])
    cpSync(path, join(root, "node_modules/counterfoil", path), { recursive: true });
  for (const [name, text] of Object.entries({ "package.json": "{}", "index.html": PAGE, "main.js": MAIN }))
    writeFileSync(join(root, name), text);
  return root;
}

async function outcomeAt(url = ""): Promise<string | null> {
  const page = await browser.newPage();
  await page.goto(url);
  return page.textContent("output").finally(() => page.close());
}

test("under esbuild", async () => {
  const root = app();
  const outfile = join(root, "out.js");
  await esbuild({ entryPoints: [join(root, "main.js")], bundle: true, outfile });
  const { origin } = await testServer(({ url }, response) =>
    url === "/main.js" ? response.setHeader("content-type", "text/javascript").end(readFileSync(outfile)) : PAGE,
  );
  expect(await outcomeAt(origin)).toBe("true");
});

test("under Vite's dev server", async () => {
  const server = await (await createServer({ root: app(), logLevel: "error", server: LOOPBACK })).listen();
  onTestFinished(() => server.close());
  expect(await outcomeAt(server.resolvedUrls?.local[0])).toBe("true");
});

test("in Vite's build", async () => {
  const root = app();
  await build({ root, logLevel: "error" });
  const server = await preview({ root, logLevel: "error", preview: LOOPBACK });
  onTestFinished(() => server.close());
  expect(await outcomeAt(server.resolvedUrls?.local[0])).toBe("true");
});
