// Which server, database and row hold a vault. A restore, a copy or a promotion changes one of them, and a restart none.

import { randomUUID } from "node:crypto";
import { CounterfoilError } from "../../../host-shared/base/errors/error.ts";
import type { Restore } from "../../../host-shared/base/ports.ts";
import { PATIENCE_MS, type PostgresDatabase } from "./database.ts";

/** The row of counterfoil.blobs that holds the mark, so that the schema needs no change. All other names there are hex. */
const MARK_ROW = "vault mark";

/** A server that withholds the first two, as some hosted ones do, is known by the rest. */
type Place = { system?: string; timeline?: string; database: string };
/** `transaction` wrote the mark, so a row that has any other `xmin` was written by something else. */
export type DatabaseMark = Place & { id: string; transaction: string; isImport?: boolean };

/** `isOneWrite` is true if one transaction wrote the first and the last entry, which a vault's own writer never does. */
export type FoundDatabase = { place: Place; mark?: DatabaseMark; xmin?: string; isOneWrite: boolean; imported: number };

const SERVER = `'system', (SELECT system_identifier::text FROM pg_control_system()),
  'timeline', left(pg_walfile_name(pg_current_wal_lsn()), 8),`;

const find = (server: string): string => `
SELECT json_build_object(
  'place', json_build_object(${server} 'database', (SELECT oid::text FROM pg_database WHERE datname = current_database())),
  'mark', encode(mark.body, 'hex'), 'xmin', mark.xmin::text, 'imported', imported,
  'isOneWrite', coalesce(length > 1 AND
    (SELECT xmin FROM counterfoil.log WHERE vault = id AND sequence = 0) =
    (SELECT xmin FROM counterfoil.log WHERE vault = id AND sequence = length - 1), false))::text
FROM counterfoil.vaults LEFT JOIN counterfoil.blobs AS mark ON mark.vault = id AND mark.hash = '${MARK_ROW}' WHERE id = $1`;

/** Like every write, it needs the claim. The next step's commit makes it durable. */
const WRITE = `
INSERT INTO counterfoil.blobs
SELECT id, '${MARK_ROW}', convert_to(($2::jsonb || jsonb_build_object('transaction', (txid_current() % 4294967296)::text))::text, 'UTF8')
FROM counterfoil.vaults WHERE claim = $1 ON CONFLICT (vault, hash) DO UPDATE SET body = excluded.body`;

export async function findMark(database: PostgresDatabase, vault: number): Promise<FoundDatabase> {
  const ask = (server: string) => database.queued({ text: find(server), values: [vault] }, PATIENCE_MS.brief);
  const [[json = ""] = []] = await ask(SERVER).catch((error) => {
    if (error instanceof CounterfoilError && !error.retryable) return ask("");
    throw error;
  });
  const found = JSON.parse(json);
  return { ...found, mark: parseMark(found.mark) };
}

/** A damaged mark counts as none. */
function parseMark(hex: string | null): DatabaseMark | undefined {
  try {
    return JSON.parse(Buffer.from(hex ?? "", "hex").toString());
  } catch {
    return undefined;
  }
}

/** Resolves to the mark's new id. */
export async function writeMark(
  database: PostgresDatabase,
  claim: string,
  place: Place,
  isImport?: boolean,
): Promise<string> {
  const id = randomUUID();
  await database.queued(
    { text: WRITE, values: [claim, JSON.stringify({ ...place, id, isImport })] },
    PATIENCE_MS.brief,
  );
  return id;
}

/** Returns what shows that the vault is not where its mark was written, if anything does. */
export function signOfDatabaseRestore(mark: DatabaseMark, { place, xmin }: FoundDatabase): Restore["sign"] | undefined {
  const differs = (name: keyof Place): boolean => Boolean(mark[name] && place[name] && mark[name] !== place[name]);
  if (mark.isImport) return "it was imported from an export";
  if (differs("system")) return "it is on another PostgreSQL server";
  if (differs("timeline")) return "PostgreSQL has been recovered to a point in time, or a standby promoted";
  if (differs("database")) return "it is in another database";
  return mark.transaction === xmin ? undefined : "its rows were loaded from a dump";
}
