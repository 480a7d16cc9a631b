import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { memoryVault } from "../../../tests/support/memory-vault.ts";
import { tally } from "../../../tests/support/tally.ts";
import { folderOf, tempDir } from "../../../tests/support/temp.ts";
import { loadDApp } from "./load.ts";

const MANIFEST = JSON.stringify(tally.manifest, null, 2);

test("the manual's example installs and runs", async () => {
  const vault = await memoryVault();
  await vault.install(await loadDApp("docs/examples/tally"), { grant: true });
  await vault.run("tally.add", { key: "a", by: 2 });
  expect((await vault.run("tally.add", { key: "a", by: 3 })).result).toEqual({ total: 5 });
});

test.each([
  ["plainly", (text: string) => text],
  ["with a BOM and CRLF", (text: string) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
  ["as UTF-16", (text: string) => Buffer.from(`\ufeff${text}`, "utf16le")],
])("files saved %s give the same dApp", async (_, save) => {
  expect(await loadDApp(folderOf({ "Manifest.JSON": save(MANIFEST), "index.js": save(tally.source) }))).toEqual(tally);
});

test("TypeScript and imports bundle the same anywhere, and a stack names the author's lines", async () => {
  const files = {
    "manifest.json": MANIFEST,
    "index.ts": `import type { Intent } from "counterfoil/dapp";\nimport { check } from "./lib/check.ts";\n\nexport const run = ({ payload }: Intent<any>): number => check(payload.by) + 1;`,
    "lib/check.ts": `import { most } from "limits";\ntype By = number;\n\nexport function check(by: By): By {\n  if (by > most) throw new Error("Too many");\n  return by;\n}`,
    "node_modules/limits/index.js": "exports.most = 9;",
  };
  const dapp = await loadDApp(folderOf(files));
  expect(
    await loadDApp(
      join(folderOf(Object.fromEntries(Object.entries(files).map(([name, text]) => [`a/b/${name}`, text]))), "a/b"),
    ),
  ).toEqual(dapp);

  const vault = await memoryVault();
  await vault.install(dapp, { grant: true });
  expect((await vault.run("tally.add", { by: 1 })).result).toBe(2);
  await expect(vault.run("tally.add", { by: 10 })).rejects.toMatchObject({
    message: "Too many",
    diagnostics: { stack: expect.stringMatching(/lib\/check\.ts:5:\d+\)\n.*index\.ts:4:/) },
  });
});

test.each<[Record<string, string | Buffer>, string, RegExp]>([
  [{}, "invalid_dapp", /has no manifest\.json/],
  [{ "manifest.json": MANIFEST }, "invalid_dapp", /has no index\.js or index\.ts/],
  [{ "manifest.json": MANIFEST, "index.js": "", "index.ts": "" }, "invalid_dapp", /has both/],
  [{ "manifest.json": '{\n "id": "é",\n}' }, "invalid_manifest", /manifest\.json:3:1: This is not JSON/],
  [{ "manifest.json": '{"id": "a", "id": "b"}' }, "invalid_manifest", /manifest\.json: id appears twice/],
  [{ "manifest.json": '{"nmae": "a"}' }, "invalid_manifest", /slip for name/],
  [{ "manifest.json": MANIFEST, "index.js": Buffer.from([0x22, 0xe9, 0x22]) }, "invalid_dapp", /UTF-8/],
  [{ "manifest.json": MANIFEST, "index.ts": "\nlet = = 1" }, "invalid_dapp", /index\.ts:2:7: Unexpected/],
  [{ "manifest.json": MANIFEST, "index.js": "import 'node:fs'" }, "invalid_dapp", /not Node's modules/],
])("bad folder %# is refused with %j", async (files, code, words) => {
  await expect(loadDApp(folderOf(files))).rejects.toMatchObject({ code, message: expect.stringMatching(words) });
});

test("a folder that is not there is refused", async () => {
  await expect(loadDApp(join(tempDir(), "none"))).rejects.toThrow(/cannot be read as a folder \(ENOENT\)/);
});

test.each([
  ['"../own.json"', /outside the dApp's folder/],
  ['"../own.js"', /outside the dApp's folder/],
  ['"../node_modules/../own.json"', /outside the dApp's folder/],
  ['"./link/own.json"', /outside the dApp's folder/],
  ['"linked/own.json"', /outside the dApp's folder/],
  ['"../vault/private/key" with { type: "text" }', /outside the dApp's folder/],
  ['"./vault/private/key" with { type: "text" }', /is not JavaScript/],
  ['"./latin1.js"', /latin1\.js cannot be read.*UTF-8/],
])("a dApp cannot import %s", async (what, words) => {
  const above = folderOf({
    "own.json": '"secret"',
    "own.js": 'export default "secret"',
    "vault/private/key": "secret",
    "app/vault/private/key": "secret",
    "app/node_modules/.keep": "",
    "app/latin1.js": Buffer.from('export default "café"', "latin1"),
    "app/manifest.json": MANIFEST,
    "app/index.js": `import value from ${what};\nexport const run = () => value;`,
  });
  for (const link of ["link", "node_modules/linked"]) symlinkSync(above, join(above, "app", link));
  await expect(loadDApp(join(above, "app"))).rejects.toMatchObject({
    code: "invalid_dapp",
    message: expect.stringMatching(words),
  });
});

test("a dApp imports its own files however they were saved, and packages installed above it", async () => {
  const above = folderOf({
    "node_modules/greeting/index.js": 'export default "olá";',
    "app/manifest.json": MANIFEST,
    "app/name.ts": Buffer.from('\ufeffexport const name: string = "café";\r\n', "utf16le"),
    "app/data.json": "\ufeff[1]",
    "app/index.js": `import greeting from "greeting";
      import { name } from "./name.ts";
      import data from "./data.json" with { type: "json" };
      export const run = () => [greeting, name, data];`,
  });
  const vault = await memoryVault();
  await vault.install(await loadDApp(join(above, "app")), { grant: true });
  expect((await vault.run("tally.add")).result).toEqual(["olá", "café", [1]]);
});
