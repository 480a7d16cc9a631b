import { join } from "node:path";
import pg from "pg";
import { describe, expect, onTestFinished, test } from "vitest";
import { postgresStore } from "../../../host-node/entries/postgres.ts";
import { importVault } from "../../../host-node/ports/history/import.ts";
import { signerFromKey } from "../../../host-node/ports/system/signer.ts";
import { payments } from "../../support/payments.ts";
import { hasPostgres, postgresTool, startPostgres } from "../../support/postgres.ts";
import { tempDir } from "../../support/temp.ts";
import { KEY, opened, postgresRig } from "./rig.ts";

const FROZEN = join(import.meta.dirname, "../../fixtures/formats/0.1.0/history.cfx");
const signer = signerFromKey("07".repeat(32));

describe.skipIf(!hasPostgres)("restores in PostgreSQL", () => {
  const newDatabase = postgresRig();

  /** Each opening has a pool of its own, as a replica of the service would. */
  async function openAt(url: string, options = {}) {
    const pool = new pg.Pool({ connectionString: url });
    onTestFinished(async () => void (pool.ending || (await pool.end())));
    const vault = await opened({ store: postgresStore(pool, "a", { key: KEY }), signer, ...options });
    return { vault, close: () => vault.close().then(() => pool.end()) };
  }

  async function scene() {
    const [database, shop] = [await newDatabase(), await payments()];
    const url = database.urlOf();
    const { vault, close } = await openAt(url);
    const ids = await shop.prepare(vault);
    await close();
    return { ...database, ...shop, ...ids, url, name: new URL(url).pathname.slice(1), steps: vault.length };
  }
  type Scene = Awaited<ReturnType<typeof scene>>;

  const dump = (url: string, ...args: string[]) => postgresTool("pg_dump", ["-Fc", ...args, url]);
  const load = (url: string, saved: Buffer, ...args: string[]) =>
    postgresTool("pg_restore", ["-d", url, ...args], saved);
  const psql = (url: string, command: string) => postgresTool("psql", ["-c", command, url]);
  async function otherServer(copyOf?: { port: number; isStandby: boolean }) {
    const other = await startPostgres(copyOf);
    onTestFinished(other.stop);
    return other;
  }

  /** Each takes its backup, and returns the function that restores it and gives its address. */
  const WAYS: [string, string, (scene: Scene) => Promise<() => string>][] = [
    [
      "a dump, over the same database",
      "loaded from a dump",
      async ({ url }) => {
        const saved = dump(url);
        return () => load(url, saved, "--clean") && url;
      },
    ],
    [
      "a dump of the rows, into the same tables",
      "loaded from a dump",
      async ({ url }) => {
        const saved = dump(
          url,
          "--data-only",
          "--exclude-table=counterfoil.version",
          "--exclude-table=counterfoil.writers",
        );
        return () => psql(url, "DELETE FROM counterfoil.vaults") && load(url, saved) && url;
      },
    ],
    [
      "a dump, on another server",
      "another PostgreSQL server",
      async ({ url }) => {
        const other = await otherServer();
        load(other.url, dump(url));
        return () => other.url;
      },
    ],
    [
      "a template",
      "another database",
      async ({ server, name, url }) => {
        psql(server.url, `CREATE DATABASE ${name}_copy TEMPLATE ${name}`);
        return () => `${url}_copy`;
      },
    ],
    [
      "a standby that is promoted",
      "standby promoted",
      async ({ server, urlOf }) => {
        const other = await otherServer({ port: server.port, isStandby: true });
        other.promote();
        return () => urlOf(other.port);
      },
    ],
    [
      "a snapshot of the server's files",
      "lost steps",
      async ({ server, urlOf }) => {
        const other = await otherServer({ port: server.port, isStandby: false });
        return () => urlOf(other.port);
      },
    ],
  ];

  test.each(WAYS)("%s withdraws approvals, and says so once", async (_, sign, backUp) => {
    const given = await scene();
    const { url, approved, pay, paid } = given;
    const restore = await backUp(given);
    const original = await openAt(url);
    await original.vault.resume(approved);
    await original.vault.revoke("notes", ["storage.write"]);
    const checkpoint = await original.vault.checkpoint();
    await original.close();
    const restored = restore();

    await expect(openAt(restored, { checkpoint })).rejects.toMatchObject({ code: "stale_vault" });
    const { vault, close } = await openAt(restored);
    expect(vault.notices[0]).toMatch(new RegExp(`${sign}.*Step ${given.steps} records.*3 later steps are missing`));
    expect(vault.approvals()).toEqual([]);
    await expect(pay(vault, "rent")).rejects.toMatchObject({ code: "outcome_unknown" });
    expect(paid()).toEqual(["rent"]);
    await expect(vault.run("notes.add", { text: "a" })).rejects.toMatchObject({ code: "permission_required" });
    expect((await vault.verify()).ok).toBe(true);
    await close();
    expect((await openAt(restored)).vault.notices).toEqual([]);
  });

  test("a hand-over, a crash, a backup and a vacuum are no sign", async () => {
    const { url, server, approved, paid, steps } = await scene();
    dump(url);
    psql(url, "VACUUM (FULL, FREEZE)");
    server.crash();
    const { vault } = await openAt(url);
    expect([vault.notices, vault.length]).toEqual([[], steps]);
    await vault.resume(approved);
    expect(paid()).toEqual(["rent"]);
  });

  test("a role that may not ask which server it is on still knows a copy", async () => {
    const { urlOf, server, name, url } = await scene();
    psql(url, "CREATE ROLE plain LOGIN; REVOKE EXECUTE ON FUNCTION pg_control_system FROM PUBLIC");
    psql(url, "GRANT ALL ON SCHEMA counterfoil TO plain; GRANT ALL ON ALL TABLES IN SCHEMA counterfoil TO plain");
    psql(server.url, `CREATE DATABASE ${name}_copy TEMPLATE ${name}`);
    expect((await openAt(urlOf(server.port, "plain"))).vault.approvals()).toHaveLength(2);
    expect((await openAt(`${urlOf(server.port, "plain")}_copy`)).vault.approvals()).toEqual([]);
  });

  test("an import is a copy", async () => {
    const { url, store } = await scene();
    const file = join(tempDir(), "a.cfx");
    await (await openAt(url)).vault.export(file);
    await importVault(file, store("b"));
    const vault = await opened({ store: store("b"), signer });
    expect([vault.notices[0], vault.approvals()]).toEqual([expect.stringContaining("imported"), []]);
  });

  test("rows without a mark, as 0.1.0 wrote them, are a copy only if they were loaded at once", async () => {
    const { store, sql, urlOf } = await newDatabase();
    await importVault(FROZEN, store());
    await sql("DELETE FROM counterfoil.blobs WHERE hash = 'vault mark'; UPDATE counterfoil.vaults SET imported = 0");
    await sql("UPDATE counterfoil.log SET entry = entry WHERE sequence = 0");
    const other = await newDatabase();
    load(other.urlOf(), dump(urlOf()));
    const [inPlace, loaded] = [await store().open(), await other.store().open()];
    expect([inPlace.restore, loaded.restore?.sign]).toEqual([undefined, "its rows were loaded from a dump"]);
    await Promise.all([inPlace.close(), loaded.close()]);
  });

  test("a checkpoint refuses a vault that is not there, and does not create it", async () => {
    const { url, store, sql } = await scene();
    const checkpoint = await (await openAt(url)).vault.checkpoint();
    await expect(opened({ store: store("b"), checkpoint })).rejects.toMatchObject({ code: "stale_vault" });
    expect(await sql("SELECT name FROM counterfoil.vaults")).toEqual([{ name: "a" }]);
  });
});
