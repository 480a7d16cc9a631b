// Reading entries that anyone may have written.

import { failure } from "./errors/failure.ts";
import type { History } from "./ports.ts";
import type { Effect, Entry } from "./values/entry.ts";
import { type Bytes, decodeJson, type Hash, isCount, isHash, isObject, type JsonObject } from "./values/json.ts";

/** Sequences, with both ends included. */
export type StepRange = { from?: number; to?: number };

/** The last moment that a `Date` can hold. */
export const END_OF_TIME = 8.64e15;

/** Parses an entry, and checks the types of what readers rely on. Whether it is true is the verifier's question. */
export function parseEntry(bytes: Bytes): Entry {
  let entry: Entry;
  try {
    entry = decodeJson<Entry>(bytes);
  } catch {
    throw failure("entry_malformed", { what: "is not JSON" });
  }
  const part = malformedPart(entry);
  if (part) throw failure("entry_malformed", { what: `has no well-formed ${part}` });
  return entry;
}

function malformedPart(entry: Entry | null): string | undefined {
  const { receipt, input, outcome } = entry ?? {};
  const hasReceipt =
    isCount(receipt?.sequence) &&
    isCount(receipt.timestamp) &&
    receipt.timestamp <= END_OF_TIME &&
    typeof receipt.intent === "string" &&
    typeof receipt.publicKey === "string" &&
    typeof receipt.receiptHash === "string" &&
    typeof receipt.signature === "string" &&
    (receipt.dappId === null || typeof receipt.dappId === "string");
  if (!hasReceipt) return "receipt";

  const hasInput =
    typeof input?.actor?.role === "string" &&
    typeof (input.actor.name ?? "") === "string" &&
    isCount(input.runtime?.rules) &&
    Array.isArray(input.effects) &&
    input.effects.every(isEffect);
  if (!hasInput) return "input";

  const hasOutcome =
    Array.isArray(outcome?.widgets) &&
    Array.isArray(outcome.writes) &&
    outcome.writes.every((write) => typeof write?.space === "string" && typeof write.key === "string") &&
    ("error" in outcome
      ? typeof outcome.error?.code === "string" && isObject(outcome.error.data)
      : "result" in outcome);
  return hasOutcome ? undefined : "outcome";
}

function isEffect(effect: Effect | null): boolean {
  return (
    typeof effect?.action === "string" &&
    isHash(effect.answer) &&
    Array.isArray(effect.blobs) &&
    effect.blobs.every(isHash) &&
    Array.isArray(effect.operations)
  );
}

/** The bytes of the entries from one sequence to another, in batches. The history must hold the first. */
export async function* batchesOf(history: History, from: number, to: number): AsyncGenerator<Bytes[]> {
  let left = to - from + 1;
  if (left <= 0) return;
  for await (const batch of history.entries(from)) {
    yield batch.length > left ? batch.slice(0, left) : batch;
    left -= batch.length;
    if (left <= 0) return;
  }
}

/**
 * The entries of a vault, a log or an export, in order. It does not verify them.
 * @example for await (const { receipt } of readLog(await openHistory("audit.cfx"))) console.log(receipt.intent);
 */
export async function* readLog(
  history: History & { from?: number },
  { from = 0, to = Number.POSITIVE_INFINITY }: StepRange = {},
): AsyncGenerator<Entry> {
  for await (const batch of batchesOf(history, Math.max(from, history.from ?? 0), to)) {
    for (const bytes of batch) yield parseEntry(bytes);
  }
}

/** The source that a step installed, which is never pruned. */
export function codeNamedBy(entry: Entry): Hash | undefined {
  return entry.receipt.intent === "system.install" ? payloadBlob(entry, "sourceHash") : undefined;
}

/** Every blob that an entry names, code included. */
export function blobsNamedBy(entry: Entry): Hash[] {
  const { intent } = entry.receipt;
  const writesAhead = intent === "system.ask" || intent === "system.dispatched";
  const own = writesAhead ? payloadBlob(entry, "detail") : codeNamedBy(entry);
  const sealed = entry.input.effects.flatMap(({ answer, blobs }) => [answer, ...blobs]);
  return own ? [own, ...sealed] : sealed;
}

/** A refused step's payload is only what its caller said, and names nothing. */
function payloadBlob({ input, outcome }: Entry, member: string): Hash | undefined {
  const hash = (input.payload as JsonObject | null)?.[member];
  return "result" in outcome && isHash(hash) ? hash : undefined;
}

/** An approved retry starts at its refused run's time, which is at most two days before. */
const LONGEST_RUN_MS = 3 * 86_400_000;

/** When a step was taken. Under rules 1, a clock that had once run ahead held all later timestamps there. */
export function timeOf({ input, receipt }: Pick<Entry, "input" | "receipt">): number {
  const wasHeld = input.runtime?.rules === 1 && isCount(input.time) && receipt.timestamp - input.time > LONGEST_RUN_MS;
  return wasHeld ? input.time : receipt.timestamp;
}
