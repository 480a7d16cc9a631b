import { wordsOf } from "./failure.ts";
import { host } from "./host.ts";
import { clip, NativeError, stringify, toText } from "./intrinsics.ts";
import { createRandom } from "./random.ts";

/** All that a dApp finds on `globalThis`. Anything else that QuickJS defines is removed. */
const GLOBALS = `
  AggregateError Array ArrayBuffer BigInt BigInt64Array BigUint64Array Boolean DOMException DataView Date Error EvalError
  Float16Array Float32Array Float64Array Function Infinity Int16Array Int32Array Int8Array Iterator JSON Map Math NaN
  Number Object Promise Proxy RangeError ReferenceError Reflect RegExp Set String Symbol SyntaxError TypeError URIError
  Uint16Array Uint32Array Uint8Array Uint8ClampedArray WeakMap WeakSet atob btoa console decodeURI decodeURIComponent
  encodeURI encodeURIComponent escape eval globalThis isFinite isNaN parseFloat parseInt queueMicrotask undefined unescape`;

const MAX_LINES = 200;
const MAX_PRINTED = 16_000;
const MAX_LINE = 2000;

export function setUpGlobals(): void {
  const allowed = GLOBALS.trim().split(/\s+/);
  for (const name of Reflect.ownKeys(globalThis)) {
    if (!allowed.includes(name as string)) Reflect.deleteProperty(globalThis, name);
  }
  // Its call sites would hand a dApp the functions of this prelude.
  Reflect.deleteProperty(Error, "prepareStackTrace");
  // QuickJS compiles a template literal to a call of this, and the prelude frames its messages with templates.
  Object.defineProperty(String.prototype, "concat", { writable: false, configurable: false });
  Math.random = createRandom();
  const log = createLog();
  const console = { log, info: log, warn: log, error: log, debug: log };
  Object.defineProperty(globalThis, "console", { value: console, writable: true, configurable: true });
}

function createLog(): (...values: unknown[]) => void {
  let lines = 0;
  let printed = 0;
  let full = false;
  return (...values) => {
    if (full) return;
    full = ++lines > MAX_LINES || printed > MAX_PRINTED;
    let line = "";
    for (let index = 0; index < values.length; index++) line += (index === 0 ? "" : " ") + show(values[index]);
    line = full ? "… further output is left out" : clip(line, MAX_LINE);
    printed += line.length;
    host.print(line);
  };
}

function show(value: unknown): string {
  try {
    if (value instanceof NativeError) return wordsOf(value);
    return typeof value === "object" ? toText(stringify(value)) : toText(value);
  } catch {
    return "[unprintable]";
  }
}
