import { failure } from "../../base/errors/failure.ts";
import { parseEntry } from "../../base/log-entries.ts";
import { skim } from "../../base/skim.ts";
import type { Entry } from "../../base/values/entry.ts";
import type { Kernel } from "../../runtime/kernel/kernel.ts";
import { failedBy } from "./difference.ts";
import { countVerdict, type Report } from "./report.ts";
import type { SignedStep } from "./signed-ahead.ts";

/** Throws unless an entry's own three hashes are true, which takes no state. */
export function checkOwnHashes(kernel: Kernel, { input, outcome, receipt }: Entry): void {
  const { receiptHash: _, signature: __, ...signed } = receipt;
  for (const [field, value] of [
    ["inputHash", input],
    ["resultHash", outcome],
    ["receiptHash", signed],
  ] as const) {
    expectField(field, receipt[field], kernel.digest(value));
  }
}

function expectField(field: string, found: string | null, expected: string): void {
  if (found !== expected) throw failure("entry_mismatch", { field, found, expected });
}

/**
 * Looks for more false steps after one that failed level 1. The state is lost there, so each later step is checked only
 * against its own hashes, the key and its neighbour. That can show it false, and never true.
 */
export class AfterBreak {
  readonly #kernel: Kernel;
  readonly #report: Report;
  /** The sequence that the next entry stands at, whatever it claims. */
  next: number;
  /** Two steps that were swapped are one fault, so a link to either of the last two will do. */
  #recent: (string | undefined)[];
  #followsFault = true;

  constructor(kernel: Kernel, report: Report, broken: SignedStep) {
    this.#kernel = kernel;
    this.#report = report;
    this.next = report.from + report.steps + 1;
    this.#recent = [broken.entry?.receipt.receiptHash];
  }

  check(step: SignedStep): void {
    const sequence = this.next++;
    try {
      this.#inspect(step);
      this.#followsFault = false;
      countVerdict(this.#report, "integrity", sequence, { verdict: "unchecked", reason: "after_break" });
    } catch (error) {
      this.#followsFault = true;
      countVerdict(this.#report, "integrity", sequence, failedBy(error));
    }
    this.#recent = [step.entry?.receipt.receiptHash, this.#recent[0]];
  }

  #inspect({ bytes, entry = parseEntry(skim(bytes)), isOutline, signed }: SignedStep): void {
    const { publicKey, previousReceiptHash } = entry.receipt;
    if (!isOutline) checkOwnHashes(this.#kernel, entry);
    if (!signed) throw failure("signature_invalid");
    expectField("publicKey", publicKey, this.#report.publicKey ?? publicKey);
    if (this.#followsFault || previousReceiptHash === this.#recent[1]) return;
    expectField("previousReceiptHash", previousReceiptHash, this.#recent[0] ?? "");
  }
}
