import { failure } from "../errors/failure.ts";

/** Enough for any value that the kernel accepts. It also ends a cycle. */
const MAX_DEPTH = 128;

/**
 * JSON text of a caller's value. `JSON.stringify` would turn NaN, a Date or a Map into something else without a word,
 * so those are refused here. What JSON text can show, such as a float, is left for the kernel to judge.
 */
export function strictJson(value: unknown): string {
  const path: (string | number)[] = [];
  const problem = findProblem(value, path);
  if (problem === undefined) return JSON.stringify(value);
  const steps = path.map((step) => (typeof step === "number" ? `[${step}]` : `.${step}`));
  throw failure("invalid_json", { path: steps.join("").replace(/^\./, ""), ...problem });
}

/** On finding one, leaves `path` pointing at it. */
function findProblem(value: unknown, path: (string | number)[]): { problem: string; type?: string } | undefined {
  if (typeof value === "string" || typeof value === "boolean" || value === null) return undefined;
  if (typeof value === "number") return Number.isFinite(value) ? undefined : { problem: "type", type: String(value) };
  if (typeof value !== "object") return { problem: "type", type: typeof value };
  if (path.length > MAX_DEPTH) return { problem: "depth" };

  const isArray = Array.isArray(value);
  const prototype = Object.getPrototypeOf(value);
  if (!isArray && prototype !== null && Object.getPrototypeOf(prototype) !== null) {
    return { problem: "type", type: value.constructor?.name ?? "object" };
  }
  for (const key of isArray ? value.keys() : Object.keys(value)) {
    path.push(key);
    const found = findProblem((value as Record<string | number, unknown>)[key], path);
    if (found) return found;
    path.pop();
  }
  return undefined;
}
