import { expect, test } from "vitest";
import { openVault } from "../../host-node/open-vault.ts";
import { memoryStore } from "../../tests/support/memory-store.ts";

test("a dApp calls the embedder's function, within its deadline, and a replay does not", async () => {
  let calls = 0;
  const vault = await openVault({
    store: memoryStore(),
    services: { double: ({ n }) => (++calls === 1 ? 2 * n : new Promise(() => {})) },
  });
  const manifest = { id: "a", name: "A", version: "1.0.0", capabilities: ["service.double"], intents: { "a.run": {} } };
  await vault.install(
    { manifest, source: "export const run = (_, ctx) => ctx.call('double', { n: 4 });" },
    { grant: true },
  );

  expect((await vault.run("a.run")).result).toBe(8);
  await expect(vault.run("a.run", {}, { deadlineMs: 500 })).rejects.toMatchObject({ code: "timeout" });
  const before = calls;
  expect((await vault.verify()).ok).toBe(true);
  expect(calls).toBe(before);
  await vault.close();
});
