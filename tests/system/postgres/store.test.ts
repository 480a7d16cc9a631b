import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import type pg from "pg";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { importVault, openVault, verify } from "../../../host-node/entries/index.ts";
import { postgresStore } from "../../../host-node/entries/postgres.ts";
import type { Store } from "../../../host-shared/base/ports.ts";
import { utf8 } from "../../../host-shared/base/values/json.ts";
import { STORE_CONTRACT } from "../../store-contract.ts";
import { hasPgBouncer, hasPostgres, startPgBouncer } from "../../support/postgres.ts";
import { freePort } from "../../support/real-app.ts";
import { tally } from "../../support/tally.ts";
import { tempDir } from "../../support/temp.ts";
import { testServer } from "../../support/test-server.ts";
import { KEY, opened, postgresRig, textsOf } from "./rig.ts";

const ADD = ["tally.add", { key: "a", by: 1 }] as const;

/** Every case at once, each in a vault of its own. */
const passesContract = (pool: pg.Pool) =>
  Promise.all(Object.entries(STORE_CONTRACT).map(([name, check]) => check(postgresStore(pool, name, { key: KEY }))));

describe.skipIf(!hasPostgres)("the PostgreSQL store", () => {
  const newDatabase = postgresRig();

  test.each(Object.entries(STORE_CONTRACT))("%s", async (_, check) => check((await newDatabase()).store()));

  test("keeps the contract on one connection, whatever the embedder has set", async () => {
    const { newPool } = await newDatabase("bytea_output = escape", "search_path = ''", "DateStyle = German");
    const types = { getTypeParser: () => () => "parsed" };
    await passesContract(newPool({ max: 1, types, binary: true } as pg.PoolConfig));
  });

  test.skipIf(!hasPgBouncer)("keeps the contract behind a transaction pooler", async () => {
    const { server, urlOf, newPool } = await newDatabase();
    const pooler = await startPgBouncer(server.port);
    onTestFinished(pooler.stop);
    await passesContract(newPool({ connectionString: urlOf(pooler.port) }));
  });

  test.each(["read committed", "serializable"])("gives each vault to one of many racers, under %s", async (level) => {
    const { newPool } = await newDatabase(`default_transaction_isolation = '${level}'`);
    const pools = Array.from({ length: 8 }, () => newPool());
    // The first round races for the schema too, and the last for a vault that exists.
    for (const id of ["a", "b", "a"]) {
      const tries = await Promise.allSettled(pools.map((pool) => postgresStore(pool, id, { key: KEY }).open()));
      const codes = tries.map((tried) => (tried.status === "rejected" ? tried.reason.code : "held"));
      expect(codes.sort()).toEqual(["held", ...Array(7).fill("vault_busy")]);
      for (const tried of tries) if (tried.status === "fulfilled") await tried.value.close();
    }
    await passesContract(pools[0]!);
  });

  test("does not take a vault from its own process, even when its lease has run out", async () => {
    const { store, sql } = await newDatabase();
    const held = await store().open();
    await sql("DELETE FROM counterfoil.writers");
    await expect(store().open()).rejects.toMatchObject({ code: "vault_busy" });
    await held.close();
  });

  test("needs no right but to a schema that was made for it", async () => {
    const { sql, urlOf, newPool } = await newDatabase();
    await sql("CREATE ROLE service LOGIN");
    const pool = newPool({ connectionString: urlOf(undefined, "service") });
    await expect(postgresStore(pool, "a").open()).rejects.toMatchObject({
      code: "vault_unavailable",
      retryable: false,
      message: expect.stringContaining("permission denied"),
    });
    await sql("CREATE SCHEMA counterfoil AUTHORIZATION service");
    await passesContract(pool);
  });

  test("refuses another version of the schema, and a server that is not there", async () => {
    const { store, sql, urlOf, newPool } = await newDatabase();
    await (await store().open()).close();
    await sql("UPDATE counterfoil.version SET version = 2");
    await expect(store().open()).rejects.toMatchObject({
      code: "unsupported",
      message: expect.stringContaining("Version 2"),
    });
    const nowhere = newPool({ connectionString: urlOf(await freePort()) });
    const refusal = { code: "vault_unavailable", retryable: true };
    await expect(postgresStore(nowhere, "a").open()).rejects.toMatchObject(refusal);
  });

  test("keeps many vaults apart on two connections, and deletes one whole", async () => {
    const { newPool, sql } = await newDatabase();
    const pool = newPool({ max: 2 });
    const ids = ["A", "a", "a ", "'; --", '{"\\}', "é😀".repeat(85), ...Array.from({ length: 994 }, (_, n) => `v${n}`)];
    const stores = await Promise.all(ids.map((id) => postgresStore(pool, id, { key: KEY }).open()));
    await Promise.all(stores.map((store, at) => store.append([utf8(ids[at]!)])));
    expect((await Promise.all(stores.map(textsOf))).flat()).toEqual(ids);
    await Promise.all(stores.map((store) => store.close()));
    await sql("DELETE FROM counterfoil.vaults WHERE name <> 'a'");
    for (const table of ["log", "private"]) expect(await sql(`SELECT FROM counterfoil.${table}`)).toHaveLength(1);
    expect(await sql("SELECT FROM counterfoil.writers")).toEqual([]);
  });

  test("holds values that are empty or take several reads, and more rows than a statement has parameters", async () => {
    const held = await (await newDatabase()).store().open();
    const large = randomBytes(17 << 20);
    await Promise.all([held.putBlob("large", large), held.putBlob("empty", new Uint8Array())]);
    expect([large.equals((await held.blob("large"))!), (await held.blob("empty"))?.length]).toEqual([true, 0]);
    const entries = [...Array(3).fill("x".repeat(3 << 20)), ...Array.from({ length: 70_000 }, (_, n) => `${n}`)];
    await held.append(entries.map(utf8));
    expect((await textsOf(held)).join() === entries.join()).toBe(true);
    expect(await held.removeBlobs([...entries.slice(-1500), "large"])).toBe(1);
    await expect(held.putBlob("huge", new Uint8Array(513 << 20))).rejects.toMatchObject({ code: "limit_exceeded" });
    await held.close();
  });

  test("verifies, proves and prunes", async () => {
    const vault = await opened({ store: (await newDatabase()).store() });
    const site = await testServer(() => "<p>Hello");
    await vault.allow(site.origin);
    const { receipt } = await vault.run("web.open", { url: site.origin });
    const proof = join(tempDir(), "proof.cfx");
    await vault.prove(receipt.sequence, proof);
    expect(await verify(proof, { key: vault.publicKey })).toMatchObject({ ok: true, steps: 1 });
    expect((await vault.prune({ before: vault.length })).removed).toBeGreaterThan(0);
    expect(await vault.verify()).toMatchObject({ ok: true, steps: vault.length });
  });

  test.each([
    ["changed", "UPDATE counterfoil.log SET entry = overlay(entry PLACING 'x' FROM 25) WHERE sequence = 2"],
    ["missing", "DELETE FROM counterfoil.log WHERE sequence = 2"],
    ["cut off", "DELETE FROM counterfoil.log WHERE sequence >= 2"],
  ])("opens in safe mode with a step %s", async (_, damage) => {
    const { store, sql } = await newDatabase();
    await (await openVault({ store: store() })).close();
    await sql(`${damage}; DELETE FROM counterfoil.snapshots`);
    expect((await opened({ store: store() })).mode).toBe("safe_mode");
  });

  test("does not take a failed read for damage", async () => {
    const { store, sql } = await newDatabase();
    await (await openVault({ store: store() })).close();
    await sql("ALTER TABLE counterfoil.log RENAME entry TO unreadable");
    await expect(openVault({ store: store() })).rejects.toMatchObject({ code: "vault_unavailable" });
  });

  async function exportOfFolder() {
    const [path, file] = [tempDir(), join(tempDir(), "out.cfx")];
    const vault = await openVault({ path });
    await vault.install(tally, { grant: true });
    await Promise.all(Array.from({ length: 1000 }, () => vault.run(...ADD)));
    await vault.export(file);
    await vault.close();
    return { file, signingKey: readFileSync(join(path, "private/key"), "utf8"), steps: vault.length };
  }

  test("takes a vault from a folder, and gives it back", async () => {
    const { store } = await newDatabase();
    const { file, signingKey } = await exportOfFolder();
    await expect(importVault(file, { store: store() } as never)).rejects.toMatchObject({ code: "invalid_input" });
    await importVault(file, store());
    await expect(importVault(file, store())).rejects.toMatchObject({ code: "vault_not_empty" });
    const copy = await openVault({ store: store() });
    expect(copy.mode).toBe("read_only");
    await copy.close();

    const held = await store().open();
    await held.private.set("key", signingKey).finally(() => held.close());
    const moved = await opened({ store: store() });
    expect((await moved.run(...ADD)).result).toEqual({ total: 1001 });
    await moved.export(file);

    const path = tempDir();
    await importVault(file, path);
    writeFileSync(join(path, "private/key"), signingKey);
    expect((await (await opened({ path })).run(...ADD)).result).toEqual({ total: 1002 });
  });

  test("opens half an import for nothing but another", async () => {
    const { store } = await newDatabase();
    const { file, steps } = await exportOfFolder();
    const interrupted: Store = {
      async open(opening) {
        const held = await store().open(opening);
        vi.spyOn(held, "append").mockImplementationOnce(held.append).mockRejectedValue(new Error("interrupted"));
        return held;
      },
    };
    await expect(importVault(file, interrupted)).rejects.toThrow("interrupted");
    await expect(openVault({ store: store() })).rejects.toMatchObject({ code: "import_unfinished" });
    await importVault(file, store());
    expect(await (await opened({ store: store() })).verify()).toMatchObject({ ok: true, steps });
  });

  test("leaves no timer or handle once it is closed", async () => {
    const script = `
      import { createHook } from "node:async_hooks";
      import { openVault } from "counterfoil";
      import { postgresStore } from "counterfoil/postgres";
      import pg from "pg";
      const timers = new Set();
      createHook({ init: (id, type) => type === "Timeout" && timers.add(id), destroy: (id) => timers.delete(id) }).enable();
      const pool = new pg.Pool({ connectionString: process.argv[1], idleTimeoutMillis: 0 });
      const vault = await openVault({ store: postgresStore(pool, "a", { key: "${KEY}" }) });
      await vault.close();
      const borrowed = pool.totalCount - pool.idleCount;
      await new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
      console.log(timers.size, borrowed);
      await pool.end();`;
    const { urlOf } = await newDatabase();
    const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", script, urlOf()]);
    expect(stdout).toBe("0 0\n");
  });
});
