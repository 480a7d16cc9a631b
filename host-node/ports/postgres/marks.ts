// Tells a restore at opening, from the vault's mark and from how far this process has seen the vault go.

import { BoundedMap } from "../../../host-shared/base/bounded-map.ts";
import type { KeyedChange, Narrowing, Restore } from "../../../host-shared/base/ports.ts";
import type { Bytes } from "../../../host-shared/base/values/json.ts";
import { keepsMarks, keyedChangeIn, narrowingIn } from "../folder/marked-entries.ts";
import type { PostgresDatabase } from "./database.ts";
import { type FoundDatabase, findMark, signOfDatabaseRestore, writeMark } from "./mark-row.ts";
import type { VaultRows } from "./vault-rows.ts";

const REMEMBERED_VAULTS = 10_000;
/** A failover loses only the newest steps. */
const REMEMBERED_CHANGES = 256;

type Seen = { length: number; changes: KeyedChange[]; narrowings: Narrowing[] };
/** By the mark's id, with the most recently opened last. */
const seenByMark = new BoundedMap<Seen>(REMEMBERED_VAULTS);

export type MarkedVault = { database: PostgresDatabase; rows: VaultRows; id: number; claim: string; length: number };

export type DatabaseMarks = {
  restore?: Restore;
  /** Call once these entries are durable, with the log's new length. */
  advance(entries: Bytes[], length: number): void;
};

export async function openMarks(
  { database, rows, id, claim, length }: MarkedVault,
  importing: number,
): Promise<DatabaseMarks> {
  const found = await findMark(database, id);
  const { mark, place } = found;
  if (importing > 0 && length === 0) {
    await writeMark(database, claim, place, true);
    return { advance() {} };
  }

  const before = mark && seenByMark.get(mark.id);
  const missing = Math.max(0, (before?.length ?? 0) - length) || undefined;
  const shown = mark ? { sign: signOfDatabaseRestore(mark, found) } : await judgeUnmarked(found, rows, length);
  const sign = shown.sign ?? (missing && "the database has lost steps that it had committed");
  const seen: Seen = { length, changes: before?.changes ?? [], narrowings: before?.narrowings ?? [] };
  const narrowings = seen.narrowings.filter(({ step }) => step >= length);
  const recorded = async (): Promise<void> => void seenByMark.set(await writeMark(database, claim, place), seen);
  if (!sign) await (mark ? seenByMark.set(mark.id, seen) : recorded());

  return {
    restore: sign ? { ...shown, sign, missing, changes: [...seen.changes], narrowings, recorded } : undefined,
    advance(entries, reached) {
      seen.length = reached;
      seen.changes.push(...entries.flatMap(keyedChangeIn));
      seen.narrowings.push(...entries.flatMap(narrowingIn));
      for (const list of [seen.changes, seen.narrowings]) {
        if (list.length > 2 * REMEMBERED_CHANGES) list.splice(0, list.length - REMEMBERED_CHANGES);
      }
    },
  };
}

/** A new vault has no mark, and nor has one that 0.1.0 stored. */
async function judgeUnmarked(found: FoundDatabase, rows: VaultRows, length: number): Promise<Partial<Restore>> {
  if (length === 0) return {};
  const newest = await rows.entry(length - 1);
  if (newest && keepsMarks(newest)) return { sign: "its log came without its mark" };
  if (found.imported === length) return { sign: "it was imported from an export", isUpgrade: true };
  return found.isOneWrite ? { sign: "its rows were loaded from a dump", isUpgrade: true } : {};
}
