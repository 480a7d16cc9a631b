// What a session gives an observer, and what it gets back.

import type { JsonObject } from "../../base/values/json.ts";

export const DEFAULT_BUDGET = 2_000;
export const MAX_BUDGET = 100_000;

/** Hands out the numbers in refs, each once in a vault's life. They need not be consecutive. */
export interface RefSource {
  /** The number that `take` would return. It prices refs that are not handed out yet. */
  peek(): number;
  take(): number;
  /** Whether another session was given this number. */
  isForeign(number: number): boolean;
}

/** One action's result. `detail` is short and may quote the page: it is escaped, and shortened to fit. */
export type ActionReport = { do: string; outcome: "ok" | "failed" | "skipped"; code?: string; detail?: string };

export type Format = "text" | "json";

export type ObserveOptions = {
  goal?: string;
  /** Only the units that hold this text, with their rows or headings. */
  find?: string;
  /** In tokens, for the whole reply. */
  budget?: number;
  /** A ref: only that unit and what it holds, or a heading's section. */
  within?: string;
  /** Reads on from an earlier reply, with that reply's goal and scope. */
  cursor?: string;
  /** An earlier state: answers with what changed, or with a reset and its reason. */
  since?: string;
  format?: Format;
  report?: readonly ActionReport[];
  engine?: string;
  /** At most this many tokens for the page itself, besides its messages, however large the budget. */
  glance?: number;
};

/** `text` alone is the whole reply. */
export type TextObservation = { state: string; cursor?: string; text: string };
/** Its JSON text is the whole reply. */
export type JsonObservation = JsonObject & { state: string; cursor?: string; units: JsonObject[] };
export type Observation = TextObservation | JsonObservation;

/** Counts tokens, exactly or by estimate. Fractions are welcome, since many small counts are added up. */
export type Tokenizer = {
  name: string;
  count(text: string): number;
  /** How much of a budget to leave unspent, in case a count is too low. */
  margin?(budget: number): number;
};
