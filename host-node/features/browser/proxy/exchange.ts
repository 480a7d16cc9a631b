import { CounterfoilError } from "../../../../host-shared/base/errors/error.ts";
import type { Hash } from "../../../../host-shared/base/values/json.ts";
import type { PageRequest } from "./page-request.ts";

/** One request of a page, from its arrival at the proxy until it is answered or given up. */
export type Exchange = {
  request: PageRequest;
  signature: string;
  /** Fires when the page no longer wants it. */
  gone: AbortController;
  /** The step whose action led to it. Without one, the page made it by itself. */
  cause?: object;
  /** Nobody waits for it: it is a stream or a long poll. */
  isLasting?: boolean;
  /** Set once it is known to need an approval. `digest` is set once the operator has been asked. */
  held?: { summary: string; digest?: Hash };
};

/** Thrown where a request cannot leave in this step, and may in a later one. */
export class Postponed extends Error {}

/** Thrown for a request to a third party that would need an approval. */
export class Dropped extends Error {}

export const isApprovalRequired = (error: unknown): error is CounterfoilError =>
  error instanceof CounterfoilError && error.code === "approval_required";
