// Parsed, an array or an object takes some thirty times its two bytes. So untrusted JSON is counted before it is parsed.

import { failure } from "../errors/failure.ts";
import { type Bytes, fromUtf8, utf8 } from "../protocol/json.ts";

const MAX_CONTAINERS = 500_000;
const [QUOTE, BACKSLASH] = [0x22, 0x5c];
/** The members of an entry that hold a caller's or a dApp's values. */
const VALUE_KEY = /"(payload|request|result|data|value)":$/;
const LONGEST_KEY = '"payload":'.length;
const EMPTY = utf8("{}");

/** Calls `visit` at each bracket or brace outside a string. */
function forEachBracket(json: Bytes, visit: (at: number, opens: boolean) => void): void {
  for (let at = 0; at < json.length; at++) {
    const byte = json[at] as number;
    if (byte === QUOTE) {
      for (at++; at < json.length && json[at] !== QUOTE; at++) if (json[at] === BACKSLASH) at++;
    } else if ((byte | 0x20) === 0x7b || (byte | 0x20) === 0x7d) visit(at, (byte | 0x20) === 0x7b);
  }
}

/** Whether it has too many arrays and objects to parse safely. */
export function isDense(json: Bytes): boolean {
  if (json.length <= MAX_CONTAINERS) return false;
  let containers = 0;
  forEachBracket(json, (_, opens) => void (opens && containers++));
  return containers > MAX_CONTAINERS;
}

/** Returns the JSON, or throws if it is dense. */
export function sparse(json: Bytes, what: string): Bytes {
  if (isDense(json)) throw failure("limit_exceeded", { what, limit: MAX_CONTAINERS, unit: "arrays and objects" });
  return json;
}

/** An entry that is safe to parse: itself, or if it is dense, its outline, with `{}` for each value that has parts. */
export function skim(entry: Bytes): Bytes {
  if (!isDense(entry)) return entry;
  const outline = new Uint8Array(entry.length + EMPTY.length);
  let [length, copied, depth, kept] = [0, 0, 0, 0];
  const put = (bytes: Bytes): void => {
    outline.set(bytes, length);
    length += bytes.length;
  };
  forEachBracket(entry, (at, opens) => {
    if (depth > 0) {
      depth += opens ? 1 : -1;
      copied = at + 1;
    } else if (opens && ++kept <= MAX_CONTAINERS && isValueAt(entry, at)) {
      put(entry.subarray(copied, at));
      put(EMPTY);
      [depth, copied] = [1, at + 1];
    }
  });
  put(entry.subarray(copied));
  return sparse(outline.subarray(0, length), "An entry, without its values,");
}

const isValueAt = (entry: Bytes, at: number): boolean =>
  VALUE_KEY.test(fromUtf8(entry.subarray(Math.max(0, at - LONGEST_KEY), at)));
