import { generateKeyPairSync, randomBytes, sign } from "node:crypto";
import { closeSync, fdatasyncSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { openVault, type Vault } from "counterfoil";
import { hasPostgres, startPostgres } from "../support/postgres.ts";
import { tally } from "../support/tally.ts";
import { dbosRates } from "./peers/dbos.ts";
import { compare, heading, median, rate } from "./report.ts";
import { scratchDir } from "./scratch.ts";

const ROUNDS = 5;
const { privateKey } = generateKeyPairSync("ed25519");
const message = randomBytes(32);

export async function tallyVault(path: string = scratchDir()): Promise<Vault> {
  const vault = await openVault({ path });
  await vault.install(tally, { grant: true });
  return vault;
}

export const addTo = (vault: Vault, keys: number) => (index: number) =>
  // A large odd multiplier scatters the keys, so that a big state gets no help from the processor's caches.
  vault.run("tally.add", { key: `k${(index * 2654435761) % keys}`, by: 1 });

async function durableFloor(): Promise<number> {
  const fd = openSync(join(scratchDir(), "log"), "a");
  const record = randomBytes(1024);
  const perSecond = await rate(2000, 1, () => {
    sign(null, message, privateKey).copy(record);
    writeSync(fd, record);
    fdatasyncSync(fd);
  });
  closeSync(fd);
  return perSecond;
}

async function measureDbos(): Promise<{ serial: number; concurrent: number } | undefined> {
  if (!hasPostgres) return void console.log("PostgreSQL is not installed, so DBOS is left out.");
  const postgres = await startPostgres();
  return dbosRates(postgres.url).finally(postgres.stop);
}

/** Durable steps of the tally dApp. Each figure is the median of rounds that alternate with its floor. */
export async function benchSteps(): Promise<void> {
  heading("Durable steps");
  const dbos = await measureDbos();
  const vault = await tallyVault();
  const add = addTo(vault, 1000);
  await rate(10_000, 64, add);

  const rounds: number[][] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const signing = await rate(5000, 1, () => sign(null, message, privateKey));
    rounds.push([await rate(2000, 1, add), await durableFloor(), await rate(10_000, 64, add), signing]);
  }
  await vault.close();

  const perSecond = (name: string, column: number) => ({
    name,
    value: median(rounds.map((row) => row[column]!)),
    unit: "/s",
  });
  const beside = (value: number | undefined, atLeast: number) =>
    value ? [{ name: "DBOS", value, unit: "/s", atLeast }] : [];
  compare(
    perSecond("One at a time", 0),
    { ...perSecond("sign, append and fdatasync", 1), atLeast: 0.4 },
    ...beside(dbos?.serial, 5),
  );
  compare(
    perSecond("64 in flight", 2),
    { ...perSecond("node:crypto signing", 3), atLeast: 0.22 },
    ...beside(dbos?.concurrent, 8),
  );
}
