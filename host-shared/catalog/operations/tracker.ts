import { CounterfoilError } from "../../base/errors/error.ts";
import { failure } from "../../base/errors/failure.ts";
import type { Clock } from "../../base/ports.ts";
import type { Actor } from "../../base/values/entry.ts";
import type { Json, JsonObject } from "../../base/values/json.ts";
import type { Wording } from "../../proof/audit/wording.ts";
import type { Vault } from "../../vault/vault.ts";
import {
  isVisibleTo,
  type LongTool,
  type Operation,
  type OperationKind,
  type Operations,
  type Options,
  waitFor,
} from "../operation.ts";
import type { ToolResult } from "../tool.ts";
import { DispatchedChanges } from "./changes.ts";
import type { Jobs } from "./jobs.ts";
import { Requests } from "./requests.ts";

/** The steps that can close an approval, besides a retry. A new question can replace an older one. */
const DECISIONS = new Set(["system.approve", "system.reject", "system.withdraw", "system.ask"]);

/** Finds each operation among the kinds, and wakes those who wait for one. */
export class OperationTracker implements Operations {
  readonly #jobs: Jobs;
  readonly #requests: Requests;
  /** By the first letter of their ids. */
  readonly #kinds: Record<string, OperationKind>;
  readonly #waiters = new Set<() => void>();
  #closing = false;

  constructor(vault: Vault, jobs: Jobs, clock: Clock, wordings: Wording[]) {
    const changes = new DispatchedChanges(vault, wordings);
    this.#jobs = jobs;
    this.#requests = new Requests(vault, changes, clock);
    this.#kinds = { a: this.#requests, s: changes, j: jobs };
    jobs.onChange = () => this.#wake();
    vault.subscribe((entry) => {
      if (changes.notice(entry) || DECISIONS.has(entry.receipt.intent) || entry.input.retries) this.#wake();
    });
  }

  /** Whether the daemon is working for a caller who may have gone. */
  get busy(): boolean {
    return this.#jobs.busy;
  }

  open(): Promise<void> {
    return this.#jobs.open();
  }

  /** Ends every wait with things as they stand. */
  async close(): Promise<void> {
    this.#closing = true;
    this.#wake();
    await this.#jobs.close();
  }

  start(tool: LongTool, input: JsonObject, options: Options): Promise<string> {
    return this.#jobs.start(tool, input, options);
  }

  live(actor: Actor): Operation[] {
    const all = Object.values(this.#kinds).flatMap((kind) => kind.live());
    return all.filter((operation) => isVisibleTo(actor, operation.actor)).map((operation) => seenBy(actor, operation));
  }

  async status(id: string, actor: Actor): Promise<Operation> {
    return seenBy(actor, (await this.#find(id, actor)).operation);
  }

  async wait(id: string, timeoutMs: number, options: Options): Promise<ToolResult> {
    const { actor, signal, deadlineMs = Number.POSITIVE_INFINITY } = options;
    // A request that is approved at the last moment must still have time to be sent.
    const end = performance.now() + Math.min(timeoutMs, deadlineMs / 2);
    for (;;) {
      // Listens before looking, so that nothing can happen unheard in between.
      const change = this.#nextChange(end - performance.now(), signal);
      try {
        const { kind, operation } = await this.#find(id, actor);
        const outcome = await kind.outcome(operation, options);
        if (outcome) return outcome;
        if (seenBy(actor, operation).token || this.#closing || performance.now() >= end) {
          const isPending = kind === this.#requests && operation.status === "waiting";
          return isPending ? await this.#requests.resume(id, options) : standing(seenBy(actor, operation));
        }
        await change.heard;
        signal.throwIfAborted();
      } finally {
        change.stop();
      }
    }
  }

  async continue(id: string, token: string, input: Json | undefined, options: Options): Promise<void> {
    const { kind } = await this.#find(id, options.actor);
    // Read again with no await before its use, so that two callers cannot both spend one token.
    const operation = kind.live().find((live) => live.id === id);
    if (!operation || !kind.continue || seenBy(options.actor, operation).token !== token) {
      const message = `That token does not continue ${id}: it has been used, or was never its token.`;
      throw new CounterfoilError("token_spent", message);
    }
    await kind.continue(operation, input, options);
  }

  async cancel(id: string, options: Options): Promise<void> {
    const { kind, operation } = await this.#find(id, options.actor);
    const { status } = operation;
    if (status === "cancelled") return;
    if (!kind.cancel || !(status === "waiting" || (status === "running" && kind === this.#jobs))) {
      const why = status === "running" ? "it is being sent" : `it has ended as ${status}`;
      throw new CounterfoilError("too_late", `${id} cannot be cancelled: ${why}.`);
    }
    await kind.cancel(operation, options);
  }

  async #find(id: string, actor: Actor): Promise<{ kind: OperationKind; operation: Operation }> {
    const kind = this.#kinds[id.charAt(0)];
    const operation = await kind?.find(id);
    if (kind && operation && isVisibleTo(actor, operation.actor)) return { kind, operation };
    throw failure("not_found", { what: `operation ${JSON.stringify(id.slice(0, 40))}` });
  }

  #nextChange(timeoutMs: number, signal: AbortSignal): { heard: Promise<void>; stop(): void } {
    let wake = (): void => {};
    const heard = new Promise<void>((resolve) => (wake = () => resolve()));
    const timer = setTimeout(wake, Math.ceil(timeoutMs));
    this.#waiters.add(wake);
    signal.addEventListener("abort", wake);
    const stop = (): void => {
      clearTimeout(timer);
      this.#waiters.delete(wake);
      signal.removeEventListener("abort", wake);
    };
    return { heard, stop };
  }

  #wake(): void {
    for (const wake of this.#waiters) wake();
  }
}

/** An agent gets the token only when the move is its own. */
function seenBy(actor: Actor, operation: Operation): Operation {
  return actor.role === "operator" || operation.owner === "agent" ? operation : { ...operation, token: undefined };
}

function standing(operation: Operation): ToolResult {
  const { id, status, token, progress } = operation;
  const next = token ? { id: "operation.continue", input: { id, token } } : waitFor(id);
  const running = status === "running" ? { id, progress } : undefined;
  return { data: operation, next, running, presentedBy: "operation.status" };
}
