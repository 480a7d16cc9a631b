import { runtimeError } from "./errors.ts";
import { clip, create, freeze, getPrototypeOf, isArray, keys, stringify, toText } from "./intrinsics.ts";

/** Enough for any value that the kernel accepts. It also ends a cycle. */
const MAX_DEPTH = 128;
const PLAIN = Object.prototype;

/** Members' names as JSON. Quoting is the dearest part of writing a record, and records repeat their names. */
const labels: Record<string, string> = create(null);
const MAX_LABELS = 256;
let labelCount = 0;

/** Gathers its path on the way out, so that a good value pays nothing for one. */
class Refusal {
  path = "";
  readonly type: string | undefined;

  constructor(type?: string) {
    this.type = type;
  }
}

/**
 * JSON text of a dApp's value, by the rules of protocol/strict-json.ts. It checks and writes in one pass, so neither a
 * getter nor `toJSON` can swap a value in between.
 */
export function serialize(value: unknown, root: string): string {
  try {
    return write(value, 0);
  } catch (thrown) {
    if (!(thrown instanceof Refusal)) throw thrown;
    const problem = thrown.type === undefined ? '"depth"' : `"type","type":${stringify(clip(thrown.type, 100))}`;
    throw runtimeError("invalid_json", `{"path":${stringify(clip(root + thrown.path, 500))},"problem":${problem}}`);
  }
}

function write(value: unknown, depth: number): string {
  if (typeof value === "string") return stringify(value);
  if (typeof value === "number") {
    if (value * 0 === 0) return `${value}`;
    throw new Refusal(`${value}`);
  }
  if (typeof value === "boolean" || value === null) return `${value}`;
  if (typeof value !== "object") throw new Refusal(typeof value);
  if (depth > MAX_DEPTH) throw new Refusal();
  return isArray(value) ? writeArray(value, depth + 1) : writeObject(value as Record<string, unknown>, depth + 1);
}

function writeArray(items: unknown[], depth: number): string {
  let text = "[";
  let index = 0;
  try {
    for (; index < items.length; index++) text += (index === 0 ? "" : ",") + write(items[index], depth);
  } catch (thrown) {
    throw within(`[${index}]`, thrown);
  }
  return `${text}]`;
}

function writeObject(members: Record<string, unknown>, depth: number): string {
  const prototype = getPrototypeOf(members);
  if (prototype !== PLAIN && prototype !== null && getPrototypeOf(prototype) !== null) {
    throw new Refusal(toText(members.constructor?.name ?? "object"));
  }
  const names = keys(members);
  let text = "{";
  let name = "";
  try {
    for (let index = 0; index < names.length; index++) {
      name = names[index] as string;
      text += (index === 0 ? "" : ",") + (labels[name] ?? label(name)) + write(members[name], depth);
    }
  } catch (thrown) {
    throw within(`.${name}`, thrown);
  }
  return `${text}}`;
}

function label(name: string): string {
  const text = `${stringify(name)}:`;
  if (labelCount++ < MAX_LABELS) labels[name] = text;
  return text;
}

function within(step: string, thrown: unknown): unknown {
  if (thrown instanceof Refusal) thrown.path = step + thrown.path;
  return thrown;
}

/** Freezes what `JSON.parse` made, all the way down. */
export function deepFreeze<Value>(value: Value): Value {
  if (typeof value !== "object" || value === null) return value;
  const names = isArray(value) ? undefined : keys(value);
  const count = (names ?? (value as unknown[])).length;
  for (let index = 0; index < count; index++) {
    const member = value[(names ? names[index] : index) as keyof Value];
    if (typeof member === "object") deepFreeze(member);
  }
  return freeze(value);
}
