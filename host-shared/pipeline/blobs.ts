import { failure } from "../errors/failure.ts";
import type { History, Platform } from "../ports.ts";
import type { Bytes, Hash } from "../protocol/json.ts";

/** Reads a blob that must be there, and checks it against its name. */
export type ReadBlob = (hash: Hash) => Promise<Bytes>;

export function blobReader(history: Pick<History, "blob">, platform: Platform): ReadBlob {
  return async (hash) => {
    const bytes = await history.blob(hash);
    if (!bytes) throw failure("blob_missing", { hash });
    if ((await platform.sha256(bytes)) !== hash) throw failure("blob_damaged", { hash });
    return bytes;
  };
}
