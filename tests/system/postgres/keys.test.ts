import { randomBytes } from "node:crypto";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { openVault } from "../../../host-node/app/library/open-vault.ts";
import { signerFromKey } from "../../../host-node/ports/system/signer.ts";
import type { Store } from "../../../host-shared/base/ports.ts";
import { hasPostgres } from "../../support/postgres.ts";
import { placesHolding } from "../../support/secret-search.ts";
import { testServer } from "../../support/test-server.ts";
import { KEY, opened, postgresRig } from "./rig.ts";

const OTHER_KEY = "07".repeat(32);
const SECRET = "c0rrect-h0rse-battery";
const [signer, otherSigner] = ["11", "22"].map((byte) => signerFromKey(byte.repeat(32)));

async function valueIn(store: Store, name: string) {
  const held = await store.open();
  return held.private.get(name).finally(() => held.close());
}

describe.skipIf(!hasPostgres)("the private store", () => {
  const newDatabase = postgresRig();
  type Sql = Awaited<ReturnType<typeof newDatabase>>["sql"];

  async function everyValue(sql: Sql): Promise<(string | Buffer)[]> {
    const tables = await sql("SELECT tablename FROM pg_tables WHERE schemaname = 'counterfoil' ORDER BY 1");
    const rows = await Promise.all(tables.map(({ tablename }) => sql(`SELECT * FROM counterfoil.${tablename}`)));
    return rows.flat().flatMap((row) => Object.values(row).map((cell) => (Buffer.isBuffer(cell) ? cell : `${cell}`)));
  }

  test.each([
    ["a key", { key: KEY }, undefined, ""],
    ["the environment's key", {}, undefined, `${KEY}\n`],
    ["a signer alone", {}, signer, ""],
  ])("works under %s, with nothing in the clear", async (_, options, signer, variable) => {
    vi.stubEnv("COUNTERFOIL_STORE_KEY", variable);
    onTestFinished(() => void vi.unstubAllEnvs());
    const { store, sql } = await newDatabase();
    const site = await testServer((_, response) => response.setHeader("set-cookie", `id=${SECRET}2`) && "<p>Hello");
    for (const isFirst of [true, false]) {
      const vault = await openVault({ store: store("a", options), signer });
      if (isFirst) {
        await vault.allow(site.origin);
        await vault.run("secret.set", { name: "api", origin: site.origin, kind: "bearer", value: SECRET });
      }
      await vault.run("web.open", { url: site.origin });
      await vault.close();
    }
    expect(site.requests[1]!.headers).toMatchObject({ authorization: `Bearer ${SECRET}`, cookie: `id=${SECRET}2` });
    const values = await everyValue(sql);
    expect(placesHolding(site.origin, values)).not.toEqual([]);
    const signingKey = signer ? [] : [(await valueIn(store(), "key"))!];
    for (const secret of [SECRET, KEY, ...signingKey]) expect(placesHolding(secret, values)).toEqual([]);
  });

  test("with no key and no signer, says what to pass, and the vault can still be made", async () => {
    const { store } = await newDatabase();
    await expect(openVault({ store: store("a", {}) })).rejects.toMatchObject({
      code: "store_key_required",
      message: expect.stringMatching(/\{ key \}.*COUNTERFOIL_STORE_KEY/),
    });
    expect((await opened({ store: store() })).mode).toBe("open");
  });

  test("refuses a wrong or missing key, and changes nothing", async () => {
    const { store, sql } = await newDatabase();
    await (await openVault({ store: store() })).close();
    const before = await everyValue(sql);
    for (const [options, code] of [
      [{ store: store("a", { key: OTHER_KEY }) }, "store_key_wrong"],
      [{ store: store("a", {}), signer }, "store_key_wrong"],
      [{ store: store("a", {}) }, "store_key_required"],
    ] as const)
      await expect(openVault(options)).rejects.toMatchObject({ code });
    expect(await everyValue(sql)).toEqual(before);
    expect((await opened({ store: store("a", { key: Buffer.from(KEY, "hex") }) })).mode).toBe("open");
  });

  test("moves from a signer to a key, and from that to another", async () => {
    const { store } = await newDatabase();
    await (await store("a", {}).open({ signer: otherSigner })).close();
    const held = await store("a", {}).open({ signer });
    await held.private.set("name", SECRET);
    await held.close();
    await (await store().open({ signer })).close();
    expect(await valueIn(store("a", { key: OTHER_KEY, previousKey: KEY }), "name")).toBe(SECRET);
    expect(await valueIn(store("a", { key: OTHER_KEY }), "name")).toBe(SECRET);
    await expect(store().open()).rejects.toMatchObject({ code: "store_key_wrong" });
  });

  test("seals nothing under a signer whose signatures vary", async () => {
    const { store } = await newDatabase();
    const held = await store("a", {}).open({ signer: { ...signer!, sign: () => randomBytes(64) } });
    await expect(held.private.set("name", SECRET)).rejects.toMatchObject({ code: "store_key_required" });
    await held.close();
  });

  test.each([
    [
      "a changed bit",
      "SET sealed = set_bit(sealed, 230, 1 - get_bit(sealed, 230)) WHERE name <> 'vault key'",
      "private_damaged",
    ],
    ["a cut value", "SET sealed = '' WHERE name <> 'vault key'", "private_damaged"],
    [
      "another name's value",
      "a SET sealed = b.sealed FROM counterfoil.private b WHERE a.vault = b.vault AND a.name <> b.name AND 'vault key' NOT IN (a.name, b.name)",
      "private_damaged",
    ],
    ["another vault's rows", "SET vault = 3 - vault", "store_key_wrong"],
  ])("notices %s", async (_, update, code) => {
    const { store, sql } = await newDatabase();
    for (const id of ["a", "b"]) {
      const held = await store(id).open();
      for (const name of ["one", "two"]) await held.private.set(name, SECRET);
      await held.close();
    }
    await sql(`ALTER TABLE counterfoil.private DROP CONSTRAINT private_pkey; UPDATE counterfoil.private ${update}`);
    await expect(valueIn(store(), "one")).rejects.toMatchObject({ code });
  });
});
