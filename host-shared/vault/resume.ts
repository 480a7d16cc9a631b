import { SYSTEM_SPACE } from "../core/kernel.ts";
import { failure } from "../errors/failure.ts";
import { type ChangeDetail, sameActor } from "../pipeline/approvals.ts";
import type { Pipeline, Request } from "../pipeline/pipeline.ts";
import type { Step } from "../pipeline/step.ts";
import type { History } from "../ports.ts";
import type { Entry } from "../protocol/entry.ts";
import { decodeJson } from "../protocol/json.ts";

/** Takes up the run that asked for an approval. It runs once: after that, this gives the same outcome again. */
export function resume(
  pipeline: Pipeline,
  history: History,
  id: string,
  caller: Pick<Request, "actor" | "signal" | "deadlineMs">,
): Promise<Step> {
  return pipeline.queues.inTurn(`approval ${id}`, async () => {
    const approval = pipeline.approvals.get(id);
    if (!approval || !(caller.actor.role === "operator" || sameActor(approval.actor, caller.actor))) {
      throw failure("approval_closed", { id, status: "unknown" });
    }
    const { status, change, expires, step = 0 } = approval;
    if (status === "used") return pipeline.stepAt(await closingStep(pipeline, history, step));
    if (status === "rejected") throw failure("approval_closed", { id, status });
    if (pipeline.clock() >= expires) throw failure("approval_closed", { id, status: "expired" });
    if (status === "pending")
      throw failure("approval_required", { id, expires, summary: change.summary, origin: change.origin });

    const { intent, effects } = decodeJson<ChangeDetail>(await pipeline.readBlob(change.detail));
    // A run that had already changed something used up its key when it was refused.
    const keyIsFree = effects.every(({ operations }) => operations.length === 0);
    const idempotencyKey = keyIsFree ? intent.idempotencyKey : undefined;
    return pipeline.run({ ...caller, ...intent, idempotencyKey, concealed: true });
  });
}

/** The step that closed an operation, waiting for it if its run is still under way. */
async function closingStep(pipeline: Pipeline, history: History, operation: number): Promise<number> {
  while (pipeline.kernel.read(SYSTEM_SPACE, `operation/${operation}`)) {
    if (pipeline.journal.failure) throw pipeline.journal.failure;
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  await pipeline.journal.flushed();
  for await (const batch of history.entries(operation + 1)) {
    for (const bytes of batch) {
      const { receipt, outcome } = decodeJson<Entry>(bytes);
      if (outcome.writes.some(({ space, key }) => space === SYSTEM_SPACE && key === `operation/${operation}`))
        return receipt.sequence;
    }
  }
  throw failure("not_found", { what: `step that closes operation ${operation}` });
}
