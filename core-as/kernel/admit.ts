// Routing and the grant check.

import {
  checkEvidence,
  checkHolds,
  isContextCapability,
  isOperator,
  mayReadEvidence,
  notGranted,
  sift,
} from "./capabilities";
import { fault } from "./fault";
import { ABSENT, EMPTY_ARRAY, Json, object } from "./json";
import { Access, isEmbedders, isName, reservationOf, SERVICE } from "./names";
import { Caller, ruleFor } from "./rules";
import { steadyTime } from "./rules/clock";
import { denied, permitFor } from "./rules/permits";
import { Route, Run } from "./run";

/** Finds the run's route, and settles it if it is refused or is a system rule's. False if nothing has that name. */
export function route(run: Run): bool {
  if (!isName(run.action)) return false;
  const rule = ruleFor(run.action);
  if (rule !== null) {
    if (rule.caller === Caller.Pipeline && !run.intent.get("internal").isTrue) return false;
    if (rule.caller !== Caller.Operator || isOperator(run.actor)) {
      const applied = rule.apply(run);
      run.result = applied.value;
      run.refusal = applied.fault;
    } else {
      run.refusal = operatorOnly(run);
    }
    return true;
  }

  if (serviceAccess(run) !== Access.NotAService) {
    run.route = Route.Service;
    run.refusal = checkService(run);
    return true;
  }

  run.route = Route.DApp;
  run.dapp = run.view.record("route", run.action);
  if (!run.dapp.exists) return false;
  run.grants = currentGrants(run);
  run.refusal = checkRequired(run);
  return true;
}

export function currentGrants(run: Run): Json {
  return run.view.record("grant", run.dappId).or(EMPTY_ARRAY);
}

/** Whether a grant that the run relied on changed under it. A replay, which sees the grants at commit, would differ. */
export function wasRevoked(run: Run): bool {
  if (run.refusal.exists || run.route === Route.System) return false;
  if (run.route === Route.Service) return checkService(run).exists;
  if (!currentGrants(run).equals(run.grants)) return true;
  if (!run.evidenceAllowed && !run.evidenceRefused) return false;
  return mayReadEvidence(run.view, run.actor) ? run.evidenceRefused : run.evidenceAllowed;
}

/** A dApp that was installed before its prefix was reserved keeps its actions. */
function serviceAccess(run: Run): Access {
  const reservation = reservationOf(run.action, run.rules);
  if (reservation === null) return Access.NotAService;
  const isTaken = reservation.since > 1 && run.view.record("route", run.action).exists;
  return isTaken ? Access.NotAService : reservation.access;
}

function checkService(run: Run): Json {
  if (run.rules >= 2 && run.action.says("server.call")) return checkDenial(run, run.payload);
  if (run.rules >= 2 && isEmbedders(run.action)) {
    const name = run.action.content();
    const tool = Json.string(name.slice(SERVICE.length + 1, name.length));
    const call = object().setText("server", SERVICE).set("tool", tool).build();
    return checkHolds(run.view, run.actor, run.action).or(checkDenial(run, call));
  }
  const access = serviceAccess(run);
  if (access === Access.Granted) return checkEvidence(run.view, run.actor);
  return access === Access.Anyone || isOperator(run.actor) ? ABSENT : operatorOnly(run);
}

/** A retry has the earlier run's time, so a denial that expires is left for its write-ahead to judge. */
function checkDenial(run: Run, call: Json): Json {
  const permit = permitFor(run.view, run.actor, call, steadyTime(run));
  const mayHaveExpired = run.intent.get("retries").exists && permit.get("expires").exists;
  return permit.get("decision").says("deny") && !mayHaveExpired ? denied(call) : ABSENT;
}

function checkRequired(run: Run): Json {
  const required = run.dapp.get("requires");
  const missing = sift(required, run.grants, false);
  if (missing.length > 0) return notGranted(run.dappId, missing);
  // Passing a dApp's own gate is that capability's only use.
  run.used = required.items().filter((name: Json): bool => !isContextCapability(name));
  return ABSENT;
}

function operatorOnly(run: Run): Json {
  return fault("permission_required", object().set("action", run.action));
}
