import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";
import { builtFile } from "../../host-node/ports/system/platform.ts";
import { tempDir } from "../support/temp.ts";

function lint(file: string, source: string) {
  const dir = tempDir();
  for (const setting of ["biome.json", "host-shared/base/text/host-independence.grit"])
    cpSync(setting, join(dir, setting));
  mkdirSync(dirname(join(dir, file)), { recursive: true });
  writeFileSync(join(dir, file), source);
  const biome = resolve("node_modules/@biomejs/biome/bin/biome");
  return spawnSync(process.execPath, [biome, "lint", "--vcs-enabled=false", file], { cwd: dir }).status;
}

test.each([
  ["host-shared/a.ts", 'export { hash } from "node:crypto";'],
  ["host-shared/a.ts", 'export { x } from "../host-node/x.ts";'],
  ["host-shared/a.ts", 'export { x } from "../host-web/x.ts";'],
  ["host-shared/a.ts", "export const { title } = document;"],
  ["host-shared/a.ts", 'export const bytes = Buffer.from("");'],
  ["host-shared/web/a.ts", 'export const text = "A".toLowerCase();'],
  ["host-shared/web/a.ts", "export const letter = /\\p{L}/u;"],
  ["host-web/a.ts", 'export { hash } from "node:crypto";'],
])("the linter refuses %s: %s", (file, source) => {
  expect(lint(file, source)).toBe(1);
  expect(lint("host-node/a.ts", source)).toBe(0);
});

test("the component imports nothing, so it has no clock, randomness or I/O", () => {
  expect(WebAssembly.Module.imports(new WebAssembly.Module(readFileSync(builtFile("core.core.wasm"))))).toEqual([]);
  // A component's preamble has layer 1, where a core module's has 0.
  expect([...readFileSync(builtFile("component.wasm")).subarray(0, 8)]).toEqual([0, 0x61, 0x73, 0x6d, 0x0d, 0, 1, 0]);
});
