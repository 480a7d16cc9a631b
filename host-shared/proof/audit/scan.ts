// Reading a range of a log as bytes, in either direction, past the stretches that cannot hold what is wanted.

import { batchesOf, type StepRange } from "../../base/log-entries.ts";
import type { History, Span } from "../../base/ports.ts";
import type { Bytes } from "../../base/values/json.ts";

/** An excerpt begins at `from`, and an open store knows its `length`. */
export type Scannable = History & { from?: number; length?: number };

export type Order = "oldest" | "newest";
export type Scan = StepRange & { order?: Order; mayHold?(span: Span): boolean };
export type Placed = { step: number; bytes: Bytes };

/** Going backwards, each window is read forwards and turned round. They start small, so that first results come soon. */
const FIRST_WINDOW = 64;
const LARGEST_WINDOW = 4096;

/** For a caller who knows that the history reaches that far, which saves counting its steps. */
export function withLength(history: Scannable, length: number): Scannable {
  return { from: history.from, length, entries: (from) => history.entries(from), blob: (hash) => history.blob(hash) };
}

/** The sequence after the last step, or after `to` if that comes first. */
export async function endOf(history: Scannable, to = Number.POSITIVE_INFINITY): Promise<number> {
  if (history.length !== undefined) return Math.min(history.length, to + 1);
  let end = history.outline?.().at(-1)?.to ?? history.from ?? 0;
  for await (const batch of batchesOf(history, end, to)) end += batch.length;
  return Math.min(end, to + 1);
}

function rangesOf(history: Scannable, from: number, to: number, mayHold: Scan["mayHold"]): [number, number][] {
  const ranges: [number, number][] = [];
  let start = from;
  for (const span of (mayHold && history.outline?.()) ?? []) {
    if (span.to < start || span.from > to || mayHold?.(span)) continue;
    if (span.from > start) ranges.push([start, span.from - 1]);
    start = span.to + 1;
  }
  return start <= to ? [...ranges, [start, to]] : ranges;
}

async function* forwards(history: History, from: number, to: number): AsyncGenerator<Placed[]> {
  let step = from;
  for await (const batch of batchesOf(history, from, to)) yield batch.map((bytes) => ({ step: step++, bytes }));
}

/** Entries in batches, none of them empty. */
export async function* scanLog(history: Scannable, { order, mayHold, ...range }: Scan): AsyncGenerator<Placed[]> {
  const first = Math.max(range.from ?? 0, history.from ?? 0);
  if (order !== "newest") {
    for (const [from, to] of rangesOf(history, first, range.to ?? Number.POSITIVE_INFINITY, mayHold)) {
      yield* forwards(history, from, to);
    }
    return;
  }
  let size = FIRST_WINDOW;
  for (const [from, last] of rangesOf(history, first, (await endOf(history, range.to)) - 1, mayHold).reverse()) {
    for (let to = last; to >= from; to -= size, size = Math.min(2 * size, LARGEST_WINDOW)) {
      const batches = [];
      for await (const batch of forwards(history, Math.max(from, to - size + 1), to)) batches.push(batch);
      for (const batch of batches.reverse()) yield batch.reverse();
    }
  }
}
