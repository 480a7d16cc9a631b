import type { Json } from "../../base/values/json.ts";
import type { IntentRequest } from "./intent-request.ts";
import type { Pacer } from "./pacer.ts";
import type { Programs } from "./programs.ts";
import type { Queues } from "./queues.ts";
import type { Service } from "./service.ts";
import type { ServiceHost } from "./service-host.ts";

/** A revoke is not among these, so that it can stop a run that is under way. */
const WAIT_IN_DAPP_QUEUE = new Set(["system.install", "system.uninstall", "system.grant"]);

type Task<Value> = (service?: Service) => Promise<Value>;

/** Decides when an intent runs: after others with its key, then after others of its dApp or session, then when the thread is free. */
export class Scheduler {
  readonly #queues: Queues;
  readonly #pacer: Pacer;
  readonly #programs: Programs;
  readonly #services: ServiceHost;

  constructor(queues: Queues, pacer: Pacer, programs: Programs, services: ServiceHost) {
    this.#queues = queues;
    this.#pacer = pacer;
    this.#programs = programs;
    this.#services = services;
  }

  /** Runs the task in the request's turn, and gives it the service that offers the action, if one does. */
  inTurn<Value extends object>(request: IntentRequest<Json>, task: Task<Value>): Promise<Value> {
    return this.#queues.inTurn(keyQueueOf(request), () => this.#inRouteQueue(request, task), request.signal);
  }

  async #inRouteQueue<Value extends object>(request: IntentRequest<Json>, task: Task<Value>): Promise<Value> {
    // A dApp that is older than a service's prefix keeps its actions.
    const loading = this.#programs.ownerOf(request.action) ? undefined : this.#services.load(request.action);
    const service = loading && (await loading);
    for (;;) {
      const queue = this.#routeQueueOf(request, service);
      // An install that commits during the wait can give the action to another dApp, and so to another queue.
      const start = (): Promise<Value> | undefined =>
        queue === this.#routeQueueOf(request, service) ? task(service) : undefined;
      const value = await this.#queues.inTurn(queue, () => this.#pacer.pace(start), request.signal);
      if (value) return value;
    }
  }

  #routeQueueOf({ action, payload, actor, connection }: IntentRequest<Json>, service?: Service): string | undefined {
    if (service) {
      const queue = service.queue?.({ action, request: payload, actor, connection });
      return queue && `service ${queue}`;
    }
    const target = payload as { manifest?: { id?: string }; dappId?: string } | null;
    const dappId = WAIT_IN_DAPP_QUEUE.has(action)
      ? (target?.manifest?.id ?? target?.dappId)
      : this.#programs.ownerOf(action);
    return typeof dappId === "string" ? `dapp ${dappId}` : undefined;
  }
}

/** Calls that share an idempotency key go one at a time, so that the second finds the first's record. */
function keyQueueOf({ actor, idempotencyKey }: IntentRequest): string | undefined {
  return idempotencyKey === undefined ? undefined : `key ${JSON.stringify([actor?.role, actor?.name, idempotencyKey])}`;
}
