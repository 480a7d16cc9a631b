import { CounterfoilError } from "../../base/errors/error.ts";
import { failure } from "../../base/errors/failure.ts";
import type { Awaitable } from "../../base/ports.ts";

/** Named queues. Tasks with one name run one at a time, in order; all others overlap. */
export class Queues {
  /** For each busy queue, those waiting. One live iterator serves them all, since a new one would skip each that left. */
  readonly #busy = new Map<string, { waiting: Set<() => void>; order: Iterator<() => void> }>();

  /** A signal that fires during the wait takes the task out of the queue, with `cancelled`. */
  async inTurn<Value>(name: string | undefined, task: () => Awaitable<Value>, signal?: AbortSignal): Promise<Value> {
    if (signal?.aborted) throw cancellation(signal);
    if (name === undefined) return task();
    const queue = this.#busy.get(name);
    if (queue) await turnIn(queue.waiting, signal);
    else {
      const waiting = new Set<() => void>();
      this.#busy.set(name, { waiting, order: waiting.values() });
    }
    try {
      return await task();
    } finally {
      const next = this.#busy.get(name)?.order.next().value;
      if (next) next();
      else this.#busy.delete(name);
    }
  }
}

/** Why a caller's signal fired: its own reason if that has a code, such as a daemon's `timeout`. */
export function cancellation(signal?: AbortSignal): CounterfoilError {
  return signal?.reason instanceof CounterfoilError ? signal.reason : failure("cancelled");
}

function turnIn(waiting: Set<() => void>, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const start = (): void => {
      waiting.delete(start);
      signal?.removeEventListener("abort", leave);
      resolve();
    };
    const leave = (): void => {
      waiting.delete(start);
      reject(cancellation(signal));
    };
    waiting.add(start);
    signal?.addEventListener("abort", leave, { once: true });
  });
}
