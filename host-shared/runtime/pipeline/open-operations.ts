import type { Entry } from "../../base/values/entry.ts";
import type { Kernel } from "../kernel/kernel.ts";
import type { RecordedChange } from "./approvals.ts";
import { callHash } from "./retry.ts";

/** With these, a second try of the same run may have been turned away while the first was sending. */
const TURNED_AWAY = ["approval_required", "approval_stale", "approval_closed", "aborted", "timeout"];

/** Follows the write-aheads of a history, to find a run that leaves out one of its own. */
export class OpenOperations {
  readonly #kernel: Kernel;
  readonly #open = new Map<number, RecordedChange>();

  constructor(kernel: Kernel) {
    this.#kernel = kernel;
  }

  /** Takes each entry in turn. Returns the problem if one of its effects was written ahead and claims to have sent nothing. */
  follow({ receipt, input, outcome }: Entry): string | undefined {
    if (input.runtime.rules < 2) return undefined;
    if (receipt.intent === "system.dispatched" && "result" in outcome)
      this.#open.set(receipt.sequence, Object(input.payload));
    if (receipt.intent === "system.settle") this.#open.delete(Object(input.payload).operation);
    for (const { operations } of input.effects) for (const operation of operations) this.#open.delete(operation);
    if (input.effects.length === 0) return undefined;
    for (const [operation, change] of this.#open) {
      if (change.run?.seed !== input.seed || change.run.action !== input.action) continue;
      const effect = input.effects[change.effect ?? -1];
      if (!effect || effect.operations.length > 0 || TURNED_AWAY.includes(effect.error ?? "")) continue;
      if (change.call !== callHash(this.#kernel, effect)) continue;
      this.#open.delete(operation);
      return `Effect ${change.effect} leaves out the change that step ${operation} wrote ahead for it.`;
    }
    return undefined;
  }
}
