// The stored format. A later release must open it, so add to it only with a new version and an upgrade.

import { type IDBPDatabase, openDB } from "idb";
import type { SavedState } from "../../../host-shared/base/ports.ts";
import type { Bytes, Hash } from "../../../host-shared/base/values/json.ts";

/** One append. `end` is the log's length after it. */
type Batch = { end: number; entries: Bytes[] };

export type DatabaseSchema = {
  log: { key: number; value: Batch };
  blobs: { key: Hash; value: Bytes };
  private: { key: string; value: string };
  keys: { key: "signing"; value: CryptoKeyPair };
  cache: { key: "snapshot"; value: SavedState };
};

export type BrowserDatabase = IDBPDatabase<DatabaseSchema>;

export function openDatabase(name: string): Promise<BrowserDatabase> {
  return openDB<DatabaseSchema>(name, 1, {
    upgrade(database) {
      database.createObjectStore("log", { keyPath: "end" });
      for (const table of ["blobs", "private", "keys", "cache"] as const) database.createObjectStore(table);
    },
  });
}
