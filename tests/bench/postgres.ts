import { randomBytes } from "node:crypto";
import { openVault, type Vault } from "counterfoil";
import { postgresStore } from "counterfoil/postgres";
import pg from "pg";
import { hasPostgres, startPostgres } from "../support/postgres.ts";
import { tally } from "../support/tally.ts";
import { dbosRates } from "./peers/dbos.ts";
import { compare, figure, heading, median, rate, timed } from "./report.ts";
import { addTo } from "./steps.ts";

const ROUNDS = 3;
const VAULTS = 1000;
const key = randomBytes(32);

const open = (pool: pg.Pool, vaultId: string) => openVault({ store: postgresStore(pool, vaultId, { key }) });

async function create(pool: pg.Pool, vaultId: string): Promise<Vault> {
  const vault = await open(pool, vaultId);
  await vault.install(tally, { grant: true });
  return vault;
}

async function benchOneVault(pool: pg.Pool, url: string): Promise<void> {
  const vault = await create(pool, "one");
  const add = addTo(vault, 1000);
  await rate(10_000, 64, add);
  await pool.query("CREATE TABLE floor (record bytea)");
  const record = randomBytes(1024);
  const insert = () => pool.query("INSERT INTO floor VALUES ($1)", [record]);

  await rate(3000, 1, add);
  const rounds: Record<"floor" | "serial" | "concurrent" | "dbosSerial" | "dbosConcurrent", number>[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const [floor, serial] = [await rate(1500, 1, insert), await rate(3000, 1, add)];
    const dbos = await dbosRates(url);
    const concurrent = await rate(15_000, 64, add);
    rounds.push({ floor, serial, concurrent, dbosSerial: dbos.serial, dbosConcurrent: dbos.concurrent });
  }
  await vault.close();

  const perSecond = (name: string, measure: keyof (typeof rounds)[number]) => {
    return { name, value: median(rounds.map((round) => round[measure])), unit: "/s" };
  };
  compare(perSecond("One at a time", "serial"), perSecond("a bare INSERT of 1 kB", "floor"), {
    ...perSecond("DBOS", "dbosSerial"),
    atLeast: 3,
  });
  compare(perSecond("64 in flight", "concurrent"), { ...perSecond("DBOS", "dbosConcurrent"), atLeast: 6 });
}

async function benchManyVaults(pool: pg.Pool): Promise<void> {
  const vaults: Vault[] = [];
  const forEach = (name: string, task: (index: number) => Promise<unknown>) =>
    timed(() => rate(VAULTS, 64, task)).then((ms) => figure({ name, value: ms / 1000, unit: "s" }));

  const before = process.memoryUsage.rss();
  await forEach("1,000 vaults on a pool of 10: creating them", async (at) => {
    vaults[at] = await create(pool, `tenant-${at}`);
  });
  const add = (index: number) => addTo(vaults[index % VAULTS]!, 1000)(index);
  await rate(2 * VAULTS, 64, add);
  figure({
    name: "  resident memory for each",
    value: (process.memoryUsage.rss() - before) / VAULTS / 2 ** 20,
    unit: "MB",
  });
  for (const inFlight of [64, VAULTS])
    figure({
      name: `  steps across them, ${inFlight} in flight`,
      value: await rate(20_000, inFlight, add),
      unit: "/s",
    });
  await forEach("  closing them", (at) => vaults[at]!.close());
  await forEach("  opening them again", async (at) => {
    vaults[at] = await open(pool, `tenant-${at}`);
  });
  await Promise.all(vaults.map((vault) => vault.close()));
}

/** Durable steps of the tally dApp, in rounds that alternate with DBOS on the same server. */
export async function benchPostgres(): Promise<void> {
  heading("PostgreSQL");
  if (!hasPostgres) return console.log("PostgreSQL is not installed.");
  const postgres = await startPostgres();
  const pool = new pg.Pool({ connectionString: postgres.url, max: 10 });
  try {
    await benchOneVault(pool, postgres.url);
    await benchManyVaults(pool);
  } finally {
    await pool.end();
    postgres.stop();
  }
}
