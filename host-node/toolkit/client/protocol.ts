// What passes over the daemon's socket.

import type { JsonObject } from "../../../host-shared/base/values/json.ts";
import type { ToolRequest } from "../../../host-shared/catalog/dispatch/call.ts";
import type { Reply, ReplyError } from "../../../host-shared/catalog/envelope.ts";

export const PROTOCOL = 1;
export const MIN_FRAME_BUDGET = 1024;
/** The largest message that the daemon takes: room for the kernel's largest payload, typed loosely and escaped. */
export const MAX_REQUEST = 40 << 20;
/** An installation. Of two that differ, the one installed later serves the vault. */
export type Build = { version: string; id: string; catalog: string; installed: number };

/** `protocol`, `build`, `vault` and `credential` keep their meaning in every release, so that upgrades can be agreed. */
export type Hello = {
  protocol: number;
  build: Build;
  /** The folder's canonical path. */
  vault: string;
  credential: string;
  /** An agent's name. */
  name?: string;
  /** Asks for a default tab that no other connection sees, and that goes when this one closes. */
  ownTab?: boolean;
  /** For each call. */
  deadlineMs: number;
  /** The largest frame that the client takes. */
  frameBudget: number;
};

export type Welcome = { publicKey: string; notices: string[] };

export type ToDaemon = (ToolRequest & { id: number }) | { cancel: number };

/**
 * `superseded` tells a newer build that the daemon is stopping for its sake. `bye` is the last message of a daemon that
 * has stopped, and says that no unanswered call was begun.
 */
export type ToClient =
  | { welcome: Welcome }
  | { refused: ReplyError }
  | { id: number; reply: Reply }
  | { progressOf: number; progress: JsonObject }
  | { superseded: true }
  | { bye: true };
