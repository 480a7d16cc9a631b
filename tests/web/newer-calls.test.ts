import { expect, test } from "vitest";
import { openVault } from "../../host-node/entries/index.ts";
import { memoryStore } from "../support/memory-store.ts";

test("a dApp that declares web has the newer calls, and one that declares a single call has not", async () => {
  const vault = await openVault({ store: memoryStore() });
  const source = "export const run = (_, ctx) => Object.keys(ctx.web);";
  for (const [id, capability] of Object.entries({ whole: "web", single: "web.open" })) {
    const manifest = { id, name: id, version: "1.0.0", capabilities: [capability], intents: { [`${id}.go`]: {} } };
    await vault.install({ manifest, source }, { grant: true });
  }
  expect((await vault.run("whole.go", {})).result).toContain("extract");
  expect((await vault.run("single.go", {})).result).toEqual(["open"]);
  expect((await vault.verify()).ok).toBe(true);
  await vault.close();
});
