import { Bytes } from "./bytes";
import { Checked, canonicalize, VALUE_DEPTH } from "./canonical";
import { isHex } from "./chain";
import { invalidInput, limitExceeded } from "./fault";
import { ABSENT, EMPTY_OBJECT, Json, object } from "./json";
import { isActorName } from "./names";

const MAX_PAYLOAD = 4 << 20;
const MAX_IDEMPOTENCY_KEY = 256;
// The last instant that a Date holds. It leaves room to add an expiry within the safe integers.
const MAX_TIME: i64 = 8_640_000_000_000_000;

/** Checks the form of what a host passes to `admit`, and makes it canonical. */
export function normalise(text: Bytes): Checked {
  // Text can be longer than its canonical form, but this much longer is not worth parsing.
  if (text.length > 4 * MAX_PAYLOAD) return Checked.failed(limitExceeded("The payload", MAX_PAYLOAD));
  const checked = canonicalize(text, VALUE_DEPTH + 1);
  if (!checked.ok) return checked;
  const problem = checkForm(checked.value);
  return problem.exists ? Checked.failed(problem) : checked;
}

function checkForm(intent: Json): Json {
  if (intent.get("payload").length > MAX_PAYLOAD) return limitExceeded("The payload", MAX_PAYLOAD);
  if (!isActor(intent.get("actor"))) {
    return invalidInput("actor", "must be the operator, or an agent with a name of 1 to 64 bytes");
  }
  const time = intent.get("time").asInteger(-1);
  if (time < 0 || time > MAX_TIME) return invalidInput("time", "must be whole milliseconds since 1970");
  if (!isHex(intent.get("seed"), 32)) return invalidInput("seed", "must be 32 hex digits");
  const key = intent.get("idempotencyKey");
  if (key.exists && (key.content().length === 0 || key.content().length > MAX_IDEMPOTENCY_KEY)) {
    return invalidInput("idempotencyKey", "must be text of 1 to 256 bytes");
  }
  return ABSENT;
}

function isActor(actor: Json): bool {
  const role = actor.get("role");
  if (actor.size === 1) return role.says("operator");
  return actor.size === 2 && (role.says("operator") || role.says("agent")) && isActorName(actor.get("name"));
}

export function payloadOf(intent: Json): Json {
  return intent.get("payload").or(EMPTY_OBJECT);
}

/** Says whether two intents ask for the same thing. */
export function digestOf(intent: Json): Json {
  const payload = intent.get("fingerprint").or(payloadOf(intent));
  return object().copy("action", intent).set("payload", payload).build().hash();
}

/** Names an idempotency record. Each actor has its own keys. */
export function idempotencyName(actor: Json, key: Json): Json {
  return object().set("actor", actor).set("key", key).build().hash();
}
