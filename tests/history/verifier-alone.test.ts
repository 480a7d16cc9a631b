import { build } from "esbuild";
import { expect, test } from "vitest";

test("counterfoil/verify has no daemon, CLI, MCP or network code, and loads the web engine only on need", async () => {
  const entry = "host-node/entries/verify.ts";
  const options = { bundle: true, write: false, metafile: true, platform: "node", format: "esm" } as const;
  const { inputs } = (await build({ ...options, entryPoints: [entry], logLevel: "silent" })).metafile;
  const reachable = Object.entries(inputs).flatMap(([path, { imports }]) => [path, ...imports.map(({ path }) => path)]);
  const unwanted =
    /undici|modelcontextprotocol|commander|host-node\/(daemon|cli|client|mcp|transport)|node:(net|http|dns|tls)/;
  expect(reachable.filter((path) => unwanted.test(path))).toEqual([]);

  const atStart = new Set([entry]);
  for (const path of atStart) {
    for (const imported of inputs[path]?.imports ?? [])
      if (imported.kind !== "dynamic-import") atStart.add(imported.path);
  }
  expect(reachable.some((path) => path.includes("parse5"))).toBe(true);
  expect([...atStart].filter((path) => path.includes("parse5"))).toEqual([]);
});
