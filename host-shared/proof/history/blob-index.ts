import { failure } from "../../base/errors/failure.ts";
import type { ByteSource } from "../../base/frames.ts";
import { toHex } from "../../base/values/hex.ts";
import type { Bytes, Hash } from "../../base/values/json.ts";
import { HASH_BYTES, INDEX_RECORD, MAX_BLOB } from "./export-format.ts";

const RECORDS_PER_PAGE = 1024;
/** Ten megabytes, however many blobs there are. */
const PAGES_KEPT = 256;

type IndexRecord = { hash: Hash; end: number };

/** An export's blobs, found by binary search in the index that follows them. */
export class BlobIndex {
  readonly #source: ByteSource;
  readonly #start: number;
  readonly #size: number;
  readonly #count: number;
  readonly #pages = new Map<number, Bytes>();
  /** A bit for each blob that has been read. */
  readonly #read: Uint8Array;

  constructor(source: ByteSource, start: number, sizes: { blobs: number; index: number }) {
    this.#source = source;
    this.#start = start;
    this.#size = sizes.blobs;
    this.#count = sizes.index / INDEX_RECORD;
    this.#read = new Uint8Array(Math.ceil(this.#count / 8));
  }

  async get(hash: Hash): Promise<Bytes | undefined> {
    for (let low = 0, high = this.#count; low < high; ) {
      const middle = Math.floor((low + high) / 2);
      const record = await this.#record(middle);
      if (record.hash === hash) return this.#bytes(middle, record);
      if (record.hash < hash) low = middle + 1;
      else high = middle;
    }
    return undefined;
  }

  /** The blobs that nothing has asked for, so that a verifier leaves no byte unchecked. Checks the index on the way. */
  async *unread(): AsyncGenerator<{ hash: Hash; bytes: Bytes }> {
    let last: IndexRecord = { hash: "", end: 0 };
    for (let at = 0; at < this.#count; at++) {
      const record = await this.#record(at);
      if (record.hash <= last.hash) throw damagedIndex();
      const wasRead = (this.#read[at >>> 3] ?? 0) & (1 << (at & 7));
      if (!wasRead) yield { hash: record.hash, bytes: await this.#bytes(at, record) };
      last = record;
    }
    if (last.end !== this.#size) throw damagedIndex();
  }

  async #bytes(at: number, { end }: IndexRecord): Promise<Bytes> {
    const start = at === 0 ? 0 : (await this.#record(at - 1)).end;
    if (start > end || end > this.#size || end - start > MAX_BLOB) throw damagedIndex();
    this.#read[at >>> 3] = (this.#read[at >>> 3] ?? 0) | (1 << (at & 7));
    return this.#source.read(this.#start + start, end - start);
  }

  async #record(at: number): Promise<IndexRecord> {
    const page = await this.#page(Math.floor(at / RECORDS_PER_PAGE));
    const offset = (at % RECORDS_PER_PAGE) * INDEX_RECORD;
    const end = new DataView(page.buffer, page.byteOffset).getBigUint64(offset + HASH_BYTES);
    return { hash: toHex(page.subarray(offset, offset + HASH_BYTES)), end: Number(end) };
  }

  async #page(number: number): Promise<Bytes> {
    const pageSize = RECORDS_PER_PAGE * INDEX_RECORD;
    const page =
      this.#pages.get(number) ?? (await this.#source.read(this.#start + this.#size + number * pageSize, pageSize));
    if (this.#pages.size === PAGES_KEPT) this.#pages.clear();
    this.#pages.set(number, page);
    return page;
  }
}

const damagedIndex = (): Error => failure("export_damaged", { problem: "has a damaged index of blobs" });
