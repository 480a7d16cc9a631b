// Parsed, a small key or value takes up to thirty times its bytes. So untrusted JSON is counted before it is parsed.

import { failure } from "./errors/failure.ts";
import { type Bytes, fromUtf8, utf8 } from "./values/json.ts";

const MAX_PARTS = 1_000_000;
const [QUOTE, COMMA, COLON, BACKSLASH] = [0x22, 0x2c, 0x3a, 0x5c];
/** A bracket differs from its brace by the bit 0x20. */
const [OPEN_BRACE, CLOSE_BRACE] = [0x7b, 0x7d];
/** The members of an entry that hold a caller's or a dApp's values. */
const VALUE_KEY = /"(payload|request|result|data|value)":$/;
const LONGEST_KEY = '"payload":'.length;
const EMPTY = utf8("{}");

/** Calls `visit` at each bracket, brace, comma and colon outside a string, with what it adds to the depth. */
function forEachMark(json: Bytes, visit: (at: number, deeper: number) => void): void {
  for (let at = 0; at < json.length; at++) {
    const byte = json[at] as number;
    if (byte === QUOTE) {
      for (at++; at < json.length && json[at] !== QUOTE; at++) if (json[at] === BACKSLASH) at++;
    } else if (byte === COMMA || byte === COLON) visit(at, 0);
    else if ((byte | 0x20) === OPEN_BRACE) visit(at, 1);
    else if ((byte | 0x20) === CLOSE_BRACE) visit(at, -1);
  }
}

/** Whether it has too many keys and values to parse safely. */
export function isDense(json: Bytes): boolean {
  if (json.length <= MAX_PARTS) return false;
  let parts = 0;
  forEachMark(json, (_, deeper) => void (deeper >= 0 && parts++));
  return parts > MAX_PARTS;
}

/** Returns the JSON, or throws if it is dense. */
export function sparse(json: Bytes, what: string): Bytes {
  if (isDense(json)) throw failure("limit_exceeded", { what, limit: MAX_PARTS, unit: "keys and values" });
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
  forEachMark(entry, (at, deeper) => {
    if (depth > 0) {
      depth += deeper;
      copied = at + 1;
    } else if (deeper > 0 && ++kept <= MAX_PARTS && isValueAt(entry, at)) {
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
