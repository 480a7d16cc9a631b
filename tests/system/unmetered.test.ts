// What a tenant can make the host do outside the sandbox, where no fuel is burnt.

import { expect, onTestFinished, test, vi } from "vitest";
import { openVault } from "../../host-node/app/library/open-vault.ts";
import { SOURCE_MAP_MARK } from "../../host-shared/runtime/sandbox/stack.ts";
import { memoryStore } from "../support/memory-store.ts";
import { plugin } from "../support/plugin.ts";
import { runScript } from "../support/script.ts";
import { tempDir } from "../support/temp.ts";

const MAX_PAYLOAD = 4 << 20;
const overLimit = (what: string) => ({ code: "limit_exceeded", data: { what } });

async function vaultRunning(dapp = plugin("")) {
  const vault = await openVault({ store: memoryStore() });
  onTestFinished(() => vault.close());
  await vault.install(dapp);
  return vault;
}

test("a payload is measured in bytes, and one that is too large is not read through", async () => {
  const vault = await vaultRunning(plugin("return payload.length", []));
  const most = "é".repeat(MAX_PAYLOAD / 2 - 1);
  expect((await vault.run("plugin.run", most)).result).toBe(most.length);
  await expect(vault.run("plugin.run", `${most}x`)).rejects.toMatchObject(overLimit("The payload"));

  const read = vi.fn(() => 0);
  const items = Object.defineProperty(Array(MAX_PAYLOAD).fill(0), MAX_PAYLOAD - 1, { get: read });
  await expect(vault.run("plugin.run", items)).rejects.toMatchObject(overLimit("The payload"));
  expect(read).not.toHaveBeenCalled();
});

test("a manifest or a source that is too large is refused before it is checked or stored", async () => {
  const vault = await vaultRunning();
  const { length } = vault;
  const { manifest, source } = plugin("");
  const intents = { "plugin.run": { input: { anyOf: Array(1e5).fill({}) } } };
  const wide = vault.install({ manifest: { ...manifest, intents }, source });
  await expect(wide).rejects.toMatchObject(overLimit("The manifest"));
  const long = vault.install({ manifest, source: source.padEnd(33 << 20) }, { limits: { memory: 256 << 20 } });
  await expect(long).rejects.toMatchObject(overLimit("The source"));
  expect(vault.length).toBe(length);
});

test.each([
  [{ sourceRoot: "a/".repeat(1e5), sources: Array(5e4).fill("a.ts") }, "(a.ts:1:1)"],
  [{ sources: [`${"a".repeat(7e5)}.ts`] }, `(${"a".repeat(197)}.ts:1:1)`],
])("a source map's paths are not resolved, and are cut short: %#", async (paths, place) => {
  const { manifest, source } = plugin("throw new Error()", []);
  const map = btoa(JSON.stringify({ version: 3, mappings: "AAAA", ...paths }));
  const vault = await vaultRunning({ manifest, source: `${source}\n${SOURCE_MAP_MARK}${map}` });
  const { diagnostics } = await vault.run("plugin.run").catch((error) => error);
  expect(diagnostics.stack.trim()).toBe(`at run ${place}`);
});

test("results with ever new, long names are not kept", async () => {
  const printed = await runScript(`
    import { openVault } from "counterfoil";
    const vault = await openVault({ path: ${JSON.stringify(tempDir())} });
    await vault.install(${JSON.stringify(plugin("return { ['k'.repeat(1e5) + payload]: 1 }", []))});
    async function heapAfter(from, to) {
      for (let n = from; n < to; n++) await vault.run("plugin.run", n);
      // V8 keeps an object's shape, and so its names, for two more collections.
      for (const _ of "abcd") gc();
      return process.memoryUsage().heapUsed;
    }
    const before = await heapAfter(0, 5);
    console.log((await heapAfter(5, 45)) - before);
    await vault.close();`);
  expect(Number(printed)).toBeLessThan(3e6);
});

test("a caller that changes its receipt does not change the vault", async () => {
  const vault = await vaultRunning();
  const { receipt } = await vault.run("notes.list");
  const { sequence, receiptHash } = receipt;
  Object.assign(receipt, { sequence: 0, receiptHash: "00".repeat(32) });
  expect(vault.length).toBe(sequence + 1);
  expect(await vault.checkpoint()).toMatchObject({ sequence, receiptHash });
});
