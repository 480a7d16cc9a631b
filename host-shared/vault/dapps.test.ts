import { expect, test } from "vitest";
import { memoryStore } from "../../tests/support/memory-store.ts";
import { replayAll } from "../../tests/support/replay-all.ts";
import { dappOf, vaultWithService } from "../../tests/support/stub-service.ts";
import { tally } from "../../tests/support/tally.ts";

const open = (store = memoryStore()) => vaultWithService(async () => null, { store });
const add = { key: "a", by: 1 };
const withManifest = (changes: object) => ({ ...tally, manifest: { ...tally.manifest, ...changes } });

test("a missing grant is refused with a receipt, naming the command that grants it", async () => {
  const vault = await open();
  await vault.install(tally, { grant: ["storage.read"] });
  await expect(vault.run("tally.add", add)).rejects.toMatchObject({
    code: "permission_required",
    message: expect.stringContaining("counterfoil grant tally storage.write"),
    receipt: { dappId: "tally" },
  });
  await vault.grant("tally", ["storage.write"]);
  expect((await vault.run("tally.add", add)).result).toEqual({ total: 1 });
  await expect(vault.grant("tally", ["web"])).rejects.toMatchObject({ code: "unknown_capability" });
});

test("an intent that says what it requires starts with just that, and is refused the rest on use", async () => {
  const vault = await open();
  await vault.install(withManifest({ intents: { "tally.add": { requires: ["storage.read"] } } }), {
    grant: ["storage.read"],
  });
  await expect(vault.run("tally.add", add)).rejects.toMatchObject({
    code: "permission_required",
    receipt: { capabilitiesUsed: ["storage.read"] },
  });
  expect(await replayAll(vault)).toEqual([]);
});

test.each(["install", "uninstall", "grant", "revoke", "allow", "disallow", "approve", "reject", "prune", "note"])(
  "an agent cannot run system.%s",
  async (rule) => {
    const refusal = (await open()).run(`system.${rule}`, {}, { actor: "scout" });
    await expect(refusal).rejects.toMatchObject({ code: "permission_required", receipt: { intent: `system.${rule}` } });
  },
);

test.each([
  [{ id: "web" }, "invalid_manifest"],
  [{ id: "@system" }, "invalid_manifest"],
  [{ intents: { "system.allow": {} } }, "invalid_manifest"],
  [{ intents: { "web.open": {} } }, "invalid_manifest"],
  [{ capabilities: ["wallet.mint"] }, "invalid_manifest"],
  [{ intents: { "tally.add": { requires: ["web"] } } }, "invalid_manifest"],
  [{ intents: { "notes.add": {} } }, "intent_taken"],
])("the manifest %j is refused", async (changes, code) => {
  await expect((await open()).install(withManifest(changes))).rejects.toMatchObject({ code });
});

test("an upgrade keeps storage and old grants, grants nothing new, and old steps replay with their own code", async () => {
  const vault = await open();
  await vault.install(tally, { grant: true });
  await vault.run("tally.add", add);
  const upgraded = withManifest({ capabilities: ["storage.read", "web"], intents: { "tally.get": { requires: [] } } });
  const { result } = await vault.install({
    ...upgraded,
    source: "export const run = (_, ctx) => ctx.storage.read('a');",
  });
  expect(result).toMatchObject({ granted: ["storage.read"], ungranted: ["web"] });
  expect((await vault.run("tally.get")).result).toBe(1);
  await expect(vault.run("tally.add", add)).rejects.toMatchObject({ code: "unknown_action" });
  expect(await replayAll(vault)).toEqual([]);
});

test("an uninstall removes grants and keeps storage", async () => {
  const vault = await open();
  await vault.install(tally, { grant: true });
  await vault.run("tally.add", add);
  await vault.uninstall("tally");
  expect((await vault.install(tally)).result).toMatchObject({ granted: [] });
  await vault.grant("tally");
  expect((await vault.run("tally.add", add)).result).toEqual({ total: 2 });
});

test("each dApp has its own keys, even where one's id starts another's", async () => {
  const vault = await open();
  const body = "await ctx.storage.write(payload.key, 1); return (await ctx.storage.list('')).map(({ key }) => key)";
  for (const id of ["a", "a.b"]) await vault.install(dappOf(id, body), { grant: true });
  await vault.run("a.b.run", { key: "theirs" });
  expect((await vault.run("a.run", { key: ".b\0mine" })).result).toEqual([".b\0mine"]);
});

test("reopening takes no step, and leaves the operator's changes to built-ins alone", async () => {
  const store = memoryStore();
  const vault = await open(store);
  await vault.uninstall("contacts");
  await vault.revoke("wallet");
  await vault.install(dappOf("notes", "return 'mine'", []));
  await vault.close();
  const reopened = await open(store);
  expect([reopened.length, reopened.dapps()]).toEqual([vault.length, vault.dapps()]);
});

test("a planner that fails gives no widgets, and the step succeeds", async () => {
  const vault = await open();
  await vault.install(tally, { grant: true });
  expect((await vault.run("tally.add", add)).layout.kind).not.toBe("empty");
  for (const body of [
    "throw new Error('no')",
    "for (;;);",
    "return { widgets: [{ type: 'script' }] }",
    "return { widgets: 0.5 }",
  ]) {
    const { manifest, source } = dappOf("ui.planner", body, []);
    await vault.install(
      { manifest: { ...manifest, intents: { "ui.plan": {} } }, source },
      { limits: { fuel: 1_000_000 } },
    );
    expect(await vault.run("tally.add", add)).toMatchObject({ widgets: [], layout: { kind: "empty" } });
  }
  expect(await replayAll(vault)).toEqual([]);
});

test.each([["scout"], [{ agent: "scout" }], [{ name: "scout" }], [{ role: "agent" as const, name: "scout" }]])(
  "the actor %j is an agent",
  async (actor) => {
    const { entry } = await (await open()).run("notes.list", {}, { actor });
    expect(entry.input.actor).toEqual({ role: "agent", name: "scout" });
  },
);

test.each([null, {}, { id: "scout" }])("the actor %j is refused, and never taken for the operator", async (actor) => {
  await expect((await open()).run("notes.list", {}, { actor: actor as never })).rejects.toMatchObject({
    code: "invalid_input",
    message: expect.stringContaining('such as "scout"'),
  });
});

test("a cancelled install installs nothing", async () => {
  const vault = await open();
  await expect(vault.install(tally, { signal: AbortSignal.abort() })).rejects.toMatchObject({ code: "cancelled" });
  expect(vault.dapps().map(({ manifest }) => manifest.id)).not.toContain("tally");
});
