// Schemas that several tools share, and how input is checked against one.

import * as z from "zod/mini";
// Not `z.core.toDotPath`, which would keep all of that namespace, with every locale, in the bundle.
import { toDotPath } from "zod/v4/core";
import { failure } from "../base/errors/failure.ts";

const UNIT_MS = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

export const described = <Schema extends z.ZodMiniType>(schema: Schema, description: string): Schema =>
  schema.check(z.describe(description)) as Schema;

export const optional = <Schema extends z.ZodMiniType>(schema: Schema, about: string): z.ZodMiniOptional<Schema> =>
  z.optional(described(schema, about));

export const nothing = z.strictObject({});
export const sequence = z.int().check(z.gte(0));
export const actor = z.object({ role: z.enum(["operator", "agent"]), name: z.optional(z.string()) });

/** A length of time as people type it: `90s`, `15m`, `1.5h`, `7d`, `2w`. */
export function durationMs(typed: string, path: string): number {
  const [, amount, unit] = /^(\d{1,6}(?:\.\d+)?) ?([smhdw])$/.exec(typed.trim().toLowerCase()) ?? [];
  const ms = Math.round(Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS]);
  if (ms > 0) return ms;
  throw failure("invalid_input", { path, problem: "must be a length of time, such as 90s, 15m, 2h or 7d" });
}

export function checkInput<Schema extends z.ZodMiniObject>(schema: Schema, given: unknown): z.output<Schema> {
  const { data, error } = schema.safeParse(given);
  if (!error) return data;
  // A misspelt field explains the missing one.
  const issue = error.issues.find(({ code }) => code === "unrecognized_keys") ?? (error.issues[0] as z.core.$ZodIssue);
  if (issue.code === "unrecognized_keys") {
    const problem = `is not a field. The fields are: ${Object.keys(schema.shape).join(", ") || "none"}`;
    throw failure("invalid_input", { path: JSON.stringify(issue.keys[0]?.slice(0, 40)), problem });
  }
  const path = toDotPath(issue.path) || "The input";
  const isMissing = issue.path.length === 1 && Object(given)[path] === undefined;
  throw failure("invalid_input", { path, problem: isMissing ? "is required" : problemOf(issue) });
}

function problemOf(issue: z.core.$ZodIssue): string {
  if (issue.code === "invalid_value") return `must be one of ${issue.values.join(", ")}`;
  if (issue.code === "too_small") return issue.origin === "number" ? `must be at least ${issue.minimum}` : "is empty";
  if (issue.code === "too_big") return `must be at most ${issue.maximum}`;
  if (issue.code !== "invalid_type") return "is not valid";
  if (issue.expected === "int" || issue.expected === "number") return "must be a whole number";
  return `must be ${/^[aeiou]/.test(issue.expected) ? "an" : "a"} ${issue.expected}`;
}
