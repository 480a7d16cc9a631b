import { randomBytes } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, rmSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { diskFull, isDiskFull } from "../../../host-shared/base/errors/disk-full.ts";
import type { Room } from "../../../host-shared/base/ports.ts";
import { OWNER_ONLY } from "./files.ts";
import type { VaultLayout } from "./layout.ts";

const SPARE_BYTES = 256 << 10;
/** What is given up at a time, and what must be free besides the spare room for the vault to go on. */
const PORTION = 32 << 10;

/** Random, since a file system that compresses would keep no room for zeros. */
let filler: Buffer | undefined;

/** A file that holds room on the disk for what must work when it is full: a prune, and the daemon's start. */
export class SpareRoom implements Room {
  onFull?: (error: Error) => void;
  readonly #folder: string;
  readonly #file: string;
  readonly #snapshot: string;

  constructor({ cache, snapshot }: VaultLayout) {
    this.#snapshot = snapshot;
    this.#folder = cache;
    this.#file = join(cache, "spare-room");
  }

  /** Takes back what was released, if all of it is free. */
  refill(): boolean {
    return this.#growTo(SPARE_BYTES);
  }

  isEnough(): boolean {
    return this.#growTo(SPARE_BYTES + PORTION) && this.release();
  }

  /** The snapshot goes last. It is all that a vault has to give if the disk filled before it had this file. */
  release(): boolean {
    const size = this.#size;
    if (size > 0) truncateSync(this.#file, Math.max(0, size - PORTION));
    else if (existsSync(this.#snapshot)) rmSync(this.#snapshot);
    else return false;
    return true;
  }

  /** Runs a write again with more of the spare room, for as long as the disk is too full for it. */
  async spendOn<Value>(write: () => Value | Promise<Value>): Promise<Value> {
    for (;;) {
      try {
        return await write();
      } catch (error) {
        if (!isDiskFull(error) || !this.release()) throw error;
      }
    }
  }

  /** Rethrows a write's error, as `disk_full` if it is that. */
  readonly report = (error: unknown): never => {
    if (!isDiskFull(error)) throw error;
    const full = diskFull(error);
    this.onFull?.(full);
    throw full;
  };

  get #size(): number {
    return statSync(this.#file, { throwIfNoEntry: false })?.size ?? 0;
  }

  /** Writes, since only that meets a quota. */
  #growTo(wanted: number): boolean {
    const size = this.#size;
    if (size >= wanted) return true;
    filler ??= randomBytes(SPARE_BYTES + PORTION);
    try {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      appendFileSync(this.#file, filler.subarray(size, wanted), { mode: OWNER_ONLY });
      return true;
    } catch {
      if (this.#size > size) truncateSync(this.#file, size);
      return false;
    }
  }
}
