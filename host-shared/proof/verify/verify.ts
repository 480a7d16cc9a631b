import { CounterfoilError } from "../../base/errors/error.ts";
import { failure } from "../../base/errors/failure.ts";
import { checkOptions } from "../../base/errors/options.ts";
import { FRAME_HEADER } from "../../base/frames.ts";
import { parseEntry } from "../../base/log-entries.ts";
import type { Awaitable, Platform } from "../../base/ports.ts";
import { hasGoodSignature } from "../../base/signature.ts";
import { skim } from "../../base/skim.ts";
import type { Receipt } from "../../base/values/entry.ts";
import type { Bytes } from "../../base/values/json.ts";
import { Kernel } from "../../runtime/kernel/kernel.ts";
import { ExportReader } from "../history/export-reader.ts";
import type { HistorySource } from "../history/history-file.ts";
import { AfterBreak } from "./after-break.ts";
import { failedBy } from "./difference.ts";
import { finishExport, startRange } from "./export-checks.ts";
import { uncheckedParts } from "./format-report.ts";
import { openChangesNotice } from "./open-changes.ts";
import { cutWarning } from "./pin-wording.ts";
import { type PinOptions, Pins } from "./pins.ts";
import type { Rederivation } from "./rederivation.ts";
import { allCounts, countVerdict, emptyReport, isExcerpt, noteFailure, type Report } from "./report.ts";
import { type SignedStep, signedAhead } from "./signed-ahead.ts";
import { StepChecks } from "./step-checks.ts";

const LONGEST_TURN_MS = 200;
const STEPS_PER_PROGRESS = 256;
const TORN_TAIL = "A writer is in the middle of it, or was stopped there, or the log was cut.";

export type Progress = { steps: number /** From 0 to 1. */; fraction: number };

export type VerifyOptions = PinOptions & {
  /** Checks only hashes, links and the newest signature, which vouches for all before it. */
  quick?: boolean;
  /** Anything that is left unchecked makes the report not `ok`. */
  strict?: boolean;
  signal?: AbortSignal;
  /** Called for each step that is left unchecked at some level, with the first reason. A quick check never calls it. */
  onUnchecked?(step: number, reason: string): void;
  /** Called every few hundred steps. */
  onProgress?(progress: Progress): void;
};

/**
 * Verifies whatever `open` gives. Whatever is wrong with that is in the report: this rejects only for a bad option or
 * when it is cancelled.
 */
export async function verifyHistory(
  platform: Platform,
  rederivations: Rederivation[],
  open: () => Awaitable<HistorySource>,
  options: VerifyOptions = {},
): Promise<Report> {
  checkOptions(options, ["key", "checkpoint", "quick", "strict", "signal", "onUnchecked", "onProgress"]);
  const pins = new Pins(options);
  const report = emptyReport(options.quick === true);
  const kernel = await Kernel.create(platform);
  try {
    await new Verification(platform, kernel, await open(), pins, report, options).run(rederivations);
  } catch (error) {
    if (options.signal?.aborted) throw failure("cancelled");
    countVerdict(report, "integrity", undefined, failedBy(error));
  }
  await pins.settle(platform, report);
  report.notices.push(...cutWarning(report));
  if (options.strict && !report.failure) refuseUnchecked(report);
  return { ...report, ok: !report.failure };
}

function refuseUnchecked(report: Report): void {
  const parts = uncheckedParts(report);
  if (report.tornStep !== undefined) parts.push(`step ${report.tornStep} (partly written)`);
  if (parts.length === 0) return;
  const { code, message } = failure("unchecked", { parts });
  noteFailure(report, { level: "strict", code, message });
}

/** A prune step comes after what it covers, so it is only a claim unless the check gets to the end. */
function doubtPrunes(report: Report): void {
  for (const { counts } of allCounts(report)) {
    const { pruned, ...rest } = counts.unchecked;
    if (pruned) counts.unchecked = { ...rest, prune_claimed: pruned + (rest.prune_claimed ?? 0) };
  }
}

class Verification {
  readonly #platform: Platform;
  readonly #kernel: Kernel;
  readonly #source: HistorySource;
  readonly #pins: Pins;
  readonly #report: Report;
  readonly #options: VerifyOptions;
  #afterBreak?: AfterBreak;
  #bytesDone = 0;
  #nextPause = performance.now() + LONGEST_TURN_MS;

  constructor(
    platform: Platform,
    kernel: Kernel,
    source: HistorySource,
    pins: Pins,
    report: Report,
    options: VerifyOptions,
  ) {
    this.#platform = platform;
    this.#kernel = kernel;
    this.#source = source;
    this.#pins = pins;
    this.#report = report;
    this.#options = options;
  }

  /** Counts bad steps, and throws for a fault that is no one step's. */
  async run(rederivations: Rederivation[]): Promise<void> {
    const report = this.#report;
    let isWhole = false;
    try {
      await this.#start();
      await this.#followSteps(rederivations);
      if (report.stoppedAt !== undefined) return;
      if (report.steps === 0) throw failure("log_empty");
      if (this.#source instanceof ExportReader) {
        await finishExport(this.#platform, this.#kernel, this.#source, report, this.#pins);
      }
      isWhole = true;
      // A quick check builds no state, and an excerpt holds only the part that its steps touch.
      if (!report.quick && !isExcerpt(report)) report.notices.push(...openChangesNotice(this.#kernel.state));
    } finally {
      if (!isWhole) doubtPrunes(report);
      if (report.steps === 0) report.stoppedAt = report.from;
      report.publicKey ??= await this.#firstSigner();
    }
  }

  async #start(): Promise<void> {
    const source = this.#source;
    if (source instanceof ExportReader) {
      const { kind, from } = source.contents;
      Object.assign(this.#report, { source: kind === "vault" ? "export" : kind, from });
      await startRange(this.#platform, this.#kernel, source, this.#pins);
    } else {
      this.#report.source = source.kind === "log" ? "log" : "vault";
    }
  }

  async #followSteps(rederivations: Rederivation[]): Promise<void> {
    const report = this.#report;
    try {
      await (report.quick ? this.#linkSteps() : this.#checkSteps(rederivations));
    } catch (error) {
      if (this.#options.signal?.aborted) throw error;
      const step = this.#afterBreak?.next ?? this.#next;
      if (!this.#isTornTail(error)) return this.#break(step, error);
      report.tornStep = step;
      report.notices.push(`Step ${step} is only partly written, and was left out. ${TORN_TAIL}`);
    }
  }

  #break(step: number, error: unknown): void {
    this.#report.stoppedAt ??= step;
    countVerdict(this.#report, "integrity", step, failedBy(error));
  }

  /** Where no step passed, the key of the first good signature is still compared with the caller's. */
  async #firstSigner(): Promise<string | undefined> {
    try {
      for await (const { entry, signed } of signedAhead(this.#platform, this.#source.entries())) {
        if (signed || this.#options.signal?.aborted) return entry?.receipt.publicKey;
      }
    } catch {
      // The report already tells of the damage.
    }
    return undefined;
  }

  get #next(): number {
    return this.#report.from + this.#report.steps;
  }

  async #checkSteps(rederivations: Rederivation[]): Promise<void> {
    const checks = new StepChecks(this.#platform, this.#kernel, this.#source, this.#report, rederivations);
    for await (const step of signedAhead(this.#platform, this.#source.entries())) {
      if (this.#afterBreak) this.#afterBreak.check(step);
      else await this.#checkStep(checks, step);
      this.#bytesDone += FRAME_HEADER + step.bytes.length;
      if (performance.now() > this.#nextPause) await this.#pause();
      else if (this.#report.steps % STEPS_PER_PROGRESS === 0) this.#tellProgress();
    }
    this.#tellProgress();
  }

  async #checkStep(checks: StepChecks, step: SignedStep): Promise<void> {
    const { bytes, entry, isOutline = false, signed } = step;
    try {
      if (!entry || !signed) this.#reject(bytes);
      const unchecked = await checks.check(entry, bytes, isOutline);
      if (unchecked) this.#options.onUnchecked?.(this.#next, unchecked);
      this.#pass(entry.receipt);
    } catch (error) {
      // After a trap or a failed read, more checks would only accuse steps that may be sound.
      if (!(error instanceof CounterfoilError) || error.code === "vault_unavailable") throw error;
      this.#break(this.#next, error);
      this.#afterBreak = new AfterBreak(this.#kernel, this.#report, step);
    }
  }

  /** Throws the most telling reason why an entry is malformed or unsigned. */
  #reject(bytes: Bytes): never {
    this.#kernel.link(bytes);
    parseEntry(skim(bytes));
    throw failure("signature_invalid");
  }

  /** The links count for nothing until the signature at their end is checked, even where they end at a bad step. */
  async #linkSteps(): Promise<void> {
    const report = this.#report;
    let newest: Bytes | undefined;
    try {
      for await (const batch of this.#source.entries()) {
        for (const bytes of batch) {
          this.#kernel.link(bytes);
          if (this.#pins.wants(this.#next)) this.#pins.see(parseEntry(skim(bytes)).receipt);
          newest = bytes;
          report.steps++;
          this.#bytesDone += FRAME_HEADER + bytes.length;
        }
        this.#tellProgress();
      }
    } finally {
      if (newest) await this.#vouch(newest);
    }
  }

  async #vouch(newest: Bytes): Promise<void> {
    const { levels } = this.#report;
    const linked = this.#report.steps--;
    // Until the signature holds, the newest step is the one at fault and those before it are unchecked.
    if (linked > 1) levels.integrity.unchecked = { unsigned: linked - 1 };
    const { receipt } = parseEntry(skim(newest));
    if (!(await hasGoodSignature(this.#platform, receipt))) throw failure("signature_invalid");
    this.#pass(receipt);
    levels.integrity = { passed: linked, failed: 0, unchecked: {} };
    levels.replay.unchecked = { quick: linked };
  }

  #pass(receipt: Receipt): void {
    this.#report.steps++;
    this.#report.publicKey = receipt.publicKey;
    this.#report.receiptHash = receipt.receiptHash;
    this.#pins.see(receipt);
  }

  /** Slow steps must not keep the thread from its other work, or from hearing a cancellation. */
  async #pause(): Promise<void> {
    await new Promise((resolve) => setTimeout(resolve));
    this.#nextPause = performance.now() + LONGEST_TURN_MS;
    this.#tellProgress();
  }

  #tellProgress(): void {
    if (this.#options.signal?.aborted) throw failure("cancelled");
    const source = this.#source;
    const { steps } = this.#report;
    const { size, length } =
      source instanceof ExportReader ? { size: source.contents.sizes.entries, length: 0 } : source;
    this.#options.onProgress?.({ steps, fraction: Math.min(1, size ? this.#bytesDone / size : steps / (length ?? 1)) });
  }

  /** Only a vault can be caught in the middle of a write. A file that was handed over must be whole. */
  #isTornTail(error: unknown): boolean {
    const isLive = !(this.#source instanceof ExportReader) && this.#source.kind === "vault";
    return isLive && error instanceof CounterfoilError && error.data.torn === true && error.data.incomplete === true;
  }
}
