// An allowance is `{origin, submit?, path?, agent?, expires?}`. An origin has at most one for each path and agent.

import { Checked } from "../canonical";
import { fault, invalidInput } from "../fault";
import { ABSENT, Json, object } from "../json";
import { isActorName } from "../names";
import { Run } from "../run";
import { withSteadyExpiry } from "./clock";

const MAX_ORIGIN = 300;

export function allow(run: Run): Checked {
  const given = run.payload;
  const problem = checkAllowance(given);
  if (problem.exists) return Checked.failed(problem);
  const allowance = object()
    .copy("agent", given)
    .copy("expires", given)
    .copy("origin", given)
    .copy("path", given)
    .set("submit", Json.boolean(given.get("submit").isTrue))
    .build();

  const kept = run.view.record("origin", given.get("origin")).items();
  for (let i = kept.length - 1; i >= 0; i--) {
    if (kept[i].get("path").equals(given.get("path")) && kept[i].get("agent").equals(given.get("agent")))
      kept.splice(i, 1);
  }
  kept.push(withSteadyExpiry(run, allowance));
  run.view.setRecord("origin", given.get("origin"), Json.array(kept));
  return new Checked(allowance);
}

/** Removes an origin's allowances, or only those with the given `path` or `agent`. With `exact`, only the one that has just those. */
export function disallow(run: Run): Checked {
  const given = run.payload;
  const isExact = run.rules >= 2 && given.get("exact").isTrue;
  const problem = checkAllowance(given, i32(isExact));
  if (problem.exists) return Checked.failed(problem);

  const all = run.view.record("origin", given.get("origin")).items();
  const kept: Json[] = [];
  for (let i = 0; i < all.length; i++)
    if (differs(all[i], given, "path", isExact) || differs(all[i], given, "agent", isExact)) kept.push(all[i]);
  if (kept.length === all.length) return Checked.failed(fault("not_allowed", object().copy("origin", given)));
  run.view.setRecord("origin", given.get("origin"), kept.length > 0 ? Json.array(kept) : ABSENT);
  return new Checked(
    object()
      .copy("origin", given)
      .set("removed", Json.integer(all.length - kept.length))
      .build(),
  );
}

function differs(allowance: Json, filter: Json, key: string, isExact: bool): bool {
  return (isExact || filter.get(key).exists) && !allowance.get(key).equals(filter.get(key));
}

/** `extra` counts the members that the caller has checked itself. */
export function checkAllowance(given: Json, extra: i32 = 0): Json {
  if (!isOrigin(given.get("origin").asString())) {
    return invalidInput("origin", "must be a serialised origin, such as https://example.org or http://127.0.0.1:8080");
  }
  const path = given.get("path");
  const agent = given.get("agent");
  const expires = given.get("expires");
  const submit = given.get("submit");
  if (path.exists && !path.asString().startsWith("/")) return invalidInput("path", "must start with /");
  if (agent.exists && !isActorName(agent)) return invalidInput("agent", "must be an agent's name");
  if (expires.exists && !expires.isInteger) return invalidInput("expires", "must be whole milliseconds since 1970");
  if (submit.exists && !submit.isTrue && !submit.is("false")) return invalidInput("submit", "must be true or false");
  // A misspelt `path` must not widen the allowance.
  const known = 1 + i32(path.exists) + i32(agent.exists) + i32(expires.exists) + i32(submit.exists);
  return given.size === known + extra
    ? ABSENT
    : invalidInput("An allowance", "may hold origin, submit, path, agent and expires");
}

function isOrigin(origin: string): bool {
  const host = origin.startsWith("https://") ? 8 : origin.startsWith("http://") ? 7 : origin.length;
  for (let i = host; i < origin.length; i++) {
    if (!"abcdefghijklmnopqrstuvwxyz0123456789.-_:[]".includes(origin.charAt(i))) return false;
  }
  return host < origin.length && origin.length <= MAX_ORIGIN;
}
