import { CounterfoilError } from "../errors/error.ts";
import { failure } from "../errors/failure.ts";
import { blobsNamedBy, codeNamedBy } from "../history/entries.ts";
import { ExportReader } from "../history/export-reader.ts";
import type { HistorySource } from "../history/history-file.ts";
import { addsMail, findPrune, prunedBefore } from "../history/prune.ts";
import { blobReader, type ReadBlob } from "../pipeline/blobs.ts";
import type { Platform } from "../ports.ts";
import type { Entry } from "../protocol/entry.ts";
import { type Bytes, type Hash, isHash } from "../protocol/json.ts";
import { noteFailure, type Report } from "./report.ts";

/** Room for the largest upload, with placeholders for its secrets. */
const MAX_READ = 64 << 20;
const KEPT_BYTES = 32 << 20;
const REMEMBERED_NAMES = 1 << 16;

/** Why a blob is not there. Only `missing` is a fault. */
export type Absence = "pruned" | "missing" | "no_blobs";

/** Checks blobs against their names, and accounts for those that are not there. */
export class BlobChecks {
  readonly #source: HistorySource;
  readonly #report: Report;
  readonly #readChecked: ReadBlob;
  readonly #sound = new Set<Hash>();
  /** Those read lately, since each level reads a step's blobs in turn. */
  readonly #kept = new Map<Hash, Bytes>();
  #keptBytes = 0;
  #lastAbsent: Hash = "";
  readonly #prunedBefore: { mail?: number; other?: number } = {};

  constructor(platform: Platform, source: HistorySource, report: Report) {
    this.#source = source;
    this.#report = report;
    this.#readChecked = blobReader(source, platform);
  }

  /** For replaying and re-deriving. */
  readonly read: ReadBlob = async (hash) => {
    const bytes = this.#kept.get(hash) ?? (await this.#load(hash));
    if (bytes.length <= MAX_READ) return bytes;
    throw failure("limit_exceeded", { what: `The blob ${hash}`, limit: MAX_READ, unit: "bytes" });
  };

  /** Throws if one of the blobs that an entry names is damaged, and says why if one is not there. */
  async check(entry: Entry): Promise<Absence | undefined> {
    let absence: Absence | undefined;
    for (const hash of new Set(blobsNamedBy(entry))) {
      try {
        if (!this.#sound.has(hash)) await this.#load(hash);
      } catch (error) {
        if (!(error instanceof CounterfoilError) || error.code !== "blob_missing") throw error;
        const why = await this.explain(entry, hash !== codeNamedBy(entry));
        if (absence !== "missing") absence = why;
      }
    }
    return absence;
  }

  /** Why the blob that was last looked for in vain is not there. Code is never prunable. */
  async explain(entry: Entry, prunable: boolean): Promise<Absence> {
    const { sequence } = entry.receipt;
    const kind = addsMail(entry) ? "mail" : "other";
    const source = this.#source;
    if (!(source instanceof ExportReader) && source.kind === "log") return "no_blobs";
    // A prune step comes after what it covers. If the one found here is false, the log fails when it is reached.
    this.#prunedBefore[kind] ??= Math.max(
      prunedBefore(await findPrune(source, sequence, kind === "mail")),
      source instanceof ExportReader ? prunedBefore(source.contents.prune) : 0,
    );
    if (prunable && sequence < this.#prunedBefore[kind]) return "pruned";
    const message = `It needs the blob ${this.#lastAbsent}, which is not there, and no prune step accounts for that.`;
    noteFailure(this.#report, { level: "integrity", step: sequence, code: "blob_missing", message });
    return "missing";
  }

  async #load(hash: Hash): Promise<Bytes> {
    // A witness, or a step that cannot be replayed, can put anything where a name should be.
    if (!isHash(hash)) throw failure("entry_malformed", { what: "needs a blob whose name is not a hash" });
    const bytes = await this.#readChecked(hash).catch((error) => {
      this.#lastAbsent = hash;
      throw error;
    });
    if (this.#sound.size === REMEMBERED_NAMES) this.#sound.clear();
    this.#sound.add(hash);
    this.#keptBytes += bytes.length + 256;
    if (this.#keptBytes <= KEPT_BYTES) this.#kept.set(hash, bytes);
    else {
      this.#kept.clear();
      this.#keptBytes = 0;
    }
    return bytes;
  }
}
