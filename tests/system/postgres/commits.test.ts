import { describe, expect, onTestFinished, test, vi } from "vitest";
import { postgresStore } from "../../../host-node/entries/postgres.ts";
import { PATIENCE_MS } from "../../../host-node/ports/postgres/database.ts";
import { utf8 } from "../../../host-shared/base/values/json.ts";
import { hasPostgres } from "../../support/postgres.ts";
import { tally } from "../../support/tally.ts";
import { faultyProxy } from "./proxy.ts";
import { KEY, opened, postgresRig, textsOf } from "./rig.ts";

const HASH = "a".repeat(64);

describe.skipIf(!hasPostgres)("a commit", () => {
  const newDatabase = postgresRig();

  async function behindProxy(leaseMs = 500) {
    const database = await newDatabase();
    const proxy = await faultyProxy(database.server.port);
    const far = database.newPool({ connectionString: database.urlOf(proxy.port) });
    const farStore = (id = "a") => postgresStore(far, id, { key: KEY, leaseMs });
    async function takeOver() {
      const taken = await vi.waitFor(() => database.store().open(), { timeout: 30_000 });
      onTestFinished(() => taken.close());
      return taken;
    }
    return { ...database, proxy, farStore, takeOver };
  }

  function bePatientFor(ms: number) {
    const usual = { ...PATIENCE_MS };
    Object.assign(PATIENCE_MS, { held: ms, brief: ms });
    onTestFinished(() => void Object.assign(PATIENCE_MS, usual));
  }

  test("takes one round trip, which vaults share", async () => {
    const { proxy, farStore } = await behindProxy();
    const stores = await Promise.all(Array.from({ length: 20 }, (_, id) => farStore(`v${id}`).open()));
    proxy.commits = 0;
    await stores[0]!.append(["0", "1", "2"].map(utf8));
    expect(proxy.commits).toBe(1);
    await Promise.all(stores.map((store, id) => store.append([utf8(`of ${id}`)])));
    expect(proxy.commits).toBeLessThan(6);
    for (const [id, store] of stores.entries()) expect((await textsOf(store)).at(-1)).toBe(`of ${id}`);
    await Promise.all(stores.map((store) => store.close()));
  });

  test.each(["request lost", "answer lost"] as const)("lands once with its %s", async (fault) => {
    const { proxy, farStore } = await behindProxy();
    const store = await farStore().open();
    await store.putBlob(HASH, utf8("blob"));
    proxy.faults = [fault, fault];
    await store.append(["0", "1"].map(utf8));
    proxy.faults = [fault];
    expect(await store.removeBlobs([HASH])).toBe(1);
    proxy.faults = [fault];
    await store.private.set("secret", "old");
    await store.private.set("secret", "new");
    await store.putBlob(HASH, utf8("blob"));
    await store.append([utf8("2")]);

    await proxy.deliverLate();
    expect(await textsOf(store)).toEqual(["0", "1", "2"]);
    expect([await store.private.get("secret"), String(await store.blob(HASH))]).toEqual(["new", "blob"]);
    await store.close();
  });

  test.each([
    ["answer lost", "landed", ["mine", "theirs"]],
    ["request lost", "vault_lost", ["theirs"]],
  ] as const)("with its %s is resolved after another has taken over", async (fault, outcome, log) => {
    const { proxy, farStore, takeOver } = await behindProxy();
    const stale = await farStore().open();
    Object.assign(proxy, { faults: [fault], onFault: () => (proxy.isDown = true) });
    const appended = stale.append([utf8("mine")]).then(
      () => "landed",
      (error) => error.code,
    );
    const taken = await takeOver();
    await proxy.deliverLate();
    await taken.append([utf8("theirs")]);
    proxy.isDown = false;
    expect(await appended).toBe(outcome);
    await expect(stale.append([utf8("more")])).rejects.toMatchObject({ code: "vault_lost" });
    expect(await textsOf(taken)).toEqual(log);
    await stale.close();
  });

  test("that is never answered holds no lock, and its connection is given up", async () => {
    const { proxy, farStore, sql } = await behindProxy();
    const store = await farStore().open();
    proxy.faults = ["silence"];
    const appended = store.append([utf8("0")]);
    await vi.waitFor(async () => expect(await sql("SELECT FROM counterfoil.log")).toHaveLength(1), 8000);
    expect(await sql("SELECT FROM counterfoil.vaults FOR UPDATE NOWAIT")).toHaveLength(1);
    await appended;
    expect(await textsOf(store)).toEqual(["0"]);
    await store.close();
  });

  test.each(["putBlob", "removeBlobs", "set"] as const)("by a stale %s changes nothing", async (how) => {
    const { proxy, farStore, takeOver, store } = await behindProxy();
    const stale = await farStore().open();
    await stale.putBlob(HASH, utf8("blob"));
    proxy.isDown = true;
    const taken = await takeOver();
    proxy.isDown = false;
    const writes = {
      putBlob: () => stale.putBlob(HASH, utf8("other")),
      removeBlobs: () => stale.removeBlobs([HASH]),
      set: () => stale.private.set("name", "value"),
    };
    await stale.saveSnapshot({ sequence: 0, trees: utf8("trees") });
    await expect(writes[how]()).rejects.toMatchObject({ code: "vault_lost" });
    await stale.close();
    const left = [String(await taken.blob(HASH)), await taken.loadSnapshot(), await taken.private.get("name")];
    expect(left).toEqual(["blob", undefined, undefined]);
    await expect(store().open()).rejects.toMatchObject({ code: "vault_busy" });
  });

  test("that cannot be resolved says so, and its idempotency key settles it", async () => {
    const { proxy, farStore, store } = await behindProxy();
    const vault = await opened({ store: farStore() });
    await vault.install(tally, { grant: true });
    await vault.run("tally.add", { key: "a", by: 1 });
    bePatientFor(300);
    Object.assign(proxy, { faults: ["answer lost"], onFault: () => (proxy.isDown = true) });
    const add = ["tally.add", { key: "a", by: 1 }, { idempotencyKey: "once" }] as const;
    await expect(vault.run(...add)).rejects.toMatchObject({
      code: "safe_mode",
      message: expect.stringMatching(/may or may not have landed.*close it and open it again/),
    });
    await vault.close();
    const again = await vi.waitFor(() => opened({ store: store() }), { timeout: 30_000 });
    expect((await again.run(...add)).result).toEqual({ total: 2 });
  });

  test("is not acknowledged without a synchronous standby, though the server would not wait for one", async () => {
    const { store, sql } = await newDatabase("synchronous_commit = off", "statement_timeout = 300");
    const held = await store().open();
    async function requireStandby(name: string) {
      await sql(`ALTER SYSTEM SET synchronous_standby_names = '${name}'`);
      await sql("SELECT pg_reload_conf()");
    }
    await requireStandby("absent");
    onTestFinished(() => requireStandby(""));
    const waiting = "SELECT FROM pg_stat_activity WHERE wait_event = 'SyncRep'";
    await vi.waitFor(async () => expect(await sql(waiting)).not.toEqual([]), { timeout: 30_000 });
    bePatientFor(500);
    await expect(held.append([utf8("0")])).rejects.toThrow("not confirmed");
    await held.close();
  });

  test("to a database that has forgotten an earlier one is refused", async () => {
    const { store, sql } = await newDatabase();
    const held = await store().open();
    await held.append([utf8("0")]);
    await sql("DELETE FROM counterfoil.log; UPDATE counterfoil.vaults SET length = 0, turn = turn - 1");
    await expect(held.append([utf8("1")])).rejects.toMatchObject({ code: "vault_lost" });
    await held.close();
  });

  test("that the server refuses fails its own vault alone", async () => {
    const { store, sql } = await newDatabase();
    const stores = await Promise.all(Array.from({ length: 9 }, (_, id) => store(`v${id}`).open()));
    await sql("ALTER TABLE counterfoil.log ADD CHECK (entry <> '7')");
    const outcomes = await Promise.allSettled(stores.map((held, id) => held.append([utf8(String(id))])));
    expect(outcomes.flatMap(({ status }, id) => (status === "rejected" ? [id] : []))).toEqual([7]);
    await Promise.all(stores.map((held) => held.close()));
  });

  test("goes on after a snapshot has failed", async () => {
    const { store, sql } = await newDatabase();
    const held = await store().open();
    await sql("ALTER TABLE counterfoil.snapshots ADD CHECK (false)");
    await expect(held.saveSnapshot({ sequence: 0, trees: utf8("trees") })).rejects.toThrow("PostgreSQL refused");
    await held.append([utf8("0")]);
    expect(await textsOf(held)).toEqual(["0"]);
    await held.close();
  });

  test("is not needed for a vault to stay held, and a close that was not heard is told later", async () => {
    const { proxy, farStore, takeOver, store, sql } = await behindProxy(2000);
    const [closing, idle] = [await farStore().open(), await farStore("idle").open()];
    const [{ renewed }] = await sql("SELECT renewed FROM counterfoil.writers");
    bePatientFor(0);
    proxy.isDown = true;
    await closing.close();
    proxy.isDown = false;
    await takeOver();
    const outlived = "SELECT FROM counterfoil.writers WHERE lease = '2s' AND renewed > $1::timestamptz + lease";
    await vi.waitFor(async () => expect(await sql(outlived, [renewed])).toHaveLength(1), 30_000);
    await expect(store("idle").open()).rejects.toMatchObject({ code: "vault_busy" });
    await idle.close();
  });
});
