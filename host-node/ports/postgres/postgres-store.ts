import { CounterfoilError } from "../../../host-shared/base/errors/error.ts";
import { failure } from "../../../host-shared/base/errors/failure.ts";
import type { History, Opening, OpenStore, PrivateStore, Store } from "../../../host-shared/base/ports.ts";
import { NO_HISTORY } from "../../../host-shared/vault/stale.ts";
import { Committer } from "./committer.ts";
import { PATIENCE_MS, PostgresDatabase, type PostgresPool } from "./database.ts";
import { Lease } from "./lease.ts";
import { type DatabaseMarks, openMarks } from "./marks.ts";
import { checkArguments, type PostgresStoreOptions, type Settings } from "./options.ts";
import { privateRows } from "./private-rows.ts";
import { findVaultKey } from "./vault-key.ts";
import { VaultRows } from "./vault-rows.ts";
import { type PostgresWriters, VaultWriter } from "./vault-writer.ts";

/** What the vaults of one pool share. Leases are by their length. */
type Shared = PostgresWriters & { leases: Map<number, Lease> };

type ClaimAnswer = { id: number; length: number; refusal: "busy" | "half imported" | null };

const REMOVED_AT_ONCE = 1000;

const sharedByPool = new WeakMap<PostgresPool, Shared>();

/**
 * A vault in PostgreSQL, reached through your own `pg` pool. The schema and the vault are created on first use.
 * @example const vault = await openVault({ store: postgresStore(pool, "tenant-7", { key }) });
 */
export function postgresStore(pool: PostgresPool, vaultId: string, options: PostgresStoreOptions = {}): Store {
  const settings = checkArguments(pool, vaultId, options);
  return { open: (opening = {}) => open(sharedBy(pool), settings, opening) };
}

function sharedBy(pool: PostgresPool): Shared {
  let shared = sharedByPool.get(pool);
  if (!shared) {
    const database = new PostgresDatabase(pool);
    shared = { database, committer: new Committer(database), leases: new Map() };
    sharedByPool.set(pool, shared);
  }
  return shared;
}

function leaseOf({ database, leases }: Shared, ms: number): Lease {
  const known = leases.get(ms);
  const lease = known && !known.hasEnded ? known : new Lease(database, ms);
  leases.set(ms, lease);
  return lease;
}

async function open(shared: Shared, settings: Settings, { signer, importing = 0, check }: Opening): Promise<OpenStore> {
  const { database } = shared;
  const { vaultId, leaseMs, key, previousKey } = settings;
  const keys = { key, previousKey, signer };
  const lease = leaseOf(shared, leaseMs);
  const claim = lease.newClaim();
  try {
    await lease.begun;
    await check?.(await historyOf(database, vaultId));
    // Before the claim, so that a wrong key disturbs no writer. If there is none, a writer may make one until then.
    const keyBefore = await findVaultKey(database, vaultId, keys);
    const { id, length } = await claimVault(database, vaultId, [lease.id, claim, importing]);
    const vaultKey = keyBefore?.isCurrent ? keyBefore : await findVaultKey(database, vaultId, keys);

    const rows = new VaultRows(database, id);
    const writer = new VaultWriter({ vaultId, claim, length }, shared, rows);
    const secrets = await privateRows({ vaultId, rows, writer }, keys, vaultKey);
    const marks = await openMarks({ database, rows, id, claim, length }, importing);
    return storeOn(rows, writer, secrets, marks, () => lease.release(claim));
  } catch (error) {
    await lease.release(claim);
    throw error;
  }
}

/** The vault as it now is, read without a claim. */
async function historyOf(database: PostgresDatabase, vaultId: string): Promise<History> {
  const text = "SELECT id::text, length::text FROM counterfoil.vaults WHERE name = $1";
  const [[id, length] = []] = await database.queued({ text, values: [vaultId] }, PATIENCE_MS.brief);
  if (id === undefined) return NO_HISTORY;
  const rows = new VaultRows(database, Number(id));
  return { entries: (from = 0) => rows.entries(from, Number(length)), blob: (hash) => rows.blob(hash) };
}

async function claimVault(database: PostgresDatabase, vaultId: string, claimant: unknown[]): Promise<ClaimAnswer> {
  const statement = { text: "CALL counterfoil.claim($1, $2, $3, $4, NULL)", values: [vaultId, ...claimant] };
  const [[json = ""] = []] = await database.queued(statement, PATIENCE_MS.brief);
  const answer: ClaimAnswer = JSON.parse(json);
  if (answer.refusal === "half imported") throw failure("import_unfinished", { vault: vaultId });
  if (answer.refusal === "busy") {
    const message = `Another writer holds ${JSON.stringify(vaultId)}. Close it there. If that writer has died, try again once its lease has run out.`;
    throw new CounterfoilError("vault_busy", message, { data: { vault: vaultId }, retryable: true });
  }
  return answer;
}

function storeOn(
  rows: VaultRows,
  writer: VaultWriter,
  secrets: PrivateStore,
  marks: DatabaseMarks,
  release: () => Promise<void>,
): OpenStore {
  return {
    get length() {
      return writer.length;
    },
    notices: [],
    private: secrets,
    restore: marks.restore,
    entries: (from = 0) => rows.entries(from, writer.length),
    async append(entries) {
      await writer.write(entries.map((body, at) => ({ kind: "entry", name: writer.length + at, body })));
      marks.advance(entries, writer.length);
    },
    blob: (hash) => rows.blob(hash),
    putBlob: (hash, body) => writer.write([{ kind: "blob", name: hash, body }]),

    async removeBlobs(hashes) {
      let removed = 0;
      for (let at = 0; at < hashes.length; at += REMOVED_AT_ONCE) {
        const some = hashes.slice(at, at + REMOVED_AT_ONCE);
        // Counted first, since a removal that is sent twice finds nothing the second time.
        removed += await rows.countBlobs(some);
        await writer.write(some.map((name) => ({ kind: "no-blob", name })));
      }
      return removed;
    },

    loadSnapshot: () => rows.snapshot(),
    saveSnapshot: (snapshot) => writer.saveSnapshot(snapshot),
    close: () => writer.settled().then(release),
  };
}
