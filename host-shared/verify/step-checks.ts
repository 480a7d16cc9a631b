import type { Kernel } from "../core/kernel.ts";
import type { HistorySource } from "../history/history-file.ts";
import { type Replayed, Replayer } from "../pipeline/replay.ts";
import type { Platform } from "../ports.ts";
import type { Effect, Entry } from "../protocol/entry.ts";
import type { Bytes } from "../protocol/json.ts";
import type { Rederiver } from "../web/rederive.ts";
import { type Absence, BlobChecks } from "./blob-checks.ts";
import { differenceFrom, shorten } from "./difference.ts";
import { count, type Report, type Verdict } from "./report.ts";

const PASSED: Verdict = { verdict: "passed" };
const DENSE: Verdict = { verdict: "unchecked", reason: "dense" };

/** Takes steps, in order, through all three levels. */
export class StepChecks {
  readonly #platform: Platform;
  readonly #kernel: Kernel;
  readonly #report: Report;
  readonly #blobs: BlobChecks;
  #replayer?: Replayer;
  #rederiver?: Rederiver;

  constructor(platform: Platform, kernel: Kernel, source: HistorySource, report: Report) {
    this.#platform = platform;
    this.#kernel = kernel;
    this.#report = report;
    this.#blobs = new BlobChecks(platform, source, report);
  }

  /** Counts a step whose signature is good. Throws if it fails level 1, since nothing after that can be trusted. */
  async check(entry: Entry, bytes: Bytes, isOutline: boolean): Promise<void> {
    const { sequence, publicKey } = entry.receipt;
    this.#replayer ??= new Replayer(this.#kernel, this.#platform, publicKey, this.#blobs.read);
    // Replay needs the state before the step, so it goes first, though its verdict counts only after level 1's.
    const replayed = isOutline ? this.#replayer.passOver(entry) : await this.#replayer.replay(entry, bytes);
    this.#kernel.apply(bytes);
    const absence = await this.#blobs.check(entry);

    count(this.#report, "integrity", sequence, absence ? { verdict: "unchecked", reason: absence } : PASSED);
    count(this.#report, "replay", sequence, await this.#judge(entry, replayed, absence));
    for (const effect of entry.input.effects) {
      if (!effect.action.startsWith("web.") || effect.reused) continue;
      const derived = isOutline ? DENSE : await this.#rederive(entry, effect, absence);
      count(this.#report, "rederivation", sequence, derived);
    }
  }

  async #rederive(entry: Entry, effect: Effect, absence: Absence | undefined): Promise<Verdict> {
    // The web engine is large, and many logs have no use for it.
    this.#rederiver ??= (await import("../web/rederive.ts")).createRederiver(this.#platform, this.#blobs.read);
    const derived = await this.#rederiver.check(entry, effect);
    if (derived.verdict === "failed") {
      const { problem, ...rest } = derived;
      return { ...rest, code: "rederivation_mismatch", message: shorten(problem) };
    }
    if (derived.verdict === "passed" || derived.reason !== "blob_missing") return derived;
    return { verdict: "unchecked", reason: absence ?? (await this.#blobs.explain(entry, true)) };
  }

  async #judge(entry: Entry, replayed: Replayed, absence: Absence | undefined): Promise<Verdict> {
    if (replayed.verdict === "failed") {
      const difference = replayed.replayed ? differenceFrom(entry, replayed.replayed) : undefined;
      return { verdict: "failed", code: "replay_mismatch", message: shorten(replayed.problem), difference };
    }
    if (replayed.verdict === "passed" || replayed.reason !== "blob_missing") return replayed;
    // With all of its own blobs there, what a replay lacks is code.
    return { verdict: "unchecked", reason: absence ?? (await this.#blobs.explain(entry, false)) };
  }
}
