import { expect, test } from "vitest";
import { memoryVault } from "./support/memory-vault.ts";
import { underRules1 } from "./support/old-rules.ts";

const dapp = (id: string, actions: string[], answer: string) => ({
  manifest: {
    id,
    name: id,
    version: "1.0.0",
    capabilities: [],
    intents: Object.fromEntries(actions.map((name) => [name, { description: name }])),
  },
  source: `export const run = () => "${answer}";`,
});
const reserved = { code: "invalid_manifest", data: { reason: "reserved" } };
const agent = { actor: { role: "agent", name: "scout" } } as const;

test.each(["server", "fleet"])("the dApp %s keeps a prefix that was reserved after its install", async (id) => {
  const vault = await memoryVault();
  await underRules1(async () => {
    await vault.install(dapp(id, ["server.ping"], "old"));
    await vault.run("server.ping", {}, agent);
  });
  expect((await vault.run("server.ping", {}, agent)).result).toBe("old");
  await vault.install(dapp(id, ["server.ping", "server.stop"], "new"));
  expect((await vault.run("server.stop", {}, agent)).result).toBe("new");

  await expect(vault.install(dapp(id, ["server.ping", "web.stop"], "new"))).rejects.toMatchObject(reserved);
  await expect(vault.install(dapp("other", ["server.start"], "new"))).rejects.toMatchObject(reserved);
  const { ok, levels } = await vault.verify();
  expect([ok, levels.replay]).toEqual([true, { passed: vault.length, failed: 0, unchecked: {} }]);
});

test("a dApp with a reserved id can be installed again, in the vault that had it alone", async () => {
  const [vault, other] = [await memoryVault(), await memoryVault()];
  const server = dapp("server", ["server.ping"], "back");
  await underRules1(() => vault.install(server));
  await vault.uninstall("server");
  await vault.install(server);
  expect((await vault.run("server.ping")).result).toBe("back");
  await expect(other.install(server)).rejects.toMatchObject(reserved);
});
