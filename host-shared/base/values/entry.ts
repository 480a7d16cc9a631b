// The log's record. docs/protocol.md defines each field.

import type { Hash, Json, JsonObject } from "./json.ts";
import type { Widget } from "./widgets.ts";

/** Who asked. The credential decides the role; the name is asserted. */
export type Actor = { role: "operator"; name?: string } | { role: "agent"; name: string };

/** An error as the log holds it: no prose, so wording can improve without changing a hash. */
export type Fault = { code: string; data: JsonObject };

export type Entry = { receipt: Receipt; input: Input; outcome: Outcome };

export type Receipt = {
  version: 2;
  sequence: number;
  timestamp: number;
  publicKey: string;
  intent: string;
  /** Null for system and service steps, as is `codeHash`. */
  dappId: string | null;
  codeHash: Hash | null;
  capabilitiesDeclared: string[];
  capabilitiesUsed: string[];
  inputHash: Hash;
  resultHash: Hash;
  previousStateRoot: Hash;
  nextStateRoot: Hash;
  previousReceiptHash: Hash | null;
  receiptHash: Hash;
  signature: string;
};

export type Input = {
  action: string;
  payload: Json;
  actor: Actor;
  /** When the run started, in ms. */
  time: number;
  /** 32 hex digits. */
  seed: string;
  idempotencyKey?: string;
  /** Stands for the payload in the idempotency record, where a service concealed part of it. */
  fingerprint?: Hash;
  /** Set when the run takes up one that asked for this approval, having made these changes. */
  retries?: { approval: string; made: MadeChange[] };
  effects: Effect[];
  /** `planner` is the code hash of the planner that drew the widgets. */
  runtime: { rules: number; sandbox: string; planner: Hash | null };
};

/** A change that a run has made: the index of its effect, its `system.dispatched` step, and its line for the log. */
export type MadeChange = { effect: number; operation?: number; summary: string };

/** One call to a service, sealed. */
export type Effect = {
  action: string;
  request: Json;
  /** The blob that holds the `Answer`. */
  answer: Hash;
  /** The answer's error code, if it failed. */
  error?: string;
  /** Other blobs that the answer names, such as HTTP bodies. */
  blobs: Hash[];
  /** The `system.dispatched` steps that this effect wrote ahead. Its run's entry closes those operations. */
  operations: number[];
  /** How many of those operations are known never to have left. */
  unsent?: number;
  /** Not performed again: a retry took it over from the run that had stopped for an approval. */
  reused?: true;
  /** Its error ended the run, and no dApp saw it. */
  ends?: true;
};

/** What a service said. `trace` is its own record for deriving that again, and no caller or dApp sees it. */
export type Answer = ({ result: Json } | { error: Fault }) & { trace?: Json };

/** A service step's result, or its error's data, is `{answer: Hash}`: the answer itself is a blob and can be pruned. */
export type Outcome = ({ result: Json } | { error: Fault }) & { widgets: Widget[]; writes: Write[] };

/** `space` is a dApp's id, `@dapps` or `@system`. A write with no `value` deletes its key. */
export type Write = { space: string; key: string; value?: Json };
