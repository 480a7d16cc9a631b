// An operation is open from the moment that a change may have left until its run's entry, or a settlement, closes it.

import { Checked } from "../canonical";
import { isHex } from "../chain";
import { fault, invalidInput } from "../fault";
import { idempotencyName } from "../intent";
import { ABSENT, Json, object } from "../json";
import { isAmong } from "../names";
import { permitsFor } from "../policy";
import { Run } from "../run";
import { useApproval } from "./approvals";
import { steadyTime } from "./clock";
import { decisionFor, denied } from "./permits";

/** Writes a change ahead, under an approval of its digest or else a standing grant. */
export function dispatched(run: Run): Checked {
  const change = run.payload;
  const call = run.rules < 2 ? ABSENT : change.get("permit");
  const decision = call.exists ? decisionFor(run.view, run.actor, call, steadyTime(run)) : ABSENT;
  if (decision.says("deny")) return Checked.failed(denied(call));
  const approval = useApproval(run, "approved");
  if (!approval.exists) {
    if (decision.says("ask") || !hasStandingGrant(run, change)) return Checked.failed(fault("approval_required"));
    // A question that a standing grant has since answered must not be approved into a second send.
    useApproval(run, "pending");
  }

  const operation = Json.integer(run.sequence);
  run.view.setRecord("operation", operation, object().set("actor", run.actor).set("change", change).build());
  return new Checked(object().set("approval", approval).set("operation", operation).build());
}

function hasStandingGrant(run: Run, change: Json): bool {
  if (change.get("needsApproval").isTrue) return false;
  return !change.get("origin").exists || permitsFor(run.view, run.actor, change, steadyTime(run)).submit;
}

/** Closes `{operation, status}` after a crash. A repeat of its run then gets this step, and sends nothing. */
export function settle(run: Run): Checked {
  const id = Json.integer(run.payload.get("operation").asInteger(-1));
  const operation = run.view.record("operation", id);
  const status = run.payload.get("status");
  if (!operation.exists) return Checked.failed(invalidInput("operation", "must be open"));
  if (!isAmong(status.content(), ["completed", "failed", "unknown"])) {
    return Checked.failed(invalidInput("status", "must be completed, failed or unknown"));
  }
  run.view.setRecord("operation", id, ABSENT);

  const change = operation.get("change");
  answerRepeats(run, operation.get("actor"), change.get("run"));
  return new Checked(object().set("operation", id).set("status", status).copy("summary", change).build());
}

/** Stands for `{actor, run, operation, summary}`, a change that the log has lost. A repeat of its run gets this step. */
export function reserve(run: Run): Checked {
  const lost = run.payload.get("run");
  if (!run.payload.get("actor").isObject || !lost.get("idempotencyKey").isString || !isHex(lost.get("digest"), 64)) {
    return Checked.failed(invalidInput("The payload", "must have an actor, and a run with its digest and key"));
  }
  answerRepeats(run, run.payload.get("actor"), lost);
  const result = object().copy("operation", run.payload).setText("status", "unknown").copy("summary", run.payload);
  // A second copy, from which a repair can still read the key if damage hits the first.
  if (run.rules >= 2) result.copy("actor", run.payload).set("run", lost);
  return new Checked(result.build());
}

/** Gives an earlier run's idempotency key, if it had one, to this step. */
function answerRepeats(run: Run, actor: Json, earlier: Json): void {
  const key = earlier.get("idempotencyKey");
  if (!key.exists) return;
  const record = object().copy("digest", earlier).set("sequence", Json.integer(run.sequence));
  run.view.setRecord("idempotency", idempotencyName(actor, key), record.build());
}
