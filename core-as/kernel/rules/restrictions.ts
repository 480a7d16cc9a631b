// `restriction/AGENT` lists the origins at which an agent has read while logged in. The origin policy reads it.

import { Checked } from "../canonical";
import { isOperator } from "../capabilities";
import { fault, invalidInput } from "../fault";
import { ABSENT, Json, object } from "../json";
import { isActorName } from "../names";
import { Run } from "../run";

const SINCE_RULES: i64 = 2;
const MAX_ORIGIN = 300;
/** Two origins restrict as much as any number, so the rest are only for the operator to see. */
const MAX_ORIGINS = 256;

/** Notes that an agent reads `{origin}` while logged in. The operator names the `agent`, as a repair does. */
export function restrict(run: Run): Checked {
  if (run.rules < SINCE_RULES) return unknownAction(run);
  const origin = run.payload.get("origin");
  const agent = isOperator(run.actor) ? run.payload.get("agent") : run.actor.get("name");
  if (!isActorName(agent) || !origin.isString || origin.length > MAX_ORIGIN)
    return Checked.failed(invalidInput("A restriction", "needs an agent and an origin"));
  const known = run.view.record("restriction", agent);
  const origins = known.items();
  if (!known.includes(origin) && origins.length < MAX_ORIGINS) origins.push(origin);
  run.view.setRecord("restriction", agent, Json.array(origins));
  return new Checked(object().set("agent", agent).set("origin", origin).build());
}

/** Forgets what `{agent}` has read, until it next reads a logged-in answer. */
export function unrestrict(run: Run): Checked {
  if (run.rules < SINCE_RULES) return unknownAction(run);
  const agent = run.payload.get("agent");
  const origins = isActorName(agent) ? run.view.record("restriction", agent) : ABSENT;
  if (!origins.exists)
    return Checked.failed(invalidInput("agent", "must be a restricted agent. To list them: counterfoil restrictions"));
  run.view.setRecord("restriction", agent, ABSENT);
  return new Checked(object().set("agent", agent).set("origins", origins).build());
}

function unknownAction(run: Run): Checked {
  return Checked.failed(fault("unknown_action", object().set("action", run.action)));
}
