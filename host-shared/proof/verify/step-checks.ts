import { blobsNamedBy } from "../../base/log-entries.ts";
import type { Platform } from "../../base/ports.ts";
import type { Effect, Entry } from "../../base/values/entry.ts";
import type { Bytes, Hash } from "../../base/values/json.ts";
import type { Kernel } from "../../runtime/kernel/kernel.ts";
import { type Replayed, Replayer } from "../../runtime/pipeline/replay.ts";
import type { HistorySource } from "../history/history-file.ts";
import { BlobChecks, type MissingBlob, type MissingReason } from "./blob-checks.ts";
import { differenceFrom, shortenValue } from "./difference.ts";
import type { Rederivation, RederivationVerdict, Rederiver } from "./rederivation.ts";
import { countVerdict, type Level, noteRelease, type Report, type Verdict } from "./report.ts";

const PASSED: Verdict = { verdict: "passed" };
const DENSE: RederivationVerdict = { verdict: "unchecked", reason: "dense" };
const REUSED: Verdict = { verdict: "unchecked", reason: "reused" };
const REMEMBERED_ANSWERS = 1 << 17;

/** Takes steps, in order, through all three levels. */
export class StepChecks {
  readonly #platform: Platform;
  readonly #kernel: Kernel;
  readonly #report: Report;
  readonly #blobs: BlobChecks;
  /** The answers that have been through level 3, oldest first. */
  readonly #answers = new Set<Hash>();
  #replayer?: Replayer;
  readonly #kinds: Rederivation[];
  readonly #rederivers = new Map<Rederivation, Rederiver<RederivationVerdict | undefined>>();

  constructor(platform: Platform, kernel: Kernel, source: HistorySource, report: Report, kinds: Rederivation[]) {
    this.#kinds = kinds;
    this.#platform = platform;
    this.#kernel = kernel;
    this.#report = report;
    this.#blobs = new BlobChecks(platform, source, report);
  }

  /**
   * Counts a step whose signature is good, and returns the first reason why part of it is unchecked. Throws if it breaks
   * the chain, since the state is then lost.
   */
  async check(entry: Entry, bytes: Bytes, isOutline: boolean): Promise<string | undefined> {
    const { sequence, publicKey } = entry.receipt;
    this.#replayer ??= new Replayer(this.#kernel, this.#platform, publicKey, this.#blobs.read);
    // Replay needs the state before the step, so it goes first, though its verdict counts only after level 1's.
    const replayed = isOutline ? this.#replayer.passOver(entry) : await this.#replayer.replay(entry, bytes);
    this.#kernel.apply(bytes);
    const { lacked } = this.#blobs;
    const absence = await this.#blobs.check(entry);

    let unchecked: string | undefined;
    const record = (level: Level, result: Verdict, apart?: string): void => {
      if (result.verdict === "unchecked") unchecked ??= result.reason;
      countVerdict(this.#report, level, sequence, result, apart);
    };
    // The failure of a damaged blob is already noted.
    if (absence === "damaged") this.#report.levels.integrity.failed++;
    else record("integrity", absence ? { verdict: "unchecked", reason: absence } : PASSED);
    record("replay", await this.#judgeReplayed(entry, replayed, absence, lacked));
    for (const effect of entry.input.effects) {
      if (!this.#kinds.some((kind) => kind.covers(effect))) continue;
      if (!effect.reused) {
        const { derived, apart } = isOutline ? { derived: DENSE } : await this.#rederive(entry, effect);
        record("rederivation", await this.#judgeDerived(entry, derived, absence), apart);
        this.#remember(effect.answer);
      } else if (!this.#answers.has(effect.answer)) record("rederivation", REUSED);
    }
    return unchecked;
  }

  /** Calling an answer `reused` must not be a way around level 3. */
  #remember(answer: Hash): void {
    if (this.#answers.size === REMEMBERED_ANSWERS) {
      const newer = [...this.#answers].slice(REMEMBERED_ANSWERS / 2);
      this.#answers.clear();
      for (const hash of newer) this.#answers.add(hash);
    }
    this.#answers.add(answer);
  }

  async #rederive(entry: Entry, effect: Effect): Promise<{ derived: RederivationVerdict; apart?: string }> {
    for (const kind of this.#kinds.filter((each) => each.covers(effect))) {
      const rederiver = this.#rederivers.get(kind) ?? (await kind.load(this.#platform, this.#blobs.read));
      this.#rederivers.set(kind, rederiver);
      const derived = await rederiver.check(entry, effect);
      if (derived) return { derived, apart: derived.apart ?? kind.countedApartAs };
    }
    return { derived: { verdict: "unchecked", reason: "unknown_engine" } };
  }

  async #judgeDerived(
    entry: Entry,
    derived: RederivationVerdict,
    absence: MissingReason | undefined,
  ): Promise<Verdict> {
    if (derived.verdict === "failed") {
      const { problem, ...rest } = derived;
      return { ...rest, code: "rederivation_mismatch", message: shortenValue(problem) };
    }
    if (derived.verdict === "unchecked" && derived.release)
      noteRelease(this.#report, derived.release, entry.receipt.sequence);
    if (derived.verdict === "passed" || derived.reason !== "blob_missing") return derived;
    return { verdict: "unchecked", reason: absence ?? (await this.#blobs.explain(entry, true)) };
  }

  async #judgeReplayed(
    entry: Entry,
    replayed: Replayed,
    absence: MissingReason | undefined,
    lacked: MissingBlob,
  ): Promise<Verdict> {
    if (replayed.verdict === "failed") {
      const difference = replayed.replayed ? differenceFrom(entry, replayed.replayed) : undefined;
      return { verdict: "failed", code: "replay_mismatch", message: shortenValue(replayed.problem), difference };
    }
    if (replayed.verdict === "passed" || replayed.reason !== "blob_missing") return replayed;
    // What a replay lacks is code, unless it is one of the step's own blobs.
    const own = blobsNamedBy(entry).includes(lacked.hash) ? absence : undefined;
    return { verdict: "unchecked", reason: own ?? (await this.#blobs.explain(entry, false, lacked)) };
  }
}
