// The index's file. SQLite has no checksums, so closing leaves a stamp by which opening can tell that it was written to.

import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { OWNER_ONLY } from "../../../../ports/folder/files.ts";
import { vaultLayout } from "../../../../ports/folder/layout.ts";

const STAMP = "-stamp";

export const indexFileOf = (folder: string): string => join(vaultLayout(folder).cache, "evidence.sqlite");

export function removeIndexFile(folder: string): void {
  for (const suffix of ["-wal", "-shm", "", STAMP]) rmSync(indexFileOf(folder) + suffix, { force: true });
}

export function stampIndexFile(folder: string): void {
  const file = indexFileOf(folder);
  if (existsSync(file)) writeFileSync(file + STAMP, stampOf(file), { mode: OWNER_ONLY });
}

/** The file to open, removed first if it has changed since it was closed. A crash leaves no stamp, and SQLite recovers. */
export function takeIndexFile(folder: string): string {
  const file = indexFileOf(folder);
  if (existsSync(file + STAMP) && readFileSync(file + STAMP, "utf8") !== stampOf(file)) removeIndexFile(folder);
  rmSync(file + STAMP, { force: true });
  return file;
}

function stampOf(file: string): string {
  const stats = statSync(file, { bigint: true, throwIfNoEntry: false });
  return `${stats?.size} ${stats?.mtimeNs}`;
}
