// A dApp's `ctx`: storage is answered here, and effects are permitted here and performed by the host.

import { currentGrants } from "./admit";
import { Bytes } from "./bytes";
import { Checked, canonicalize, VALUE_DEPTH } from "./canonical";
import { capabilityFor, checkEvidence, isContextCapability, notGranted } from "./capabilities";
import { fault, invalidInput, limitExceeded } from "./fault";
import { ABSENT, Json, NULL, object } from "./json";
import { EVIDENCE, prefixOf } from "./names";
import { Run } from "./run";

// With the payload's and the result's limits, these keep any entry inside one frame of the log.
const MAX_KEY = 512;
const MAX_VALUE = 1 << 20;
const MAX_WRITTEN = 4 << 20;
const MAX_LISTED = 4 << 20;
const MAX_REQUESTED = 2 << 20;
const MAX_EFFECTS = 500;
/** What `{"key":,"space":"","value":},` adds to each write. */
const WRITE_OVERHEAD = 29;

export class Reply {
  constructor(
    public isEffect: bool,
    public body: Json,
  ) {}
}

export function serve(run: Run, text: Bytes): Reply {
  const checked = canonicalize(text, VALUE_DEPTH + 2);
  if (!checked.ok) return answer(checked);
  const call = checked.value.get("call");
  const request = checked.value.get("request").or(NULL);

  let refusal = permit(run, call);
  if (refusal.exists) return answer(Checked.failed(refusal));
  if (call.says("identity")) return answer(new Checked(NULL));
  if (prefixOf(call).is("storage"))
    return answer(call.says("storage.list") ? list(run, request) : access(run, call, request));

  refusal = countEffect(run, request);
  if (refusal.exists) return answer(Checked.failed(refusal));
  return new Reply(true, object().set("action", call).set("request", request).build());
}

function answer(checked: Checked): Reply {
  return new Reply(false, object().set("error", checked.fault).set("result", checked.value).build());
}

function permit(run: Run, call: Json): Json {
  if (!isContextCapability(call)) return invalidInput("The call", "is not part of ctx");
  const capability = capabilityFor(call, run.declared);
  if (!run.declared.includes(capability)) {
    return fault("capability_undeclared", object().set("capability", capability).set("dappId", run.dappId));
  }
  if (!currentGrants(run).includes(capability)) return notGranted(run.dappId, [capability]);
  if (prefixOf(call).is(EVIDENCE)) {
    const refusal = checkEvidence(run.view, run.actor);
    if (refusal.exists) {
      run.evidenceRefused = true;
      return refusal;
    }
    run.evidenceAllowed = true;
  }
  run.use(capability);
  return ABSENT;
}

function countEffect(run: Run, request: Json): Json {
  if (run.effectCount === MAX_EFFECTS) return limitExceeded("This run", MAX_EFFECTS, "effects");
  if (run.requestedBytes + request.length > MAX_REQUESTED)
    return limitExceeded("What this run requests", MAX_REQUESTED);
  run.effectCount++;
  run.requestedBytes += request.length;
  return ABSENT;
}

/** Reads, writes or deletes one key. */
function access(run: Run, call: Json, request: Json): Checked {
  const space = run.dappId.content();
  const key = request.get("key");
  if (!key.isString) return Checked.failed(invalidInput("A storage key", "must be a string"));
  if (key.content().length > MAX_KEY) return Checked.failed(limitExceeded("A storage key", MAX_KEY));
  if (call.says("storage.read")) return new Checked(object().set("value", run.view.read(space, key.content())).build());

  const value = call.says("storage.write") ? request.get("value") : ABSENT;
  if (call.says("storage.write") && !value.exists) {
    return Checked.failed(invalidInput("A stored value", "cannot be undefined; use ctx.storage.delete"));
  }
  if (value.length > MAX_VALUE) return Checked.failed(limitExceeded("A stored value", MAX_VALUE));
  const size = WRITE_OVERHEAD + space.length + key.length + value.length;
  if (run.writtenBytes + size > MAX_WRITTEN) return Checked.failed(limitExceeded("What this run writes", MAX_WRITTEN));
  run.writtenBytes += size;
  run.view.write(space, key.content(), value);
  return new Checked(NULL);
}

function list(run: Run, range: Json): Checked {
  if (!isOptionalString(range.get("prefix")) || !isOptionalString(range.get("after"))) {
    return Checked.failed(invalidInput("A list's prefix and after", "must be strings"));
  }
  if (range.get("limit").exists && range.get("limit").asInteger(-1) < 0) {
    return Checked.failed(invalidInput("A list's limit", "must be a whole number, 0 or more"));
  }
  const items = run.view.list(run.dappId.content(), range, MAX_LISTED);
  return items.exists
    ? new Checked(items)
    : Checked.failed(limitExceeded("A list without a smaller limit", MAX_LISTED));
}

function isOptionalString(value: Json): bool {
  return !value.exists || value.isString;
}
