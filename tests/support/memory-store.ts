import { CounterfoilError } from "../../host-shared/base/errors/error.ts";
import type { SavedState, Store } from "../../host-shared/base/ports.ts";
import type { Bytes } from "../../host-shared/base/values/json.ts";

/** A store whose contents a test can read and change. It can be opened again after it is closed. */
export function memoryStore() {
  const held = {
    log: [] as Bytes[],
    blobs: new Map<string, Bytes>(),
    secrets: new Map<string, string>(),
    snapshot: undefined as SavedState | undefined,
    busy: false,
  };
  const open: Store["open"] = async () => {
    if (held.busy) throw new CounterfoilError("vault_busy", "The vault is open.");
    held.busy = true;
    return {
      get length() {
        return held.log.length;
      },
      notices: [],
      private: {
        get: async (name) => held.secrets.get(name),
        set: async (name, value) =>
          void (value === undefined ? held.secrets.delete(name) : held.secrets.set(name, value)),
      },
      async *entries(from = 0) {
        if (from < held.log.length) yield held.log.slice(from);
      },
      blob: async (hash) => held.blobs.get(hash),
      append: async (entries) => void held.log.push(...entries),
      putBlob: async (hash, bytes) => void held.blobs.set(hash, bytes),
      removeBlobs: async (hashes) => hashes.filter((hash) => held.blobs.delete(hash)).length,
      loadSnapshot: async () => held.snapshot,
      saveSnapshot: async (snapshot) => void Object.assign(held, { snapshot }),
      close: async () => void Object.assign(held, { busy: false }),
    };
  };
  return Object.assign(held, { open });
}
