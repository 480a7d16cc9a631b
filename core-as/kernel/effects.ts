// What a run's sealed effects say, and whether the state bears that out.

import { fault } from "./fault";
import { ABSENT, Json, object } from "./json";
import { isAmong } from "./names";
import { retriedApproval } from "./rules/approvals";
import { Run } from "./run";

/** No dApp can catch these. */
const UNCATCHABLE = ["approval_required", "approval_stale"];

/** Returns the fault for the first effect that is not what was written ahead, or was not the earlier run's to reuse. */
export function checkEffects(run: Run, effects: Array<Json>): Json {
  for (let i = 0; i < effects.length; i++) {
    const effect = effects[i];
    const operations = effect.get("operations").items();
    for (let j = 0; j < operations.length; j++) {
      const operation = run.view.record("operation", Json.integer(operations[j].asInteger()));
      if (!wroteAhead(run, effect, i, operation)) return mismatch(i, "dispatched");
    }
    if (effect.get("reused").exists && !wasSealedEarlier(run, effect)) return mismatch(i, "reused");
    if (isAmong(effect.get("error").content(), UNCATCHABLE) && !effect.get("ends").isTrue) return mismatch(i, "caught");
  }
  return ABSENT;
}

/** Returns true if a change may have left. */
export function hasSent(effects: Array<Json>): bool {
  return effects.some(
    (effect: Json): bool => effect.get("operations").items().length > effect.get("unsent").asInteger(),
  );
}

/** Returns the error code of the effect that ended the run, or `ABSENT` if none did. */
export function stoppedBy(effects: Array<Json>): Json {
  const last = effects.length > 0 ? effects[effects.length - 1] : ABSENT;
  return last.get("ends").isTrue ? last.get("error") : ABSENT;
}

function wroteAhead(run: Run, effect: Json, index: i32, operation: Json): bool {
  const change = operation.get("change");
  return (
    operation.get("actor").equals(run.actor) &&
    change.get("run").get("digest").equals(run.digest) &&
    change.get("run").get("seed").equals(run.intent.get("seed")) &&
    change.get("effect").asInteger(-1) === index &&
    change.get("call").equals(object().copy("action", effect).copy("request", effect).build().hash())
  );
}

function wasSealedEarlier(run: Run, effect: Json): bool {
  const change = retriedApproval(run).get("change");
  if (!change.get("run").get("digest").equals(run.digest)) return false;
  // An approval that was asked for under rules 1 does not list the effects before it.
  if (!change.get("earlier").exists) return true;
  const sealed = object().copy("action", effect).copy("answer", effect).copy("request", effect).build();
  return change.get("earlier").includes(sealed.hash());
}

function mismatch(effect: i32, problem: string): Json {
  return fault("effect_mismatch", object().set("effect", Json.integer(effect)).setText("problem", problem));
}
