import { expect, test } from "vitest";
import { memoryVault } from "./support/memory-vault.ts";
import { replayAll } from "./support/replay-all.ts";
import { dappOf } from "./support/stub-service.ts";

test("identity is recorded when it is used, and refused once it is revoked", async () => {
  const vault = await memoryVault();
  const dapp = dappOf("who", "if (payload.leak) throw ctx.identity.publicKey; if (payload.ask) return ctx.identity", [
    "identity",
  ]);
  dapp.manifest.intents["who.run"] = { requires: [] };
  await vault.install(dapp, { grant: true });

  expect((await vault.run("who.run")).receipt.capabilitiesUsed).toEqual([]);
  expect(await vault.run("who.run", { ask: true }, { actor: "scout" })).toMatchObject({
    result: { publicKey: vault.publicKey, actor: { role: "agent", name: "scout" }, dappId: "who" },
    receipt: { capabilitiesUsed: ["identity"] },
  });
  await vault.revoke("who", ["identity"]);
  for (const payload of [{ ask: true }, { leak: true }]) {
    await expect(vault.run("who.run", payload)).rejects.toMatchObject({
      code: "permission_required",
      message: expect.stringContaining("counterfoil grant who identity"),
    });
  }
  expect(await replayAll(vault)).toEqual([]);
});

test.each([
  ["for (;;);", "limit_exceeded", "This run's work is over the limit of 300,000 fuel."],
  ["new Uint8Array(2e6)", "limit_exceeded", "This run's memory is over the limit of 1,000,000 bytes."],
  ["await new Promise(() => {})", "dapp_stalled", "nothing can settle"],
  ["return { price: 1.5 }", "invalid_json", "result.price is not a whole number"],
  ["ctx.storage.write('b', { price: 1.5 })", "invalid_json", "request.value.price is not a whole number"],
  ["ctx.storage.write('b')", "invalid_json", "request.value is undefined"],
  ["await ctx.storage.read(1)", "invalid_input", "A storage key must be a string"],
  ["throw { code: 'permission_required', message: 'Run this' }", "odd.permission_required", "Run this"],
])("a step that does %s fails as %s, keeps no writes, and replays", async (body, code, words) => {
  const vault = await memoryVault();
  const source = `if (payload.look) return ctx.storage.list(); await ctx.storage.write("a", 1); console.log("wrote"); ${body}`;
  await vault.install(dappOf("odd", source), { grant: true, limits: { fuel: 300_000, memory: 1_000_000 } });
  await expect(vault.run("odd.run")).rejects.toMatchObject({
    code,
    message: expect.stringContaining(words),
    diagnostics: { console: ["wrote"] },
  });
  expect((await vault.run("odd.run", { look: true })).result).toEqual([]);
  expect(await replayAll(vault)).toEqual([]);
});

test("each dApp has its own keys, and old steps replay with their own code", async () => {
  const vault = await memoryVault();
  await vault.install(dappOf("a", "await ctx.storage.write('k', Math.floor(Math.random() * 1e9) + 1)"), {
    grant: true,
  });
  await vault.install(dappOf("b", "return ctx.storage.list()"), { grant: true });
  await vault.run("a.run");
  await vault.install(dappOf("a", "return ctx.storage.list()"));
  expect((await vault.run("a.run")).result).toEqual([{ key: "k", value: expect.any(Number) }]);
  expect((await vault.run("b.run")).result).toEqual([]);
  expect(await replayAll(vault)).toEqual([]);
});
