import { failure } from "../errors/failure.ts";
import { type Checkpoint, isSignedCheckpoint, parseCheckpoint } from "../history/checkpoint.ts";
import type { Platform } from "../ports.ts";
import type { Receipt } from "../protocol/entry.ts";
import { isHash } from "../protocol/json.ts";
import { failedBy } from "./difference.ts";
import { noteFailure, type Report } from "./report.ts";

export type PinOptions = {
  /** The public key that must have signed, as hex. */
  key?: string;
  /** A checkpoint that the log must reach and agree with: as made, or as it was saved. It pins the key too. */
  checkpoint?: Checkpoint | string | Uint8Array;
};

/** What the caller knows from elsewhere, which alone can tell this log from another that is just as well formed. */
export class Pins {
  readonly #key?: string;
  readonly #checkpoint?: Checkpoint;
  #seen?: string;

  /** Throws if the options are not a key and a checkpoint. */
  constructor({ key, checkpoint }: PinOptions) {
    this.#key = key === undefined ? undefined : String(key).trim().toLowerCase();
    if (this.#key !== undefined && !isHash(this.#key)) {
      throw failure("invalid_input", { path: "key", problem: "must be a public key of 64 hex digits" });
    }
    if (checkpoint === undefined) return;
    const isSaved = typeof checkpoint === "string" || checkpoint instanceof Uint8Array;
    this.#checkpoint = parseCheckpoint(isSaved ? checkpoint : String(checkpoint?.note));
  }

  /** The step whose receipt `see` must be shown. */
  get sequence(): number | undefined {
    return this.#checkpoint?.sequence;
  }

  see({ sequence, receiptHash }: Receipt): void {
    if (sequence === this.sequence) this.#seen = receiptHash;
  }

  /** Call once the steps have been followed as far as they go. */
  async settle(platform: Platform, report: Report): Promise<void> {
    const fail = (error: Error, step?: number): void => {
      const { code, message } = failedBy(error);
      noteFailure(report, { level: "pins", step, code, message });
    };
    const checkpoint = this.#checkpoint;
    if (report.steps === 0) return;
    if (checkpoint && !(await isSignedCheckpoint(platform, checkpoint))) return fail(failure("checkpoint_forged"));

    const keys = [this.#key, checkpoint?.publicKey].filter((key) => key !== undefined);
    const expected = keys.find((key) => key !== report.publicKey);
    if (expected) return fail(failure("key_mismatch", { expected, found: report.publicKey }));
    report.pinned.key = keys.length > 0;
    if (!checkpoint) return;

    const { sequence, receiptHash } = checkpoint;
    const last = report.from + report.steps - 1;
    if (sequence > last) return fail(failure("log_cut", { sequence, last }), last + 1);
    if (this.#seen === undefined) return fail(failure("checkpoint_too_old", { sequence, from: report.from }));
    if (this.#seen !== receiptHash) return fail(failure("checkpoint_mismatch", { sequence }), sequence);
    report.pinned = { key: true, length: sequence === last, through: sequence };
  }
}
