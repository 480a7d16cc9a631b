// Competes for vaults and runs steps in those that it gets, printing each step that is acknowledged.

import { writeSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { openVault } from "counterfoil";
import { postgresStore } from "counterfoil/postgres";
import pg from "pg";

const [connectionString, ...vaultIds] = process.argv.slice(2);
const pool = new pg.Pool({ connectionString });
const report = (event) => writeSync(1, `${JSON.stringify(event)}\n`);

async function work(vault, vaultId) {
  for (;;) {
    const { sequence, receiptHash } = (await vault.run("tally.add", { key: "a", by: 1 })).receipt;
    report({ vaultId, sequence, receiptHash });
    await sleep(5);
  }
}

async function contend(vaultId) {
  for (; ; await sleep(50)) {
    let vault;
    try {
      vault = await openVault({ store: postgresStore(pool, vaultId, { leaseMs: 2000 }) });
      await Promise.all([1, 2, 3].map(() => work(vault, vaultId)));
    } catch (error) {
      report({ vaultId, error: error.cause?.code === "vault_lost" ? "vault_lost" : (error.code ?? error.stack) });
      await vault?.close();
    }
  }
}

await Promise.all(vaultIds.map(contend));
