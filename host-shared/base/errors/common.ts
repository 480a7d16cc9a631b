import type { Explanations } from "./error.ts";

/** Codes that any part may raise. */
export const commonErrors = {
  /** `path` names the field, and `problem` finishes the sentence: "budget" "must be a whole number". */
  invalid_input: ({ path, problem }: { path: string; problem: string }) => `${path} ${problem}.`,
  limit_exceeded: ({ what, limit, unit }: { what: string; limit: number; unit?: string }) =>
    `${what} is over the limit of ${String(limit).replace(/\B(?=(\d{3})+$)/g, ",")}${unit ? ` ${unit}` : ""}.`,
  unsupported: ({ feature, remedy }: { feature: string; remedy?: string }) =>
    `${feature} is not supported.${remedy ? ` ${remedy}` : ""}`,
  not_found: ({ what }: { what: string }) => `There is no ${what}.`,
  timeout: ({ what, ms }: { what: string; ms: number; retryable?: boolean }) => `${what} took longer than ${ms} ms.`,
  cancelled: () => "The caller cancelled this run.",
  internal_error: ({ action }: { action: string }) =>
    `${action} failed inside Counterfoil. This is a bug; please report it.`,
} satisfies Explanations;
