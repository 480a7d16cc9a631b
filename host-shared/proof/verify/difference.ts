// Saying what is wrong with a step, in terms of what its reader can see in it.

import { CounterfoilError } from "../../base/errors/error.ts";
import type { Entry } from "../../base/values/entry.ts";
import type { Json, JsonObject } from "../../base/values/json.ts";
import type { Difference, Failed } from "./report.ts";

const LONGEST_VALUE = 120;
const LEAD_IN = 30;
const LONGEST_MESSAGE = 600;

const MISMATCHES: Record<string, string> = {
  sequence: "Another step stands in its place, so steps were dropped, added or reordered.",
  previousReceiptHash: "It does not follow from the step before it.",
  publicKey: "It is signed by another key than the steps before it.",
  inputHash: "Its input is not the one that was signed.",
  resultHash: "Its outcome is not the one that was signed.",
  receiptHash: "Its receipt is not the one that was signed.",
  previousStateRoot: "It does not start from the state that the steps before it left.",
  nextStateRoot: "Its writes do not lead to the state that it claims.",
};

export function shortenValue(text: string, length: number = LONGEST_MESSAGE): string {
  return text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;
}

/** Whatever stopped a check. An error with no code is a trap or a failed read, and must not pass either. */
export function failedBy(error: unknown): Failed {
  if (!(error instanceof CounterfoilError)) {
    const cause = error instanceof Error ? error.message : String(error);
    return { verdict: "failed", code: "unverifiable", message: shortenValue(`It could not be checked: ${cause}.`) };
  }
  const { code, message, data } = error;
  if (code !== "entry_mismatch") return { verdict: "failed", code, message: shortenValue(message) };
  const difference = brief({ path: `receipt.${data.field}`, recorded: data.found, replayed: data.expected });
  return { verdict: "failed", code, message: MISMATCHES[String(data.field)] ?? shortenValue(message), difference };
}

/** The first place where a step differs from its replay: its outcome first, since the hashes only follow from that. */
export function differenceFrom(entry: Entry, replayed: Json): Difference | undefined {
  const { input, outcome, receipt } = replayed as Record<keyof Entry, JsonObject>;
  const recorded = entry as unknown as Record<keyof Entry, JsonObject>;
  return (
    differenceAt("outcome", recorded.outcome, outcome) ??
    differenceAt("input", recorded.input, input) ??
    differenceAt("receipt", recorded.receipt, { ...recorded.receipt, ...receipt })
  );
}

/** The first place, at or under a path, where two values differ. */
export function differenceAt(path: string, recorded?: Json, replayed?: Json): Difference | undefined {
  if (recorded === replayed) return undefined;
  const isList = Array.isArray(recorded);
  if (!hasMembers(recorded) || !hasMembers(replayed) || isList !== Array.isArray(replayed)) {
    return brief({ path, recorded, replayed });
  }
  for (const key of new Set([...Object.keys(recorded), ...Object.keys(replayed)])) {
    const step = isList ? `[${key}]` : /^[a-z_]\w*$/i.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
    const found = differenceAt(path + step, memberOf(recorded, key), memberOf(replayed, key));
    if (found) return found;
  }
  return undefined;
}

const hasMembers = (value?: Json): value is JsonObject | Json[] => typeof value === "object" && value !== null;
const memberOf = (value: object, key: string): Json | undefined =>
  Object.hasOwn(value, key) ? (value as JsonObject)[key] : undefined;

/** A long value becomes an excerpt from where the two part, so that a report stays small. */
function brief({ path, recorded, replayed }: Difference): Difference {
  const textOf = (value?: Json): string => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));
  const [was, is] = [textOf(recorded), textOf(replayed)];
  let same = 0;
  while (same < was.length && was[same] === is[same]) same++;
  const start = Math.max(0, same - LEAD_IN);
  const excerpt = (text: string, value?: Json): Json | undefined =>
    text.length > LONGEST_VALUE
      ? shortenValue((start > 0 ? "…" : "") + text.slice(start).toWellFormed(), LONGEST_VALUE)
      : value;
  return { path: shortenValue(path, LONGEST_VALUE), recorded: excerpt(was, recorded), replayed: excerpt(is, replayed) };
}
