import { appendFileSync, cpSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { tempDir } from "../../../tests/support/temp.ts";
import { engineVersion } from "./engine-version.ts";

test("the engine's version follows its code, and nothing else", async () => {
  const root = tempDir();
  for (const path of ["host-shared", "core-as", "tsconfig.base.json", "package.json"])
    cpSync(path, join(root, path), { recursive: true });
  symlinkSync(resolve("node_modules"), join(root, "node_modules"), "junction");
  const after = (path: string, line: string) => {
    appendFileSync(join(root, path), line);
    return engineVersion(root);
  };

  const first = await engineVersion();
  expect(await after("host-shared/web/forms/encode.ts", "// A remark.\n")).toBe(first);
  expect(await after("core-as/kernel/admit.ts", "const changed = 1;\n")).toBe(first);
  const second = await after("host-shared/web/forms/encode.ts", "console.log(1);\n");
  const third = await after("core-as/page/words.ts", "const changed = 1;\n");
  expect(new Set([first, second, third]).size).toBe(3);
});
