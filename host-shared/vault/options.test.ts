import { expect, onTestFinished, test } from "vitest";
import { openVault } from "../../host-node/app/library/open-vault.ts";
import { signerFromKey } from "../../host-node/ports/system/signer.ts";
import { memoryStore } from "../../tests/support/memory-store.ts";
import { memoryVault } from "../../tests/support/memory-vault.ts";
import { tally } from "../../tests/support/tally.ts";
import type { Vault } from "./vault.ts";

const ORIGIN = "https://example.org";
const refusalOf = (path: string) => ({ code: "invalid_input", data: { path } });

test.each<[string, any]>([
  ["openVault", undefined],
  ["openVault", { path: 5 }],
  ["openVault", { store: { query() {} } }],
  ["singer", { store: memoryStore(), singer: {} }],
  ["The options", "./vault"],
])("openVault refuses by the name %s: %#", async (path, options) => {
  await expect(openVault(options)).rejects.toMatchObject(refusalOf(path));
});

test.each<[string, (vault: Record<keyof Vault, any>) => Promise<unknown>]>([
  ["agent", (vault) => vault.run("notes.list", {}, { agent: "acme" })],
  ["The options", (vault) => vault.run("notes.list", {}, "acme")],
  ["deadlineMs", (vault) => vault.run("notes.list", {}, { deadlineMs: Number.NaN })],
  ["agent", (vault) => vault.say("list notes", { agent: "acme" })],
  ["agent", (vault) => vault.resume("a1", { agent: "acme" })],
  ["grant", (vault) => vault.install(tally, { grant: "storage.read" })],
  ["origins", (vault) => vault.install(tally, { origins: ORIGIN })],
  ["origin", (vault) => vault.install(tally, { origin: [ORIGIN] })],
  ["path", (vault) => vault.install(tally, { origins: [{ origin: ORIGIN, path: "/public" }] })],
  ["fuel", (vault) => vault.install(tally, { fuel: 1000 })],
  ["expiry", (vault) => vault.allow(ORIGIN, { expiry: 1 })],
  ["publicKey", (vault) => vault.verify({ publicKey: "ab".repeat(32) })],
  ["since", (vault) => vault.export(new WritableStream(), { since: 3 })],
])("a wrong option is refused by the name %s, and takes no step: %#", async (path, call) => {
  const vault = await openVault({ store: memoryStore() });
  onTestFinished(() => vault.close());
  const { length } = vault;
  await expect(call(vault)).rejects.toMatchObject(refusalOf(path));
  expect(vault.length).toBe(length);
});

test("a private key may be padded or in capitals, and must be 64 hex digits", () => {
  const key = "ab".repeat(32);
  expect(signerFromKey(` ${key.toUpperCase()}\r\n`).publicKey).toBe(signerFromKey(key).publicKey);
  for (const wrong of [undefined, key.slice(2), key + key])
    expect(() => signerFromKey(wrong!)).toThrow(expect.objectContaining({ code: "invalid_input" }));
});

test("a name that is far too long is refused as itself, and not quoted", async () => {
  const vault = await memoryVault();
  const long = "a".repeat(20 << 20);
  await expect(vault.run(long)).rejects.toMatchObject({ code: "invalid_input", message: "action is far too long." });
  for (const path of ["actor", "idempotencyKey"])
    await expect(vault.run("notes.list", {}, { [path]: long })).rejects.toMatchObject({ data: { path } });
});
