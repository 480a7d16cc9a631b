import { failure } from "../../base/errors/failure.ts";
import type { Approval } from "../../base/values/records.ts";
import type { Admission, StampedIntent } from "../kernel/kernel.ts";
import { isOpen } from "./approvals.ts";
import type { Pipeline } from "./pipeline.ts";

/**
 * Has the kernel admit an intent. If the same intent had stopped for an approval, this returns that approval and starts
 * no run, since a retry must run with the earlier time and seed. `resumes` is an approval that the caller named.
 */
export function admit(
  { kernel, approvals }: Pick<Pipeline, "kernel" | "approvals">,
  intent: StampedIntent,
  resumes?: string,
): Admission | { retryOf: Approval } {
  const admitted = kernel.admit(intent);
  if ("repeat" in admitted || admitted.route === "system") return admitted;
  const approval = resumes ? approvals.get(resumes) : approvals.retriedBy(intent, admitted);
  if (!approval) return admitted;
  kernel.discard(admitted.run);
  if (!resumes || isOpen(approval, intent.time)) return { retryOf: approval };
  const status = approval.status === "approved" ? "expired" : approval.status;
  throw failure("approval_closed", { id: resumes, status });
}
