// From a finished run to what its entry records.

import { wasRevoked } from "./admit";
import { Checked } from "./canonical";
import { setOf } from "./capabilities";
import { checkEffects } from "./effects";
import { fault, limitExceeded } from "./fault";
import { ABSENT, EMPTY_ARRAY, Json, NULL, ObjectBuilder, object } from "./json";
import { checkWidgets } from "./layout";
import { isAmong } from "./names";
import { LIFTABLE, recordEnd, staleness, useIdempotencyKey } from "./retries";
import { Route, Run } from "./run";

const MAX_RESULT = 2 << 20;

export class Conclusion {
  constructor(
    public input: Json,
    public outcome: Json,
    /** The receipt's members that the run decided. */
    public receipt: ObjectBuilder,
  ) {}
}

/** `ending` is `{result | error, effects, widgets, planner, sandbox}`, and `sequence` is the step's. */
export function conclude(run: Run, ending: Json, sequence: i64): Conclusion {
  const effects = ending.get("effects").or(EMPTY_ARRAY);
  const items = effects.items();
  let end = endOf(run, ending, effects);
  const mismatch = run.rules >= 2 ? checkEffects(run, items) : ABSENT;
  const stale = run.rules >= 2 && !run.refusal.exists && !wasRevoked(run) ? staleness(run, end, items) : ABSENT;
  if (mismatch.exists || stale.exists) end = Checked.failed(mismatch.or(stale));
  if (!end.ok) run.view.discard();
  const dispatched = closeOperations(run, effects);
  if (run.rules >= 2) recordEnd(run, end, items, stale.exists, sequence);
  else if (dispatched || !isAmong(end.fault.get("code").content(), LIFTABLE)) useIdempotencyKey(run, sequence);

  const planned = end.ok && run.route === Route.DApp;
  const runtime = object()
    .set("planner", planned ? ending.get("planner").or(NULL) : NULL)
    .set("rules", Json.integer(run.rules))
    .copy("sandbox", ending);
  const input = object()
    .set("action", run.action)
    .set("actor", run.actor)
    .set("effects", effects)
    .copy("fingerprint", run.intent)
    .copy("idempotencyKey", run.intent)
    .set("payload", run.payload)
    .copy("retries", run.intent)
    .set("runtime", runtime.build())
    .copy("seed", run.intent)
    .copy("time", run.intent)
    .build();
  const outcome = object()
    .set("error", end.fault)
    .set("result", end.value)
    .set("widgets", planned ? checkWidgets(ending.get("widgets")) : EMPTY_ARRAY)
    .set("writes", run.view.writes())
    .build();
  const receipt = object()
    .set("capabilitiesDeclared", run.declared)
    .set("capabilitiesUsed", setOf(run.used))
    .set("codeHash", run.dapp.get("codeHash").or(NULL))
    .set("dappId", run.dappId.or(NULL))
    .set("intent", run.action);
  return new Conclusion(input, outcome, receipt);
}

function endOf(run: Run, ending: Json, effects: Json): Checked {
  if (run.refusal.exists) return Checked.failed(run.refusal);
  if (wasRevoked(run)) return Checked.failed(fault("aborted", object().set("action", run.action)));
  if (run.route === Route.System) return new Checked(run.result);
  if (run.route === Route.Service) return serviceEnd(run, effects.items());

  const end = new Checked(ABSENT, ending.get("error"));
  if (end.ok) end.value = ending.get("result").or(NULL);
  return end.value.length + end.fault.length > MAX_RESULT
    ? Checked.failed(limitExceeded("The result", MAX_RESULT))
    : end;
}

/** A service step is one effect, and its answer is the result. */
function serviceEnd(run: Run, effects: Array<Json>): Checked {
  const effect = effects.length === 1 ? effects[0] : ABSENT;
  if (!effect.get("action").equals(run.action) || !effect.get("request").equals(run.payload)) {
    return Checked.failed(fault("internal_error", object().set("action", run.action)));
  }
  const answer = object().copy("answer", effect).build();
  if (!effect.get("error").exists) return new Checked(answer);
  return Checked.failed(object().set("code", effect.get("error")).set("data", answer).build());
}

/** Returns true if the run closed an operation. */
function closeOperations(run: Run, effects: Json): bool {
  let closed = false;
  const items = effects.items();
  for (let i = 0; i < items.length; i++) {
    const operations = items[i].get("operations").items();
    for (let j = 0; j < operations.length; j++) {
      run.view.setRecord("operation", Json.integer(operations[j].asInteger()), ABSENT);
      closed = true;
    }
  }
  return closed;
}
