// Which capability each `ctx` call needs, and who holds it.

import { fault } from "./fault";
import { ABSENT, Json, object } from "./json";
import { EVIDENCE, isAmong, isEmbedders, isName, prefixOf } from "./names";
import { Transaction } from "./transaction";

const STORAGE_READ = Json.text("storage.read");
const STORAGE_WRITE = Json.text("storage.write");
const EVERY_AGENT = Json.text("*");

/** Services that a dApp may declare whole, as `web`, or call by call, as `web.open`. */
const WHOLE_SERVICES = ["web", EVIDENCE, "model"];
const SINGLE_CALLS = ["storage.read", "storage.write", "storage.list", "storage.delete", "identity", "network.request"];

/** Whether this names part of `ctx`, as opposed to a gate that a dApp defines for its own intents. */
export function isContextCapability(name: Json): bool {
  if (!isName(name)) return false;
  return isEmbedders(name) || isAmong(prefixOf(name), WHOLE_SERVICES) || isAmong(name.content(), SINGLE_CALLS);
}

/** The call's own name if the dApp declares that, or else the wider capability that covers it. */
export function capabilityFor(call: Json, declared: Json): Json {
  if (declared.includes(call)) return call;
  if (call.says("storage.list")) return STORAGE_READ;
  if (call.says("storage.delete")) return STORAGE_WRITE;
  return isAmong(prefixOf(call), WHOLE_SERVICES) ? Json.string(prefixOf(call)) : call;
}

export function isOperator(actor: Json): bool {
  return actor.get("role").says("operator");
}

function holds(view: Transaction, actor: Json, capability: Json): bool {
  return (
    isOperator(actor) ||
    view.record("agent", actor.get("name")).includes(capability) ||
    view.record("agent", EVERY_AGENT).includes(capability)
  );
}

export function mayReadEvidence(view: Transaction, actor: Json): bool {
  return holds(view, actor, Json.text(EVIDENCE));
}

export function checkEvidence(view: Transaction, actor: Json): Json {
  return checkHolds(view, actor, Json.text(EVIDENCE));
}

/** The refusal for an actor who lacks the capability, or `ABSENT`. */
export function checkHolds(view: Transaction, actor: Json, capability: Json): Json {
  if (holds(view, actor, capability)) return ABSENT;
  const data = object()
    .set("agent", actor.get("name"))
    .set("capabilities", Json.array([capability]));
  return fault("permission_required", data);
}

export function notGranted(dappId: Json, capabilities: Array<Json>): Json {
  return fault("permission_required", object().set("capabilities", Json.array(capabilities)).set("dappId", dappId));
}

/** A sorted list without repeats. */
export function setOf(names: Array<Json>): Json {
  const sorted = names.slice().sort((a: Json, b: Json): i32 => a.content().compare(b.content()));
  return Json.array(sorted.filter((name: Json, i: i32, all: Array<Json>): bool => i === 0 || !name.equals(all[i - 1])));
}

/** Those of `names` that are in `list`, or with `wanted` false, those that are not. */
export function sift(names: Json, list: Json, wanted: bool): Array<Json> {
  const items = names.items();
  const selected: Json[] = [];
  for (let i = 0; i < items.length; i++) if (list.includes(items[i]) === wanted) selected.push(items[i]);
  return selected;
}
