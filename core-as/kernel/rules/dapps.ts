import { Checked } from "../canonical";
import { isContextCapability, setOf, sift } from "../capabilities";
import { isHex } from "../chain";
import { fault, invalidInput, limitExceeded } from "../fault";
import { ABSENT, EMPTY_OBJECT, Json, object, TRUE } from "../json";
import { isName, prefixOf, reservationOf } from "../names";
import { Run } from "../run";
import { DAPPS } from "../state";
import { withSteadyExpiry } from "./clock";
import { checkAllowance } from "./origins";

const MAX_MANIFEST = 64 << 10;
const MAX_CAPABILITIES = 64;
// A stranger's log sets its own limits, and must not be able to hang its verifier.
const MAX_FUEL = 1_000_000_000;
const MAX_MEMORY = 256 << 20;

/**
 * Installs or upgrades, from `{manifest, sourceHash, grant?, limits?, origins?, builtIn?}`. An upgrade keeps the dApp's
 * storage, its limits and origins unless new ones are given, and its grants of capabilities that are still declared.
 */
export function install(run: Run): Checked {
  const manifest = run.payload.get("manifest");
  let problem = checkManifest(run, manifest);
  if (!problem.exists) problem = checkOptions(run.payload, manifest.get("capabilities"));
  if (problem.exists) return Checked.failed(problem);

  const id = manifest.get("id");
  const previous = run.view.read(DAPPS, id.content());
  const code = object().set("manifest", manifest).copy("sourceHash", run.payload);
  const codeHash = code.build().hash();
  const limits = run.payload.get("limits").or(previous.get("limits")).or(EMPTY_OBJECT);
  code
    .set("builtIn", Json.boolean(run.payload.get("builtIn").isTrue))
    .set("codeHash", codeHash)
    .set("limits", limits);
  run.view.write(DAPPS, id.content(), code.build());

  const declared = setOf(manifest.get("capabilities").items());
  // An intent that does not say what it requires needs all of ctx that its dApp declares.
  const context = Json.array(declared.items().filter((name: Json): bool => isContextCapability(name)));
  removeRoutes(run, previous);
  const intents = manifest.get("intents");
  for (let i = 0; i < intents.size; i++) {
    const requires = setOf(intents.valueAt(i).get("requires").or(context).items());
    const route = object().set("capabilities", declared).set("codeHash", codeHash).set("dappId", id);
    run.view.setRecord("route", intents.keyAt(i), route.set("limits", limits).set("requires", requires).build());
  }

  const offered = run.payload.get("grant").isTrue ? declared : run.payload.get("grant");
  const granted = setOf(sift(declared, run.view.record("grant", id), true).concat(offered.items()));
  run.view.setRecord("grant", id, granted);
  if (run.payload.get("origins").exists) confine(run, id, run.payload.get("origins").items());
  if (run.view.record("uninstalled", id).exists) run.view.setRecord("uninstalled", id, ABSENT);

  const result = object()
    .set("codeHash", codeHash)
    .set("dappId", id)
    .set("granted", granted)
    .set("ungranted", Json.array(sift(declared, granted, false)))
    .copy("version", manifest);
  return new Checked(result.build());
}

/** Removes `{dappId}` with its routes and grants. Its storage stays, for a later install to find. */
export function uninstall(run: Run): Checked {
  const id = run.payload.get("dappId");
  const installed = findDApp(run, id);
  if (!installed.ok) return installed;
  removeRoutes(run, installed.value);
  run.view.write(DAPPS, id.content(), ABSENT);
  run.view.setRecord("grant", id, ABSENT);
  run.view.setRecord("origins", id, ABSENT);
  // So that the next open does not put a built-in back.
  run.view.setRecord("uninstalled", id, TRUE);
  return new Checked(object().set("dappId", id).build());
}

export function findDApp(run: Run, id: Json): Checked {
  if (!isName(id)) return Checked.failed(invalidInput("dappId", "must be a dApp's id"));
  const installed = run.view.read(DAPPS, id.content());
  return installed.exists ? new Checked(installed) : Checked.failed(fault("not_installed", object().set("dappId", id)));
}

function confine(run: Run, id: Json, origins: Array<Json>): void {
  const stored: Json[] = [];
  for (let i = 0; i < origins.length; i++) stored.push(withSteadyExpiry(run, origins[i]));
  run.view.setRecord("origins", id, Json.array(stored));
}

function removeRoutes(run: Run, installed: Json): void {
  const intents = installed.get("manifest").get("intents");
  for (let i = 0; i < intents.size; i++) run.view.setRecord("route", intents.keyAt(i), ABSENT);
}

function invalid(path: string, reason: string, name: Json = ABSENT): Json {
  return fault("invalid_manifest", object().setText("path", path).setText("reason", reason).set("name", name));
}

function checkName(run: Run, path: string, name: Json, id: Json): Json {
  if (!isName(name)) return invalid(path, "name", name);
  const reservation = reservationOf(name, run.rules);
  if (reservation === null || (reservation.since > 1 && predates(run, id, reservation.prefix))) return ABSENT;
  return invalid(path, "reserved", name);
}

/** Returns true if a dApp used a prefix before it was reserved. It can then be upgraded, or installed again. */
function predates(run: Run, id: Json, prefix: string): bool {
  const installed = run.view.read(DAPPS, id.content());
  if (prefixOf(id).is(prefix)) return installed.exists || run.view.record("uninstalled", id).exists;
  const intents = installed.get("manifest").get("intents");
  for (let i = 0; i < intents.size; i++) if (prefixOf(intents.keyAt(i)).is(prefix)) return true;
  return false;
}

/** What decides authority: names, routes and capabilities. The host checks the rest before there is a step. */
function checkManifest(run: Run, manifest: Json): Json {
  if (manifest.length > MAX_MANIFEST) return limitExceeded("The manifest", MAX_MANIFEST);
  const id = manifest.get("id");
  let problem = checkName(run, "id", id, id);
  if (problem.exists) return problem;

  const declared = manifest.get("capabilities");
  const capabilities = declared.items();
  if (capabilities.length > MAX_CAPABILITIES) return limitExceeded("The manifest", MAX_CAPABILITIES, "capabilities");
  for (let i = 0; i < capabilities.length; i++) {
    const name = capabilities[i];
    const isOwn = isName(name) && name.asString().startsWith(id.asString() + ".");
    if (!isOwn && !isContextCapability(name)) return invalid("capabilities", "capability", name);
  }

  const intents = manifest.get("intents");
  if (intents.size === 0) return invalid("intents", "empty");
  for (let i = 0; i < intents.size; i++) {
    const action = intents.keyAt(i);
    problem = checkName(run, "intents", action, id);
    if (problem.exists) return problem;
    const owner = run.view.record("route", action).get("dappId");
    if (owner.exists && !owner.equals(id))
      return fault("intent_taken", object().set("action", action).set("dappId", owner));
    const undeclared = sift(intents.valueAt(i).get("requires"), declared, false);
    if (undeclared.length > 0)
      return invalid("intents." + action.asString() + ".requires", "undeclared", undeclared[0]);
  }
  return ABSENT;
}

function checkOptions(payload: Json, declared: Json): Json {
  if (!isHex(payload.get("sourceHash"), 64)) return invalidInput("sourceHash", "must be the SHA-256 of the source");
  const undeclared = sift(payload.get("grant"), declared, false);
  if (undeclared.length > 0) return invalid("grant", "undeclared", undeclared[0]);

  const limits = payload.get("limits").or(EMPTY_OBJECT);
  const known = i32(isUpTo(limits.get("fuel"), MAX_FUEL)) + i32(isUpTo(limits.get("memory"), MAX_MEMORY));
  if (!limits.isObject || limits.size !== known) {
    return invalidInput("limits", "may hold fuel, from 1 to 1,000,000,000, and memory, from 1 to 268,435,456 bytes");
  }

  const origins = payload.get("origins");
  if (origins.exists && !origins.isArray) return invalidInput("origins", "must be a list");
  for (let i = 0; i < origins.items().length; i++) {
    const problem = checkAllowance(origins.items()[i]);
    if (problem.exists) return problem;
  }
  return ABSENT;
}

function isUpTo(value: Json, most: i64): bool {
  return value.asInteger() > 0 && most >= value.asInteger();
}
