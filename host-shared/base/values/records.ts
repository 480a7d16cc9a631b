// What the kernel keeps in its own part of the state, and what it answers about it.

import type { Actor, MadeChange } from "./entry.ts";
import type { Hash, Json } from "./json.ts";

/** The payload of `system.ask` and `system.dispatched`. */
export type RecordedChange = {
  digest: Hash;
  summary: string;
  /** The blob that holds the `ChangeDetail`. */
  detail: Hash;
  run: { action: string; digest: Hash; seed: string; idempotencyKey?: string };
  /** The effect's index in its run. */
  effect: number;
  /** The hash of that effect's action and request. Rules 1 recorded none of this, nor the four members below. */
  call?: Hash;
  /** The run's seed, when only a retry of that run may use the approval. */
  boundTo?: string;
  /** In `system.ask` alone: the hashes of the run's effects so far, its changes so far, and the approval it retried. */
  earlier?: Hash[];
  made?: MadeChange[];
  replaces?: string;
  dappId?: string;
  origin?: string;
  path?: string;
  needsApproval?: boolean;
  /** The tool that is called, where permits decide. */
  permit?: ToolCall;
  /** In `system.ask` alone: a service's request, packed. */
  request?: Json;
};

export type Approval = {
  id: string;
  status: "pending" | "approved" | "rejected" | "used" | "stale";
  /** What a service is asked for. One that is over 64 KiB is only in the blob `change.detail`. */
  request?: Json;
  /** Who asked. */
  actor: Actor;
  change: RecordedChange;
  expires: number;
  /** The step that gave it its status, unless it is pending. */
  step?: number;
};

/** A change that was written ahead, and whose outcome no step has recorded yet. */
export type OpenOperation = { actor: Actor; change: RecordedChange };

/** What an idempotency key was used for. While it is `open`, a run that stopped for an approval may go on under it. */
export type IdempotencyRecord = { digest: Hash; sequence: number; open?: true };

/** Narrows an allowance to a folder, to one agent, or until a time in ms. */
export type AllowOptions = { submit?: boolean; path?: string; agent?: string; expires?: number };
export type Allowance = AllowOptions & { origin: string };

/** What the origin policy lets one caller do at one URL. */
export type Permits = {
  /** The operator allowed this origin by name, so it may be private. */
  named: boolean;
  /** A GET needs no approval, provided that the address is public or the origin is `named`. */
  read: boolean;
  /** Nor does a GET whose URL the caller composed. */
  compose: boolean;
  /** A standing grant covers POSTs. */
  submit: boolean;
  /** The caller is a dApp that may reach its own origins alone, so no approval can open another. */
  confined: boolean;
};

export type Decision = "allow" | "ask" | "deny";

/** An embedder's services are the tools of the server `service`. With `approval`, one asks unless a permit differs. */
export type ToolCall = { server: string; tool: string; approval?: boolean };

export type Permit = { server: string; decision: Decision; tool?: string; agent?: string; expires?: number };
