// Judges at opening whether a folder was restored or copied, from its log, its mark and the notes outside it.

import { randomUUID } from "node:crypto";
import { type BigIntStats, statSync } from "node:fs";
import type { Bytes } from "../../../host-shared/base/values/json.ts";
import { attempt } from "./files.ts";
import type { HighWater, HighWaterMark } from "./high-water.ts";
import type { VaultLayout } from "./layout.ts";
import { keepsMarks } from "./marked-entries.ts";
import {
  identityOf,
  type LogExtent,
  type LogMark,
  signOfFolderRestore,
  signWithoutMark,
  wasRepaired,
} from "./restore-signs.ts";

/** What opening would change, and so must be seen first. */
export type LogBeforeOpening = { stats?: BigIntStats; signWithoutMark?: string };

export function beforeOpening(layout: VaultLayout): LogBeforeOpening {
  const stats = attempt(() => statSync(layout.log, { bigint: true }));
  return { stats, signWithoutMark: stats && attempt(() => signWithoutMark(layout, stats)) };
}

export type OpenedLog = {
  layout: VaultLayout;
  unopened: LogBeforeOpening;
  now: BigIntStats;
  reach: LogExtent;
  /** The newest entry. */
  last?: Bytes;
  /** Opening had something to set right, such as a torn tail. */
  hasNotices: boolean;
  /** The log is empty, and the steps to come were taken elsewhere. */
  isImport: boolean;
};

export type RestoreVerdict = Pick<LogMark, "id" | "restore"> & {
  /** The notes on this vault and its copies. */
  notes: HighWaterMark[];
  /** Those that may tell of steps which this log lacks. */
  ahead: HighWaterMark[];
};

/** `old` is the mark that was found in the vault. */
export function findRestore(log: OpenedLog, old: LogMark | undefined, outside: HighWater | undefined): RestoreVerdict {
  const { reach, last, isImport } = log;
  const related = (outside?.read() ?? []).filter(({ id }) => !old?.id || id === old.id);
  const own = related.find(({ root }) => root === outside?.root);
  const isUpgrade = !own && (old ? old.restore?.isUpgrade : last && !keepsMarks(last));
  const notes = isUpgrade ? [] : related;
  const sign = signOf(log, old, own);

  const furthest = own && own.length > reach.length ? [own] : notes;
  const behind = Math.max(old?.length ?? 0, ...furthest.map(({ length }) => length)) - reach.length;
  const missing = (isImport ? 0 : Math.max(behind, old?.restore?.missing ?? 0)) || undefined;
  const restore =
    sign || old?.restore ? { sign: old?.restore?.sign ?? (sign as string), missing, isUpgrade } : undefined;
  const id = isImport ? undefined : (old?.id ?? own?.id ?? (restore ? undefined : randomUUID()));
  // A copy that went no further than this one has lost nothing here. An opening that was cut short has moved this one on.
  const ahead = furthest.filter((note) => note === own || note.length > reach.length || old?.restore);
  return { id, restore, notes, ahead };
}

/** Returns what shows a restore, if anything does. `own` is this very folder's note. */
function signOf(log: OpenedLog, old: LogMark | undefined, own: HighWaterMark | undefined): string | undefined {
  const { layout, unopened, now, reach, last, hasNotices, isImport } = log;
  const isVouchedFor = own?.length === reach.length && own.newest === reach.newest;
  const isTorn = hasNotices && unopened.stats?.size !== now.size;
  const isRepaired = old !== undefined && !isTorn && wasRepaired(layout, old, reach.length);

  let sign: string | undefined;
  if (isImport) sign = "it was imported from an export";
  else if (!old) sign = last && (keepsMarks(last) ? "its log came without its mark" : unopened.signWithoutMark);
  else if (isRepaired) sign = now.ino === BigInt(Number.parseInt(old.file, 10)) ? undefined : "its log is another file";
  else if (last || old.length > 0) {
    // The writer before this one may have moved on between the first look and the lock.
    const stats = identityOf(now).changed === old.changed ? now : (unopened.stats ?? now);
    sign = signOfFolderRestore(old, { ...reach, stats, isVouchedFor });
  }
  if (own && !isRepaired && own.length >= reach.length && !isVouchedFor) sign ??= "it went further in this folder";
  return sign;
}
