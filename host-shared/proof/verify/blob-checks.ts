import { CounterfoilError } from "../../base/errors/error.ts";
import { failure } from "../../base/errors/failure.ts";
import { blobsNamedBy, codeNamedBy } from "../../base/log-entries.ts";
import type { Platform } from "../../base/ports.ts";
import type { Entry } from "../../base/values/entry.ts";
import { type Bytes, type Hash, isHash } from "../../base/values/json.ts";
import { blobReader, type ReadBlob } from "../../runtime/pipeline/blobs.ts";
import type { Contents } from "../history/export-format.ts";
import { ExportReader } from "../history/export-reader.ts";
import type { HistorySource } from "../history/history-file.ts";
import { addsMail, prunesMail } from "../history/mail-pruning.ts";
import { findPrune, prunedBefore } from "../history/prune.ts";
import { noteFailure, type Report } from "./report.ts";

/** Room for the largest upload, with placeholders for its secrets. */
const MAX_READ = 64 << 20;
const KEPT_BYTES = 32 << 20;
const REMEMBERED_NAMES = 1 << 16;

/** Why a blob cannot be read, from the gravest down. `damaged` and `missing` are faults. */
const ABSENCES = ["damaged", "missing", "prune_claimed", "pruned", "no_blobs"] as const;
export type MissingReason = (typeof ABSENCES)[number];

export type MissingBlob = { hash: Hash; isDamaged: boolean };

/** Checks blobs against their names, and accounts for those that are not there. */
export class BlobChecks {
  readonly #source: HistorySource;
  readonly #report: Report;
  readonly #readChecked: ReadBlob;
  readonly #sound = new Set<Hash>();
  /** Those read lately, since each level reads a step's blobs in turn. */
  readonly #kept = new Map<Hash, Bytes>();
  #keptBytes = 0;
  /** The blob that was last looked for in vain. */
  lacked: MissingBlob = { hash: "", isDamaged: false };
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

  /** Returns the gravest reason why a blob that an entry names cannot be read, if there is one. */
  async check(entry: Entry): Promise<MissingReason | undefined> {
    let absence: MissingReason | undefined;
    for (const hash of new Set(blobsNamedBy(entry))) {
      try {
        if (!this.#sound.has(hash)) await this.#load(hash);
      } catch (error) {
        if (!(error instanceof CounterfoilError) || error.code !== "blob_missing") throw error;
        const why = await this.explain(entry, hash !== codeNamedBy(entry));
        if (!absence || ABSENCES.indexOf(why) < ABSENCES.indexOf(absence)) absence = why;
      }
    }
    return absence;
  }

  /** Says why a blob cannot be read, and notes the failure if that is a fault. Code is never prunable. */
  async explain(
    entry: Entry,
    prunable: boolean,
    { hash, isDamaged }: MissingBlob = this.lacked,
  ): Promise<MissingReason> {
    const { sequence } = entry.receipt;
    const absence = isDamaged ? "damaged" : await this.#excuse(entry, prunable);
    if (absence === "damaged") {
      const { code, message } = failure("blob_damaged", { hash });
      noteFailure(this.#report, { level: "integrity", step: sequence, code, message });
    } else if (absence === "missing") {
      const message = `It needs the blob ${hash}, which is not there, and no prune step accounts for that.`;
      noteFailure(this.#report, { level: "integrity", step: sequence, code: "blob_missing", message });
    }
    return absence;
  }

  async #excuse(entry: Entry, prunable: boolean): Promise<MissingReason> {
    const source = this.#source;
    if (!(source instanceof ExportReader) && source.kind === "log") return "no_blobs";
    if (!prunable) return "missing";
    const { sequence } = entry.receipt;
    const isMail = addsMail(entry);
    const kind = isMail ? "mail" : "other";
    const carried: Carried = source instanceof ExportReader ? source.contents : {};
    // A prune step comes after what it covers. If the one found here is false, the log fails when it is reached.
    this.#prunedBefore[kind] ??= Math.max(
      ...[await findPrune(source, sequence, isMail), carried.prune, carried.mailPrune].map((step) =>
        step && (!isMail || prunesMail(step)) ? prunedBefore(step) : 0,
      ),
    );
    if (sequence < this.#prunedBefore[kind]) return "pruned";
    return isMail && mayHideMailPrune(carried, sequence) ? "prune_claimed" : "missing";
  }

  async #load(hash: Hash): Promise<Bytes> {
    // A witness, or a step that cannot be replayed, can put anything where a name should be.
    if (!isHash(hash)) throw failure("entry_malformed", { what: "needs a blob whose name is not a hash" });
    const bytes = await this.#readChecked(hash).catch((error) => {
      this.lacked = { hash, isDamaged: error?.code === "blob_damaged" };
      // A damaged blob breaks no link, and says nothing of a replay. So the levels go on without it.
      throw this.lacked.isDamaged ? failure("blob_missing", { hash }) : error;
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

type Carried = Pick<Contents, "prune" | "mailPrune">;

/**
 * Release 0.1.0 carried only the prune that reaches furthest, so a shorter one of mail may lie behind it. The signed
 * rules of that prune keep a later file from posing as one of those.
 */
function mayHideMailPrune({ prune, mailPrune }: Carried, sequence: number): boolean {
  return mailPrune === undefined && sequence < prunedBefore(prune) && prune?.input.runtime.rules === 1;
}
