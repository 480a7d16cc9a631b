// How a folder shows that it was restored or copied. Device numbers change at a reboot and paths with `mv`, so neither counts.

import { type BigIntStats, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Restore } from "../../../host-shared/base/ports.ts";
import type { VaultLayout } from "./layout.ts";

/** How far a log goes. `newest` tells its last entry from any other. */
export type LogExtent = { length: number; newest: string };

/** What the vault last noted of its log. */
export type LogMark = LogExtent & {
  /** Random, and shared with the vault's copies. A mark that was made for a history from elsewhere has none yet. */
  id?: string;
  /** The inode and its birth time. */
  file: string;
  /** The inode's change time, which no copying tool can set. */
  changed: string;
  size: number;
  isOpen: boolean;
  /** A restore that no step has recorded yet. */
  restore?: Pick<Restore, "sign" | "missing" | "isUpgrade">;
  /** The last one that a step did record, for `doctor`. */
  recorded?: { step: number; time: number; missing?: number };
};

export const identityOf = (stats: BigIntStats): Pick<LogMark, "file" | "changed" | "size"> => ({
  file: `${stats.ino} ${stats.birthtimeNs}`,
  changed: String(stats.ctimeNs),
  size: Number(stats.size),
});

/** The log as it was found, before opening touched it. */
export type FoundLog = LogExtent & {
  stats: BigIntStats;
  /** The note outside the vault names this very step as the last one taken in this folder. */
  isVouchedFor: boolean;
};

/** Returns what shows that the log is not as the mark's writer left it, if anything does. */
export function signOfFolderRestore(mark: LogMark, found: FoundLog): string | undefined {
  const { stats, length, newest } = found;
  const { file, changed, size } = identityOf(stats);
  if (!isSameFile(mark, file, changed)) return "its log is not the file that it last wrote";
  if (length < mark.length) return "its log is shorter than it was";
  if (changed === mark.changed) return undefined;
  // chmod, chown and a hard link change that time too, and lose no step.
  if (found.isVouchedFor && (mark.isOpen || newest === mark.newest)) return undefined;
  // A writer that was killed may have gone on past its mark. A write sets both times alike, and a restore seldom does.
  if (mark.isOpen && size > mark.size && stats.ctimeNs === stats.mtimeNs) return undefined;
  return "its log was written over while the vault was closed";
}

/** Where the system keeps no birth time, Node gives the change time in its place. The inode must then do. */
function isSameFile(mark: LogMark, file: string, changed: string): boolean {
  const [inode, born] = file.split(" ");
  return mark.file === file || (born === changed && mark.file === `${inode} ${mark.changed}`);
}

/** 0.1.0 kept no mark, only the log's size and time at closing, in a file that opening removes. */
export function signWithoutMark(layout: VaultLayout, stats: BigIntStats): string | undefined {
  const stampFile = join(layout.cache, "closed");
  const closed = statSync(stampFile, { bigint: true, throwIfNoEntry: false });
  const isAsClosed = (): boolean => readFileSync(stampFile, "utf8") === `${stats.size} ${stats.mtimeNs}`;
  const isOriginal = closed ? isAsClosed() && stats.ctimeNs <= closed.mtimeNs : stats.birthtimeNs <= stats.mtimeNs;
  return isOriginal ? undefined : "its log is not the file that it last wrote";
}

/** Returns true if a repair cut the log to this length after the mark was written. The repair answers for those steps. */
export function wasRepaired(layout: VaultLayout, mark: LogMark, length: number): boolean {
  const names = statSync(layout.setAside, { throwIfNoEntry: false }) ? readdirSync(layout.setAside) : [];
  return names
    .filter((name) => name.startsWith(`step-${length}-`))
    .some((name) => statSync(join(layout.setAside, name), { bigint: true }).mtimeNs >= BigInt(mark.changed));
}
