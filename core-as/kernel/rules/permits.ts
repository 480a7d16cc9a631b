// A permit is `{server, decision, tool?, agent?, expires?}`, and `permit/SERVER` lists them. An embedder's services are
// the tools of the server `service`. For each tool and agent there is at most one that lasts and one that expires.

import { Checked } from "../canonical";
import { isOperator } from "../capabilities";
import { fault, invalidInput } from "../fault";
import { ABSENT, Json, object } from "../json";
import { isActorName, isName, SERVICE } from "../names";
import { Run } from "../run";
import { Transaction } from "../transaction";
import { steadyExpiry, steadyTime } from "./clock";

const SINCE_RULES: i64 = 2;
const MAX_TOOL = 256;
/** From the least strict. */
const DECISIONS = ["allow", "ask", "deny"];

export function permit(run: Run): Checked {
  if (run.rules < SINCE_RULES) return Checked.failed(fault("unknown_action", object().set("action", run.action)));
  const given = run.payload;
  const problem = checkPermit(given);
  if (problem.exists) return Checked.failed(problem);

  const held = run.view.record("permit", given.get("server")).items();
  const kept: Json[] = [];
  for (let i = 0; i < held.length; i++)
    if (isLive(held[i], steadyTime(run)) && !replaces(given, held[i])) kept.push(held[i]);
  const stored = object().copy("agent", given).copy("decision", given).copy("server", given).copy("tool", given);
  kept.push(stored.set("expires", steadyExpiry(run, given.get("expires"))).build());
  run.view.setRecord("permit", given.get("server"), Json.array(kept));
  return new Checked(given);
}

/** Removes the permits that allow `{server}`, so that another server cannot inherit them with its name. */
export function unpermit(run: Run): Checked {
  if (run.rules < SINCE_RULES) return Checked.failed(fault("unknown_action", object().set("action", run.action)));
  const server = run.payload.get("server");
  if (!isName(server)) return Checked.failed(invalidInput("server", "must be a server's name"));
  const held = run.view.record("permit", server).items();
  const kept = held.filter((each: Json): bool => !each.get("decision").says("allow"));
  if (kept.length < held.length) run.view.setRecord("permit", server, kept.length > 0 ? Json.array(kept) : ABSENT);
  return new Checked(object().set("server", server).build());
}

/**
 * Returns the permit that decides a call to `{server, tool}` at a steady time, or `ABSENT`. The most specific wins. Of one
 * for the tool and one for the agent, the stricter does.
 */
export function permitFor(view: Transaction, actor: Json, call: Json, time: i64): Json {
  if (!isName(call.get("server"))) return ABSENT;
  const held = view.record("permit", call.get("server")).items();
  let best = ABSENT;
  for (let i = 0; i < held.length; i++) {
    if (covers(held[i], actor, call) && isLive(held[i], time) && !isSuspended(held[i], held, time)) {
      if (!best.exists || rankOf(held[i]) > rankOf(best)) best = held[i];
    }
  }
  return best;
}

/** With no permit, another server's tool asks, and a service is left to its grant unless the call has `approval`. */
export function decisionFor(view: Transaction, actor: Json, call: Json, time: i64): Json {
  const isGranted = call.get("server").says(SERVICE) && !call.get("approval").isTrue;
  return permitFor(view, actor, call, time)
    .get("decision")
    .or(Json.text(isGranted ? "allow" : "ask"));
}

export function denied(call: Json): Json {
  return fault("permission_required", object().copy("server", call).copy("tool", call));
}

function rankOf(held: Json): i32 {
  const named = i32(held.get("tool").exists) + i32(held.get("agent").exists);
  return named * DECISIONS.length + DECISIONS.indexOf(held.get("decision").asString());
}

function covers(held: Json, actor: Json, call: Json): bool {
  const tool = held.get("tool");
  const agent = held.get("agent");
  const isForCaller = !agent.exists || (!isOperator(actor) && agent.equals(actor.get("name")));
  return isForCaller && (!tool.exists || tool.equals(call.get("tool")));
}

function isLive(held: Json, time: i64): bool {
  return held.get("expires").asInteger(i64.MAX_VALUE) > time;
}

function hasSameScope(a: Json, b: Json): bool {
  return a.get("tool").equals(b.get("tool")) && a.get("agent").equals(b.get("agent"));
}

/** One that expires stands in for the lasting one, which returns after it. */
function isSuspended(held: Json, all: Array<Json>, time: i64): bool {
  if (held.get("expires").exists) return false;
  for (let i = 0; i < all.length; i++)
    if (all[i].get("expires").exists && isLive(all[i], time) && hasSameScope(held, all[i])) return true;
  return false;
}

/** "Allow for an hour" ends a lasting allow, and only suspends a lasting deny. */
function replaces(given: Json, held: Json): bool {
  const suspends = given.get("expires").exists && !held.get("expires").exists;
  return hasSameScope(given, held) && (!suspends || given.get("decision").equals(held.get("decision")));
}

function checkPermit(given: Json): Json {
  const tool = given.get("tool");
  const agent = given.get("agent");
  const expires = given.get("expires");
  if (!isName(given.get("server"))) return invalidInput("server", "must be a server's name");
  if (!DECISIONS.includes(given.get("decision").asString()))
    return invalidInput("decision", "must be allow, ask or deny");
  if (tool.exists && (tool.content().length === 0 || tool.content().length > MAX_TOOL))
    return invalidInput("tool", "must be a tool's name");
  if (agent.exists && (!isActorName(agent) || agent.says("*")))
    return invalidInput("agent", "must be an agent's name, or be left out for every caller");
  if (expires.exists && !expires.isInteger) return invalidInput("expires", "must be whole milliseconds since 1970");
  // A misspelt `tool` must not widen the permit.
  return given.size === 2 + i32(tool.exists) + i32(agent.exists) + i32(expires.exists)
    ? ABSENT
    : invalidInput("A permit", "may hold server, decision, tool, agent and expires");
}
