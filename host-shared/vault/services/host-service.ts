// What an embedder writes to lend dApps its own functions.

import type { Actor } from "../../base/values/entry.ts";
import type { JsonObject } from "../../base/values/json.ts";

export type ServiceCaller = {
  /** Who ran the intent. */
  actor: Actor;
  /** The dApp that is calling, unless the actor ran `service.NAME` itself. */
  dappId?: string;
  /** Unique to this call. A mutating call's is in the log before it starts, so pass it on to find its outcome later. */
  callId: string;
  /** Fires at the run's deadline, or when its caller cancels it. */
  signal: AbortSignal;
};

/**
 * Answers a dApp's `ctx.call(name, request)` with JSON. The answer is sealed, so a replay never calls it.
 * @example const price: ServiceFunction = ({ sku }) => prices.get(sku);
 */
// biome-ignore lint/suspicious/noExplicitAny: it is JSON, in a shape that only the embedder knows.
export type ServiceFunction = (request: any, caller: ServiceCaller) => unknown;

export type HostService = {
  /** It changes the world, so each call is written to the log before it starts, and is never repeated after a crash. */
  mutating?: boolean;
  /** Each call waits for `vault.approve` and `vault.resume`, unless a permit allows it. */
  approval?: boolean;
  run: ServiceFunction;
};

/** By name. A dApp or an agent needs the capability `service.NAME` for each. */
export type HostServices = Record<string, ServiceFunction | HostService>;

/**
 * The one error that a service can throw for a dApp to read. Its code arrives as `service.CODE`, and it is sealed in the log.
 * @example throw new ServiceError("declined", "The card was declined.", { attemptsLeft: 2 });
 */
export class ServiceError extends Error {
  override readonly name = "ServiceError";
  readonly code: string;
  readonly data: JsonObject;

  constructor(code: string, message: string, data: JsonObject = {}) {
    super(message);
    this.code = code;
    this.data = data;
  }
}
