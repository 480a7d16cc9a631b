import { CounterfoilError } from "../../base/errors/error.ts";
import { errorOf, failure } from "../../base/errors/failure.ts";
import type { Actor } from "../../base/values/entry.ts";
import type { JsonObject } from "../../base/values/json.ts";
import type { RecordedChange } from "../../base/values/records.ts";
import type { Admitted } from "../kernel/kernel.ts";
import { SANDBOX_VERSION } from "../sandbox/index.ts";
import type { Journal } from "./journal.ts";
import type { Pipeline } from "./pipeline.ts";

/**
 * Takes the `system.dispatched` step for a change, and resolves to its operation once that is durable. If nothing covers
 * the change, it asks the operator, adding `history` to the question, and rejects with `approval_required`.
 */
export async function recordDispatch(
  pipeline: Pick<Pipeline, "kernel" | "journal" | "clockSteps" | "run">,
  change: RecordedChange,
  actor: Actor,
  history: () => Partial<RecordedChange>,
): Promise<number> {
  const { kernel, journal, clockSteps } = pipeline;
  const intent = clockSteps.stamp({ action: "system.dispatched", payload: change, actor, internal: true });
  const { run, refusal } = kernel.admit(intent) as Admitted;
  if (!refusal) {
    const { entry, durable } = journal.commit(run, { sandbox: SANDBOX_VERSION });
    await durable;
    return entry.receipt.sequence;
  }
  kernel.discard(run);
  if (refusal.code === "permission_required") throw errorOf(refusal);
  const asked = await pipeline.run({
    action: "system.ask",
    payload: { ...change, ...history() },
    actor,
    internal: true,
  });
  const { id, expires } = asked.result as JsonObject;
  throw failure("approval_required", { id, expires, summary: change.summary, origin: change.origin });
}

/** A change whose `system.dispatched` step is durable. */
export type Sent = { operation: number; summary: string };

/** The error for a run that ended without an entry: `outcome_unknown` if it had sent anything. */
export function unrecorded(error: unknown, sent: Sent[], journal: Journal): unknown {
  const last = sent.at(-1);
  if (!last || !journal.failure) return error;
  const earlier = sent.slice(0, -1).map(({ summary, operation }) => `So may ${summary} (step ${operation}).`);
  const { message, data } = failure("outcome_unknown", last);
  const said = [message, ...earlier, journal.failure.message].join(" ");
  return new CounterfoilError("outcome_unknown", said, { data, cause: journal.failure });
}
