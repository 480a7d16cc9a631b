// What every call answers with. Clients import only the types.

import { diskFull, isDiskFull } from "../base/errors/disk-full.ts";
import type { Receipt } from "../base/values/entry.ts";
import type { JsonObject } from "../base/values/json.ts";

/** The call to make next, for both adapters. Only the dispatcher writes one. */
export type Next = { tool?: string; arguments: JsonObject; command?: string };

/** How much of what was asked for an answer holds. */
export type Coverage = JsonObject & { complete: boolean };

export type JobProgress = { done: number; total?: number; unit: string };

export type ReplyError = { code: string; message: string; retryable: boolean; data?: JsonObject };

export type Envelope<Data = unknown> = ({ ok: true; data: Data } | { ok: false; error: ReplyError; data?: Data }) & {
  receipt?: Pick<Receipt, "sequence" | "receiptHash">;
  cursor?: string;
  coverage?: Coverage;
  next?: Next;
  /** Set while the work goes on in the daemon. `next` waits for it. */
  running?: { id: string; progress?: JobProgress };
  /** What a dApp printed, and where it threw. */
  diagnostics?: { stack?: string; console: string[] };
};

/** Text for a person. The terminal decides what a tone looks like, and escapes all of it. */
export type Display = (string | { tone: TextStyle; text: string } | Table)[];
export type TextStyle = "good" | "bad" | "strong" | "faint";
export type Table = { head?: string[]; rows: string[][] };

/** A table, or a sentence when it has no rows. */
export const tableOr = (empty: string, head: string[], rows: string[][]): Display => [
  rows.length > 0 ? { head, rows } : empty,
];

/** Who reads the answer. A program gets `data`; in its place a person gets `display` and a model gets `text`. */
export type Audience = "program" | "person" | "model";

/** `data` is in base64. */
export type ReplyImage = { type: string; data: string };

export type Reply<Data = unknown> = Envelope<Data> & {
  image?: ReplyImage;
  display?: Display;
  text?: string;
  mcpResult?: string;
};

/** The envelope for anything thrown. An error without a code of ours is a bug. */
export function failed(thrown: unknown): Envelope<never> & { ok: false } {
  const { name, code, message, retryable, data, receipt, diagnostics } = Object(
    isDiskFull(thrown) ? diskFull(thrown) : thrown,
  );
  if (name !== "CounterfoilError") {
    const said = `${message ?? thrown}. This is a bug in Counterfoil; please report it.`;
    return { ok: false, error: { code: "internal_error", message: said, retryable: false } };
  }
  const error = { code, message, retryable, data: Object.keys(data).length > 0 ? data : undefined };
  return { ok: false, error, receipt: briefReceipt(receipt), diagnostics };
}

export function briefReceipt(receipt: Envelope["receipt"]): Envelope["receipt"] {
  return receipt && { sequence: receipt.sequence, receiptHash: receipt.receiptHash };
}
