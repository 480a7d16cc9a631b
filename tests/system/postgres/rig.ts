import pg from "pg";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { openVault, type VaultOptions } from "../../../host-node/app/library/open-vault.ts";
import { type PostgresStoreOptions, postgresStore } from "../../../host-node/entries/postgres.ts";
import type { OpenStore } from "../../../host-shared/base/ports.ts";
import { fromUtf8 } from "../../../host-shared/base/values/json.ts";
import { startPostgres } from "../../support/postgres.ts";

export const KEY = "5e".repeat(32);

/** A server for the suite, and a fresh database for each test that asks. */
export function postgresRig() {
  let server: Awaited<ReturnType<typeof startPostgres>>;
  let databases = 0;
  beforeAll(async () => {
    server = await startPostgres();
  });
  afterAll(() => server.stop());

  return async function newDatabase(...settings: string[]) {
    const name = `test${++databases}`;
    const urlOf = (port = server.port, user = "postgres") => `postgresql://${user}@127.0.0.1:${port}/${name}`;
    const admin = new pg.Client(server.url);
    await admin.connect();
    await admin.query(`CREATE DATABASE ${name}`);
    for (const setting of settings) await admin.query(`ALTER DATABASE ${name} SET ${setting}`);
    await admin.end();

    /** Pools share nothing, so each stands for a process. */
    function newPool(config: pg.PoolConfig = {}) {
      const pool = new pg.Pool({ connectionString: urlOf(), ...config });
      onTestFinished(async () => void (pool.ending || (await pool.end())));
      return pool;
    }
    const pool = newPool();
    const sql = async (text: string, values?: unknown[]) => (await pool.query(text, values)).rows;
    const store = (id = "a", options: PostgresStoreOptions = { key: KEY }) => postgresStore(pool, id, options);
    return { server, urlOf, newPool, pool, sql, store };
  };
}

export async function opened(options: VaultOptions) {
  const vault = await openVault(options);
  onTestFinished(() => vault.close());
  return vault;
}

export async function textsOf(store: OpenStore) {
  const all: string[] = [];
  for await (const batch of store.entries()) all.push(...batch.map(fromUtf8));
  return all;
}
