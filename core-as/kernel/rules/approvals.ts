// An approval covers one exact request by one actor, once, until it expires.
// `approval/ID` holds it, and `request/HASH` leads to it from the request for as long as it can still be used.
// `unfinished/ID` marks one whose run had already made changes, until a retry finishes that run.

import { Checked } from "../canonical";
import { isOperator } from "../capabilities";
import { fault, invalidInput } from "../fault";
import { ABSENT, Json, object } from "../json";
import { isName } from "../names";
import { Run } from "../run";
import { setbackOf, steadyTime } from "./clock";

const DAY_MS: i64 = 24 * 60 * 60 * 1000;
const LIFETIME = Json.text("lifetime");

/** Takes `{ms}`: how long later requests wait for a decision, and later approvals for their caller. */
export function setLifetime(run: Run): Checked {
  if (run.rules < 2) return Checked.failed(fault("unknown_action", object().set("action", run.action)));
  const ms = run.payload.get("ms").asInteger(0);
  if (ms < 1000 || ms > 366 * DAY_MS) return Checked.failed(invalidInput("The lifetime", "must be a second to a year"));
  run.view.setRecord("setting", LIFETIME, Json.integer(ms));
  return new Checked(object().copy("ms", run.payload).build());
}

function newExpiry(run: Run): i64 {
  return steadyTime(run) + (run.rules < 2 ? DAY_MS : run.view.record("setting", LIFETIME).asInteger(DAY_MS));
}

/** `change` is the payload of `system.ask` and of `system.dispatched`. */
function requestName(actor: Json, change: Json): Json {
  const name = object().set("actor", actor).copy("boundTo", change).copy("dappId", change).copy("digest", change);
  // A direct call's payload may be concealed differently each time, but a dApp's call must be the very same.
  if (change.get("boundTo").exists && change.get("dappId").exists) name.copy("call", change);
  return name.build().hash();
}

/** The unexpired approval for the run's change, if it has that status. */
function liveApproval(run: Run, status: string): Json {
  const id = run.view.record("request", requestName(run.actor, run.payload));
  const approval = id.exists ? run.view.record("approval", id) : ABSENT;
  return approval.get("status").says(status) && approval.get("expires").asInteger() > steadyTime(run)
    ? approval
    : ABSENT;
}

/** Puts a change before the operator. Asking again while it is pending gives the same id. */
export function ask(run: Run): Checked {
  let approval = liveApproval(run, "pending");
  if (!approval.exists || !hasSamePast(approval.get("change"), run.payload)) {
    const id = Json.text("a" + run.sequence.toString());
    const replaced = run.payload.get("replaces");
    if (replaced.exists) {
      makeStale(run, run.view.record("approval", replaced), run.sequence);
      if (run.view.record("unfinished", replaced).exists) run.view.setRecord("unfinished", replaced, ABSENT);
    }
    if (run.payload.get("made").items().length > 0) run.view.setRecord("unfinished", id, Json.boolean(true));
    approval = object()
      .set("actor", run.actor)
      .set("change", run.payload)
      .set("expires", Json.integer(newExpiry(run)))
      .set("id", id)
      .setText("status", "pending")
      .build();
    run.view.setRecord("approval", id, approval);
    run.view.setRecord("request", requestName(run.actor, run.payload), id);
  }
  const expires = Json.integer(approval.get("expires").asInteger() - setbackOf(run));
  return new Checked(object().set("expires", expires).copy("id", approval).build());
}

/** An approval that is bound to a run is resumed from that run's effects, so it stands only while those do. */
function hasSamePast(asked: Json, change: Json): bool {
  if (!asked.get("boundTo").exists) return true;
  return asked.get("run").equals(change.get("run")) && asked.get("earlier").equals(change.get("earlier"));
}

/** Returns the approval whose run this run takes up, or `ABSENT`. */
export function retriedApproval(run: Run): Json {
  const id = run.intent.get("retries").get("approval");
  const approval = isName(id) ? run.view.record("approval", id) : ABSENT;
  return approval.get("actor").equals(run.actor) ? approval : ABSENT;
}

/** Closes an approval that is still open, since its caller no longer asks for it. */
export function makeStale(run: Run, approval: Json, step: i64): void {
  const status = approval.get("status");
  if (!status.says("pending") && !status.says("approved")) return;
  moveTo(run, approval, "stale", approval.get("expires").asInteger(), step);
}

/** Takes `{id, reason?}`. Only a pending request can be approved. */
export function approve(run: Run): Checked {
  return decide(run, "approved");
}

/** Takes `{id, reason?}`. It also takes back an approval that has not been used, and as `system.withdraw` an agent's own request. */
export function reject(run: Run): Checked {
  return decide(run, "rejected");
}

function decide(run: Run, status: string): Checked {
  const id = run.payload.get("id");
  let approval = isName(id) ? run.view.record("approval", id) : ABSENT;
  if (!isOperator(run.actor) && !approval.get("actor").equals(run.actor)) approval = ABSENT;
  const was = approval.get("status");
  const expired = steadyTime(run) >= approval.get("expires").asInteger();
  const open = was.says("pending") || (status === "rejected" && was.says("approved"));
  if (!open || expired) {
    const reason = open ? Json.text("expired") : was.or(Json.text("unknown"));
    return Checked.failed(fault("approval_closed", object().set("id", id).set("status", reason)));
  }
  moveTo(run, approval, status, newExpiry(run), run.sequence);
  const change = approval.get("change");
  return new Checked(
    object().copy("digest", change).set("id", id).setText("status", status).copy("summary", change).build(),
  );
}

/** Uses up the approval of that status for the run's change, and returns its id. `ABSENT` if there is none. */
export function useApproval(run: Run, status: string): Json {
  const approval = liveApproval(run, status);
  if (approval.exists) moveTo(run, approval, "used", approval.get("expires").asInteger(), run.sequence);
  return approval.get("id");
}

function moveTo(run: Run, approval: Json, status: string, expires: i64, step: i64): void {
  const moved = object()
    .copy("actor", approval)
    .copy("change", approval)
    .set("expires", Json.integer(expires))
    .copy("id", approval)
    .setText("status", status)
    .set("step", Json.integer(step));
  run.view.setRecord("approval", approval.get("id"), moved.build());
  if (status === "approved") return;
  // Once an approval has expired, its request may have been asked for again.
  const request = requestName(approval.get("actor"), approval.get("change"));
  if (run.rules < 2 || run.view.record("request", request).equals(approval.get("id")))
    run.view.setRecord("request", request, ABSENT);
}
