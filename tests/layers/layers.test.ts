import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";
import { tempDir } from "../support/temp.ts";
import { layerProblems } from "./layers.ts";

const problemsOf = (...edges: string[]) =>
  layerProblems(edges.map((edge) => edge.split(" > ").map((path) => `${path}.ts`)).map(([from, to]) => ({ from, to })));

test("imports that point down, and two that share a target, are fine", () => {
  expect(
    problemsOf(
      "host-shared/web/a/x > host-shared/base/x",
      "host-node/app/x > host-shared/web/a/x",
      "host-shared/web/x > host-shared/web/a/x",
      "host-shared/web/x > host-shared/web/b/x",
      "host-shared/web/a/x > host-shared/web/b/x",
    ),
  ).toEqual([]);
});

test.each([
  "host-shared/base/x > host-shared/web/x",
  "host-shared/web/x > host-node/ports/x",
  "host-node/ports/folder/x > host-node/features/mail/x",
  "host-web/ui/x > host-web/app/x",
  "host-shared/unlisted/x > host-shared/base/x",
])("%s points upward", (edge) => {
  expect(problemsOf(edge)).toEqual([expect.stringContaining("not in a layer below")]);
});

test.each([
  [["a/x > b/x", "b/y > c/x", "c/y > a/y"]],
  [["x > a/x", "a/y > y"]],
  [["a/deep/x > b/x", "b/deep/y > a/y"]],
])("%j is a circle", (edges) => {
  const within = edges.map((edge) => edge.replace(/\S+\b/g, "host-shared/web/$&"));
  expect(problemsOf(...within)).toEqual(edges.map(() => expect.stringContaining("circle within host-shared/web")));
});

test.each([
  'import type { X } from "../web/x.ts";',
  'export * from "../web/x.ts";',
  'export const x = await import("../web/x.ts");',
  'import "../web/x.ts";',
])("the check fails on %s", (source) => {
  const root = tempDir();
  for (const file of ["host-shared/base/x.ts", "host-node/x.txt", "host-web/x.txt"]) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), source);
  }
  const command = [resolve("node_modules/tsx/dist/cli.mjs"), resolve("tests/layers/check-layers.ts")];
  const { status, stderr } = spawnSync(process.execPath, command, { cwd: root, encoding: "utf8" });
  expect([status, stderr]).toEqual([1, expect.stringContaining("base/x.ts imports host-shared/web/x.ts")]);
});
