import type { OpenStore } from "../../base/ports.ts";
import type { Kernel } from "../kernel/kernel.ts";

/** Entries are applied at about 50 MB a second, so this much tail costs an open after a crash under 100 ms. */
const LEAST_TAIL_BYTES = 4 << 20;
/** A snapshot waits for a tail this many times its own size, so that its cost for each step does not grow with the state. */
const TAIL_PER_SNAPSHOT = 8;

/** Decides when the state is saved, so that opening reads only the log's tail. */
export class Snapshots {
  readonly #kernel: Kernel;
  readonly #store: OpenStore;
  #snapshotBytes: number;
  #tailBytes: number;
  #saved: Promise<void> = Promise.resolve();

  constructor(kernel: Kernel, store: OpenStore, sizes: { snapshotBytes: number; tailBytes: number }) {
    this.#kernel = kernel;
    this.#store = store;
    this.#snapshotBytes = sizes.snapshotBytes;
    this.#tailBytes = sizes.tailBytes;
  }

  /** Call as each entry commits. */
  notice(sequence: number, entryBytes: number, durable: Promise<void>): void {
    this.#tailBytes += entryBytes;
    if (this.#tailBytes > Math.max(LEAST_TAIL_BYTES, TAIL_PER_SNAPSHOT * this.#snapshotBytes))
      this.#take(sequence, durable);
  }

  /** `sequence` is the newest entry's, unless the state is ahead of the log. */
  async close(sequence: number | undefined): Promise<void> {
    if (sequence !== undefined && this.#tailBytes * TAIL_PER_SNAPSHOT > this.#snapshotBytes)
      this.#take(sequence, this.#saved);
    await this.#saved;
  }

  #take(sequence: number, durable: Promise<void>): void {
    const trees = this.#kernel.snapshot();
    this.#snapshotBytes = trees.length;
    this.#tailBytes = 0;
    // It is only a cache: without it, the next open is slower and no less right.
    this.#saved = Promise.all([this.#saved, durable])
      .then(() => this.#store.saveSnapshot({ sequence, trees }))
      .catch(() => {});
  }
}
