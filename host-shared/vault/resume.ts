import { CounterfoilError } from "../base/errors/error.ts";
import { failure } from "../base/errors/failure.ts";
import type { History } from "../base/ports.ts";
import type { Entry } from "../base/values/entry.ts";
import { decodeJson } from "../base/values/json.ts";
import { operationsClosedBy } from "../runtime/kernel/state.ts";
import { type Approval, type ChangeDetail, sameActor } from "../runtime/pipeline/approvals.ts";
import type { IntentRequest } from "../runtime/pipeline/intent-request.ts";
import type { Pipeline } from "../runtime/pipeline/pipeline.ts";
import { staleError } from "../runtime/pipeline/retry.ts";
import type { Step } from "../runtime/pipeline/step.ts";
import { isRestoreWithdrawal } from "./restore.ts";

type Caller = Pick<IntentRequest, "actor" | "signal" | "deadlineMs">;

/** Takes up the run that asked for an approval. It runs once: after that, this gives the same outcome again. */
export function resume(pipeline: Pipeline, history: History, id: string, caller: Caller): Promise<Step> {
  return pipeline.queues.inTurn(`approval ${id}`, () => takeUp(pipeline, history, id, caller));
}

async function takeUp(pipeline: Pipeline, history: History, id: string, caller: Caller): Promise<Step> {
  const approval = pipeline.approvals.get(id);
  if (!approval || !(caller.actor.role === "operator" || sameActor(approval.actor, caller.actor))) {
    throw failure("approval_closed", { id, status: "unknown" });
  }
  const { status, change, expires, step = 0 } = approval;
  if (status === "used") return pipeline.stepAt(await closingStep(pipeline, history, step));
  if (status === "stale") throw await staleOutcome(pipeline, approval);
  if (status === "rejected") {
    const restored = isRestoreWithdrawal((await pipeline.stepAt(step)).entry);
    throw failure("approval_closed", { id, status, ...(restored && { restored }) });
  }
  if (pipeline.clock() >= expires) throw failure("approval_closed", { id, status: "expired" });
  if (status === "pending")
    throw failure("approval_required", { id, expires, summary: change.summary, origin: change.origin });

  const { intent } = decodeJson<ChangeDetail>(await pipeline.readBlob(change.detail));
  const idempotencyKey = pipeline.approvals.keyFor(approval);
  return pipeline.run({ ...caller, ...intent, idempotencyKey, concealed: true, resumes: id }).catch((error) => {
    // While this waited for its turn, a plain retry may have taken up the approval.
    const isTaken = error?.code === "approval_closed" && pipeline.approvals.get(id)?.status !== "approved";
    if (!isTaken) throw error;
    return takeUp(pipeline, history, id, caller);
  });
}

/** The error of the step that found an approval stale. One that was replaced while it was pending has no such step. */
async function staleOutcome(pipeline: Pipeline, approval: Approval): Promise<CounterfoilError> {
  const ended = await pipeline.stepAt(approval.step ?? 0).catch((error: unknown) => error);
  return ended instanceof CounterfoilError && ended.code === "approval_stale" ? ended : staleError(approval);
}

/** The step that closed an operation, waiting for it if its run is still under way. */
async function closingStep(pipeline: Pipeline, history: History, operation: number): Promise<number> {
  while (pipeline.kernel.state.openOperation(operation)) {
    if (pipeline.journal.failure) throw pipeline.journal.failure;
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  await pipeline.journal.flushed();
  for await (const batch of history.entries(operation + 1)) {
    for (const bytes of batch) {
      const entry = decodeJson<Entry>(bytes);
      if (operationsClosedBy(entry).includes(operation)) return entry.receipt.sequence;
    }
  }
  throw failure("not_found", { what: `step that closes operation ${operation}` });
}
