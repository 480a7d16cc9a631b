import { expect, test } from "vitest";
import { inFolders, modulesOf } from "../support/modules.ts";

test("counterfoil/verify has no daemon, CLI, MCP or network code, and loads the web engine only on need", async () => {
  const { all, atStart } = await modulesOf("host-node/entries/verify.ts");
  expect(all.filter((path) => /undici|modelcontextprotocol|commander|node:(net|http|dns|tls)/.test(path))).toEqual([]);
  const apps = ["daemon", "cli", "mcp"].map((name) => `host-node/app/${name}`);
  expect(inFolders(all, [...apps, "host-node/toolkit", "host-node/ports/transport"])).toEqual([]);

  expect(all.some((path) => path.includes("parse5"))).toBe(true);
  expect(atStart.filter((path) => path.includes("parse5"))).toEqual([]);
});
