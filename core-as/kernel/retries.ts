// What the end of a run means for the approval that it took up, and for a repeat with its idempotency key.

import { Checked } from "./canonical";
import { hasSent, stoppedBy } from "./effects";
import { fault } from "./fault";
import { idempotencyName } from "./intent";
import { ABSENT, Json, object } from "./json";
import { isAmong } from "./names";
import { makeStale, retriedApproval } from "./rules/approvals";
import { Route, Run } from "./run";

/** Refusals that the operator can lift. Under rules 1, these alone leave an idempotency key unused. */
export const LIFTABLE = ["permission_required", "approval_required", "destination_denied"];

/** The same request meets these again, whatever changes around it. */
const LASTING = ["invalid_input", "invalid_json", "invalid_manifest", "invalid_form", "limit_exceeded"];

/** Returns `approval_stale` if the run asked for something other than its approval covers, or never came to ask. */
export function staleness(run: Run, end: Checked, effects: Array<Json>): Json {
  const approval = retriedApproval(run);
  if (!approval.exists) return ABSENT;
  const stop = stoppedBy(effects);
  // A grant that is missing can be given again, and the run may then get as far as its request.
  const isRefused = end.fault.get("code").says("permission_required");
  const passedBy = approval.get("status").says("approved") && !stop.exists && !isRefused && !hasSent(effects);
  if (!passedBy && !stop.says("approval_stale")) return ABSENT;
  const data = object().copy("id", approval).copy("made", run.intent.get("retries"));
  return fault("approval_stale", data.copy("summary", approval.get("change")));
}

/** Closes what the run has finished with, and leaves the rest for a retry. `sequence` is the step's. */
export function recordEnd(run: Run, end: Checked, effects: Array<Json>, isStale: bool, sequence: i64): void {
  const sent = hasSent(effects);
  const waits = stoppedBy(effects).says("approval_required");
  const madeEarlier = run.intent.get("retries").get("made").items().length > 0;
  const isKeyed = run.intent.get("idempotencyKey").exists;
  const isFinished = end.ok || (sent && !waits) || (isStale && madeEarlier && isKeyed);

  const approval = retriedApproval(run);
  if (approval.exists && (isFinished || isStale)) makeStale(run, approval, sequence);
  if (isFinished && madeEarlier) run.view.setRecord("unfinished", approval.get("id"), ABSENT);

  if (isFinished) useIdempotencyKey(run, sequence);
  else if (sent || madeEarlier) useIdempotencyKey(run, sequence, true);
  else if (!isStale && !couldPassLater(run, end, effects)) useIdempotencyKey(run, sequence);
}

/** An open key refuses any other request, and lets the same one run again to take over what this run did. */
export function useIdempotencyKey(run: Run, sequence: i64, isOpen: bool = false): void {
  const key = run.intent.get("idempotencyKey");
  if (!key.exists) return;
  const record = object()
    .set("digest", run.digest)
    .set("open", isOpen ? Json.boolean(true) : ABSENT)
    .set("sequence", Json.integer(sequence));
  run.view.setRecord("idempotency", idempotencyName(run.actor, key), record.build());
}

/** A dApp's own error is its answer, unless an effect had failed it first. */
function couldPassLater(run: Run, end: Checked, effects: Array<Json>): bool {
  const code = end.fault.get("code");
  if (run.route !== Route.DApp) return !isAmong(code.content(), LASTING);
  if (isAmong(code.content(), LIFTABLE) || code.says("aborted")) return true;
  return effects.some(
    (effect: Json): bool => effect.get("error").exists && !isAmong(effect.get("error").content(), LASTING),
  );
}
