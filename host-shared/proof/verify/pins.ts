import { failure } from "../../base/errors/failure.ts";
import type { Platform } from "../../base/ports.ts";
import type { Receipt } from "../../base/values/entry.ts";
import { type Hash, isHash } from "../../base/values/json.ts";
import { type Checkpoint, type GivenCheckpoints, isSignedCheckpoint, readCheckpoints } from "../history/checkpoint.ts";
import { failedBy } from "./difference.ts";
import { type CheckpointFinding, isExcerpt, noteFailure, type Report } from "./report.ts";

export type PinOptions = {
  /** The public key that must have signed, as hex. */
  key?: string;
  /** One checkpoint or a list, each of which the log must reach and agree with. A checkpoint pins the key too. */
  checkpoint?: GivenCheckpoints;
};

/** What the caller knows from elsewhere, which alone can tell this log from another that is just as well formed. */
export class Pins {
  readonly #key?: string;
  readonly #checkpoints: Checkpoint[];
  /** For each step that a checkpoint names, the hashes that the file gives it. */
  readonly #seen = new Map<number, Hash[]>();

  /** Throws if the options are not a key and checkpoints. */
  constructor({ key, checkpoint = [] }: PinOptions) {
    this.#key = key === undefined ? undefined : String(key).trim().toLowerCase();
    if (this.#key !== undefined && !isHash(this.#key)) {
      throw failure("invalid_input", { path: "key", problem: "must be a public key of 64 hex digits" });
    }
    this.#checkpoints = readCheckpoints(checkpoint);
    for (const { sequence } of this.#checkpoints) this.#seen.set(sequence, []);
  }

  /** Returns true if `see` must be shown that step's receipt. */
  wants(sequence: number): boolean {
    return this.#seen.has(sequence);
  }

  see({ sequence, receiptHash }: Pick<Receipt, "sequence" | "receiptHash">): void {
    this.#seen.get(sequence)?.push(receiptHash);
  }

  /** Judges every pin, whatever else has failed. Call once the steps have been followed as far as they go. */
  async settle(platform: Platform, report: Report): Promise<void> {
    const { publicKey, pinned } = report;
    if (publicKey === undefined) return;
    const genuine = new Set<Checkpoint>();
    for (const checkpoint of this.#checkpoints) {
      if (await isSignedCheckpoint(platform, checkpoint)) genuine.add(checkpoint);
      else fail(report, failure("checkpoint_forged", checkpoint));
    }

    const keys = new Set([this.#key ?? [], [...genuine].map((checkpoint) => checkpoint.publicKey)].flat());
    const others = [...keys].filter((key) => key !== publicKey);
    for (const expected of others) fail(report, failure("key_mismatch", { expected, found: publicKey }));
    pinned.key = keys.size > 0 && others.length === 0;

    report.checkpoints = this.#checkpoints.map((checkpoint) => {
      const isOwn = genuine.has(checkpoint) && checkpoint.publicKey === publicKey;
      return { step: checkpoint.sequence, finding: isOwn ? this.#judge(checkpoint, report) : "failed" };
    });
    const through = report.checkpoints.findLast(({ finding }) => finding === "holds")?.step;
    if (through === undefined || report.failures.some(({ level }) => level === "pins")) return;
    const isLast = through === report.from + report.steps - 1;
    Object.assign(pinned, { through, length: isLast && !isExcerpt(report) && report.stoppedAt === undefined });
  }

  #judge({ sequence, receiptHash }: Checkpoint, report: Report): CheckpointFinding {
    const { from, steps, stoppedAt } = report;
    const last = from + steps - 1;
    // Receipts from the break on are only what the file says. So is the one before a range, until a step follows from it.
    if (
      stoppedAt !== undefined &&
      (sequence >= stoppedAt || steps === 0 || report.levels.integrity.unchecked.unsigned)
    ) {
      return "not_reached";
    }
    const seen = this.#seen.get(sequence) ?? [];
    if (seen.some((hash) => hash !== receiptHash)) {
      const step = sequence >= from && sequence <= last ? sequence : undefined;
      return fail(report, failure("checkpoint_mismatch", { sequence }), step);
    }
    if (sequence < from) return seen.length > 0 ? "leads_in" : "before";
    if (sequence <= last) return "holds";
    return isExcerpt(report) ? "after" : fail(report, failure("log_cut", { sequence, last }), last + 1);
  }
}

function fail(report: Report, error: Error, step?: number): "failed" {
  const { code, message } = failedBy(error);
  noteFailure(report, { level: "pins", step, code, message });
  return "failed";
}
