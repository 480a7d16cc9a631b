import { existsSync, mkdirSync } from "node:fs";
import { unlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { gunzip, gzip, gzipSync } from "node:zlib";
import { BoundedMap } from "../../../host-shared/base/bounded-map.ts";
import { failure } from "../../../host-shared/base/errors/failure.ts";
import { type Bytes, type Hash, isHash } from "../../../host-shared/base/values/json.ts";
import { readIfPresent, syncPath, writeSynced } from "./files.ts";

const MAX_BLOB = 256 << 20;
/** Below this, compressing takes less time than handing the work to another thread. */
const INLINE_BYTES = 16 << 10;
const REMEMBERED = 4096;

/** Blobs as gzip files, at `ab/HASH.gz`. */
export class BlobFolder {
  readonly #path: string;
  /** Blobs written lately, or being written, which need no second write. */
  readonly #written = new BoundedMap<Promise<void>>(REMEMBERED);
  readonly #subfolders = new Map<string, Promise<void>>();

  constructor(path: string) {
    this.#path = path;
  }

  async get(hash: Hash): Promise<Bytes | undefined> {
    // An entry of someone else's vault can name anything.
    const packed = isHash(hash) ? await readIfPresent(this.#fileOf(hash)) : undefined;
    if (!packed) return undefined;
    return promisify(gunzip)(packed, { maxOutputLength: MAX_BLOB }).catch(() => {
      throw failure("blob_damaged", { hash });
    }) as Promise<Bytes>;
  }

  put(hash: Hash, bytes: Bytes): Promise<void> {
    const written =
      this.#written.get(hash) ??
      this.#write(hash, bytes).catch((error) => {
        this.#written.delete(hash);
        throw error;
      });
    this.#written.set(hash, written);
    return written;
  }

  async remove(hashes: Hash[]): Promise<number> {
    const folders = new Set<string>();
    let removed = 0;
    for (const hash of hashes) {
      this.#written.delete(hash);
      if (!isHash(hash) || !existsSync(this.#fileOf(hash))) continue;
      await unlink(this.#fileOf(hash));
      folders.add(dirname(this.#fileOf(hash)));
      removed++;
    }
    for (const folder of folders) await syncPath(folder);
    return removed;
  }

  /**
   * Written in place, so that the file and its folder can be synced at once. A crash can leave half a file, but no entry
   * names it, and writing that blob again mends it.
   */
  async #write(hash: Hash, bytes: Bytes): Promise<void> {
    if (bytes.length > MAX_BLOB) throw failure("limit_exceeded", { what: "A blob", limit: MAX_BLOB, unit: "bytes" });
    const file = this.#fileOf(hash);
    const subfolder = this.#makeSubfolder(dirname(file));
    const kept = existsSync(file) ? await this.get(hash).catch(() => undefined) : undefined;
    const contents =
      kept && Buffer.compare(kept, bytes) === 0 ? syncPath(file) : writeSynced(file, await compress(bytes));
    await Promise.all([contents, syncPath(dirname(file)), subfolder]);
  }

  #makeSubfolder(path: string): Promise<void> {
    let made = this.#subfolders.get(path);
    if (!made) {
      mkdirSync(path, { recursive: true, mode: 0o700 });
      made = syncPath(this.#path);
      made.catch(() => this.#subfolders.delete(path)); // each write reports it
      this.#subfolders.set(path, made);
    }
    return made;
  }

  #fileOf(hash: Hash): string {
    return join(this.#path, hash.slice(0, 2), `${hash}.gz`);
  }
}

function compress(bytes: Bytes): Buffer | Promise<Buffer> {
  // One output chunk, so that the thread pool finishes without coming back to a thread that is busy parsing.
  const options = { level: 1, chunkSize: bytes.length + 1024 };
  return bytes.length < INLINE_BYTES ? gzipSync(bytes, options) : promisify(gzip)(bytes, options);
}
