import { rmSync } from "node:fs";
import { join } from "node:path";
import { vaultLayout } from "../../store/layout.ts";

export const indexFileOf = (folder: string): string => join(vaultLayout(folder).cache, "evidence.sqlite");

export function removeIndexFile(folder: string): void {
  for (const suffix of ["-wal", "-shm", ""]) rmSync(indexFileOf(folder) + suffix, { force: true });
}
