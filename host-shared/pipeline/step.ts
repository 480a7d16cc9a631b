import type { CounterfoilError } from "../errors/error.ts";
import { errorOf, failure } from "../errors/failure.ts";
import type { Answer, Entry, Receipt } from "../protocol/entry.ts";
import { decodeJson, type Json } from "../protocol/json.ts";
import type { Layout, Widget } from "../protocol/widgets.ts";
import type { ReadBlob } from "./blobs.ts";

/** An intent that succeeded, with its entry durable. */
export type Step<Result = Json> = {
  result: Result;
  receipt: Receipt;
  widgets: Widget[];
  layout: Layout;
  entry: Entry;
  /** What its dApp printed. It is not in the log, so a repeat has none. */
  console: string[];
};

/** A service step's one effect, whose answer is its result. */
export function serviceEffect({ receipt, input, outcome }: Entry): Entry["input"]["effects"][number] | undefined {
  const aborted = "error" in outcome && outcome.error.code === "aborted";
  return receipt.dappId === null && !aborted ? input.effects[0] : undefined;
}

/** What an entry's caller is told. A service step's answer is read from its blob. */
export async function answerOf(entry: Entry, readBlob: ReadBlob): Promise<Answer> {
  const effect = serviceEffect(entry);
  return effect ? decodeJson<Answer>(await readBlob(effect.answer)) : entry.outcome;
}

/** The error for a caller whose step did not succeed, if it did not. */
export function errorIn(entry: Entry, answer: Answer): CounterfoilError | undefined {
  if ("error" in answer) return errorOf(answer.error);
  const settled = answer.result as { operation: number; status: string; summary: string };
  const unknown = entry.receipt.intent === "system.settle" && settled.status === "unknown";
  return unknown ? failure("outcome_unknown", settled) : undefined;
}
