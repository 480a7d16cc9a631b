import { count } from "../../base/values/wording.ts";
import type { KernelState } from "../../runtime/kernel/state.ts";

const STEPS_LISTED = 20;

/** The notice, if one is due, of changes that a history wrote ahead and never closed. It needs the whole final state. */
export function openChangesNotice(state: KernelState): string[] {
  const steps = state.openOperations().map(({ operation }) => operation);
  if (steps.length === 0) return [];
  steps.sort((a, b) => a - b);
  const listed = steps.slice(0, STEPS_LISTED).join(", ") + (steps.length > STEPS_LISTED ? " and more" : "");
  const [which, they] =
    steps.length === 1
      ? [`was written ahead (step ${listed})`, "It"]
      : [`were written ahead (steps ${listed})`, "Each"];
  return [
    `The history ends without the outcome of ${count(steps.length, "change")} that ${which}. ${they} may have been sent: its run was still under way, or was stopped. Check before you repeat it.`,
  ];
}
