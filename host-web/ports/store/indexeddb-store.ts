import type { IDBPObjectStore, StoreNames } from "idb";
import { CounterfoilError } from "../../../host-shared/base/errors/error.ts";
import { failure } from "../../../host-shared/base/errors/failure.ts";
import type { Opening, OpenStore } from "../../../host-shared/base/ports.ts";
import type { Bytes } from "../../../host-shared/base/values/json.ts";
import { type BrowserDatabase, type DatabaseSchema, openDatabase } from "./database.ts";
import { holdLock } from "./lock.ts";

const BATCHES_PER_READ = 128;
/** The name, in the private store, of the length that an import must reach. */
const IMPORTED = "imported-length";
/** In the private store from an import until a step has recorded it. */
const UNRECORDED = "import-unrecorded";

/** Keeps a key that no script can read, which the private store's text cannot. */
export type KeyHolder = { loadKey(): Promise<CryptoKeyPair | undefined>; saveKey(key: CryptoKeyPair): Promise<void> };

/** A vault in the IndexedDB database `counterfoil/NAME`. */
export function indexedDbStore(name: string): { open(opening?: Opening): Promise<OpenStore & KeyHolder> } {
  const fullName = `counterfoil/${name}`;
  return {
    async open({ importing } = {}) {
      const lock = await holdLock(fullName);
      try {
        const database = await openDatabase(fullName);
        if (await isFitToOpen(database, importing)) return await storeOn(database, lock.release);
        database.close();
        throw failure("import_unfinished", { vault: name });
      } catch (error) {
        await lock.release();
        if (error instanceof CounterfoilError) throw error;
        const message = `The vault ${name} cannot be opened: ${(error as Error).message}`;
        throw new CounterfoilError("vault_unavailable", message, { cause: error });
      }
    },
  };
}

async function lengthOf(database: BrowserDatabase): Promise<number> {
  return (await database.transaction("log").store.openKeyCursor(null, "prev"))?.key ?? 0;
}

/** A log that an import left short opens only for another import, which starts afresh. */
async function isFitToOpen(database: BrowserDatabase, importing: number | undefined): Promise<boolean> {
  const length = await lengthOf(database);
  const isShort = length < Number((await database.get("private", IMPORTED)) ?? 0);
  if (!importing) return !isShort;
  if (isShort) await database.clear("log");
  if (isShort || length === 0) {
    await database.put("private", "yes", UNRECORDED);
    await database.put("private", String(importing), IMPORTED);
  }
  return true;
}

/** IndexedDB would store the whole buffer behind a view. */
const alone = (bytes: Bytes): Bytes => (bytes.length === bytes.buffer.byteLength ? bytes : bytes.slice());

/** An aborted transaction leaves nothing behind, so the log is sound. A quota error may have no message of its own. */
function notStored(cause: Error): CounterfoilError {
  const why = cause.name === "QuotaExceededError" ? "This site's storage is full" : `${cause.name}: ${cause.message}`;
  return new CounterfoilError("vault_unavailable", `The browser did not store a change. ${why}`, {
    cause,
    retryable: true,
  });
}

async function storeOn(database: BrowserDatabase, release: () => Promise<void>): Promise<OpenStore & KeyHolder> {
  let length = await lengthOf(database);
  let appended = Promise.resolve();

  /** Resolves once the change is on disk. */
  async function write<Name extends StoreNames<DatabaseSchema>>(
    name: Name,
    change: (table: IDBPObjectStore<DatabaseSchema, [Name], Name, "readwrite">) => Promise<unknown>,
  ): Promise<void> {
    try {
      const transaction = database.transaction(name, "readwrite", { durability: "strict" });
      const changed = change(transaction.store);
      // Otherwise the commit waits for this thread, which is busy with the next steps, to hear of each request's success.
      transaction.commit();
      await Promise.all([changed, transaction.done]);
    } catch (cause) {
      throw notStored(cause as Error);
    }
  }

  const isNoted = (await database.get("private", UNRECORDED)) !== undefined;
  // 0.1.0 noted only the length, which shows an import that has taken no step since.
  const isImport = isNoted || (await database.get("private", IMPORTED)) === String(length);
  const recorded = (): Promise<void> => write("private", (table) => table.delete(UNRECORDED));

  return {
    restore: isImport ? { sign: "it was imported from an export", recorded } : undefined,
    get length() {
      return length;
    },
    notices: [],
    private: {
      get: (name) => database.get("private", name),
      set: (name, value) =>
        write("private", (table) => (value === undefined ? table.delete(name) : table.put(value, name))),
    },

    async *entries(from = 0) {
      for (let next = from; next < length; ) {
        const batches = await database.getAll("log", IDBKeyRange.lowerBound(next, true), BATCHES_PER_READ);
        const last = batches.at(-1);
        if (!last) return;
        yield batches.flatMap(({ end, entries }) => entries.slice(Math.max(0, next - (end - entries.length))));
        next = last.end;
      }
    },

    // Chained, so that every append after a failed one fails too.
    append(entries) {
      appended = appended.then(async () => {
        if (entries.length === 0) return;
        const end = length + entries.length;
        await write("log", (table) => table.add({ end, entries: entries.map(alone) }));
        length = end;
      });
      return appended;
    },

    blob: (hash) => database.get("blobs", hash),
    putBlob: (hash, bytes) => write("blobs", (table) => table.put(alone(bytes), hash)),
    async removeBlobs(hashes) {
      let outcomes: unknown[] = [];
      await write("blobs", async (table) => {
        outcomes = await Promise.all(hashes.flatMap((hash) => [table.getKey(hash), table.delete(hash)]));
      });
      // Only `getKey` answers with anything, and only for a blob that was there.
      return outcomes.filter(Boolean).length;
    },

    loadSnapshot: () => database.get("cache", "snapshot"),
    saveSnapshot: ({ sequence, trees }) =>
      write("cache", (table) => table.put({ sequence, trees: alone(trees) }, "snapshot")),
    loadKey: () => database.get("keys", "signing"),
    saveKey: (key) => write("keys", (table) => table.add(key, "signing")),

    close() {
      database.close();
      return release();
    },
  };
}
