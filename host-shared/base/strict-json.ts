import { type Bound, bounded, overBound } from "./bound.ts";
import { failure } from "./errors/failure.ts";

/** Enough for any value that the kernel accepts. It also ends a cycle. */
const MAX_DEPTH = 128;
const UNBOUNDED: Bound = { what: "A value", limit: Number.POSITIVE_INFINITY };

type Problem = { problem: string; type?: string };

/** `room` is the limit less a low count of the text so far, so that a huge value is refused without being read through. */
type Walk = { path: (string | number)[]; room: number };

/**
 * JSON text of a caller's value. `JSON.stringify` would turn NaN, a Date or a Map into something else without a word,
 * so those are refused here. What JSON text can show, such as a float, is left for the kernel to judge. `root` begins
 * the path in an error.
 */
export function strictJson(value: unknown, bound: Bound = UNBOUNDED, root?: string): string {
  const walk: Walk = { path: root ? [root] : [], room: bound.limit };
  const problem = findProblem(value, walk);
  if (problem === undefined) return bounded(JSON.stringify(value), bound);
  if (walk.room < 0) throw overBound(bound);
  const steps = walk.path.map((step) => (typeof step === "number" ? `[${step}]` : `.${step}`));
  throw failure("invalid_json", { path: steps.join("").replace(/^\./, ""), ...problem });
}

/** On finding one, leaves `path` pointing at it. */
function findProblem(value: unknown, walk: Walk): Problem | undefined {
  walk.room -= typeof value === "string" ? value.length + 2 : 1;
  if (walk.room < 0) return { problem: "size" };
  if (typeof value === "string" || typeof value === "boolean" || value === null) return undefined;
  if (typeof value === "number") return Number.isFinite(value) ? undefined : { problem: "type", type: String(value) };
  if (typeof value !== "object") return { problem: "type", type: typeof value };
  if (walk.path.length > MAX_DEPTH) return { problem: "depth" };

  const isArray = Array.isArray(value);
  const prototype = Object.getPrototypeOf(value);
  if (!isArray && prototype !== null && Object.getPrototypeOf(prototype) !== null) {
    return { problem: "type", type: value.constructor?.name ?? "object" };
  }
  for (const key of isArray ? value.keys() : Object.keys(value)) {
    walk.path.push(key);
    walk.room -= typeof key === "string" ? key.length + 4 : 1;
    const found = findProblem((value as Record<string | number, unknown>)[key], walk);
    if (found) return found;
    walk.path.pop();
  }
  return undefined;
}
