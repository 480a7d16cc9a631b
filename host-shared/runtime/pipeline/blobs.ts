import { type Bound, overBound } from "../../base/bound.ts";
import { failure } from "../../base/errors/failure.ts";
import type { History, OpenStore, Platform } from "../../base/ports.ts";
import { sparse } from "../../base/skim.ts";
import type { Bytes, Hash } from "../../base/values/json.ts";

/** A verifier parses answers, which takes many times their size, so it fails a step that has a longer one. */
export const ANSWER: Bound = { what: "The answer, as JSON,", limit: 32 << 20 };

/** Returns an answer's JSON, or throws if it is more than a verifier parses. */
export function boundedAnswer(json: Bytes): Bytes {
  if (json.length > ANSWER.limit) throw overBound(ANSWER);
  return sparse(json, "The answer");
}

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

/** A vault's blobs, for its writer. */
export class Blobs {
  readonly read: ReadBlob;
  readonly #store: OpenStore;
  readonly #platform: Platform;
  readonly #fail: (cause: unknown) => Error;
  /** For each sweep that is under way, the blobs that have been stored since it began. */
  readonly #spared = new Set<Set<Hash>>();
  #removed: Promise<unknown> = Promise.resolve();

  constructor(store: OpenStore, platform: Platform, fail: (cause: unknown) => Error) {
    this.read = blobReader(store, platform);
    this.#store = store;
    this.#platform = platform;
    this.#fail = fail;
  }

  /** Resolves once no blob is being removed. */
  get removed(): Promise<unknown> {
    return this.#removed;
  }

  get isSweeping(): boolean {
    return this.#spared.size > 0;
  }

  /** Starts storing a blob. `stored` resolves once it is durable, or rejects with `safe_mode`. */
  async put(bytes: Bytes): Promise<{ hash: Hash; stored: Promise<void> }> {
    const hash = await this.#platform.sha256(bytes);
    for (const spared of this.#spared) spared.add(hash);
    await this.#removed;
    return { hash, stored: this.#store.putBlob(hash, bytes).catch((error) => Promise.reject(this.#fail(error))) };
  }

  /**
   * Removes the blobs that `choose` returns, except any that a run stores again meanwhile. Resolves to how many went.
   * `choose` must first wait for the runs that are already under way, and then look at their entries.
   */
  async sweep(choose: () => Promise<Hash[]>): Promise<number> {
    const spared = new Set<Hash>();
    this.#spared.add(spared);
    try {
      const chosen = await choose();
      const removing = this.#store.removeBlobs(chosen.filter((hash) => !spared.has(hash)));
      this.#removed = Promise.allSettled([this.#removed, removing]).then(() => {});
      return await removing;
    } finally {
      this.#spared.delete(spared);
    }
  }
}
