import type { Awaitable } from "../ports.ts";

/** Named queues. Tasks with one name run one at a time, in order; all others overlap. */
export class Queues {
  /** For each busy queue, those waiting. */
  readonly #waiting = new Map<string, (() => void)[]>();

  async inTurn<Value>(name: string | undefined, task: () => Awaitable<Value>): Promise<Value> {
    if (name === undefined) return task();
    const waiting = this.#waiting.get(name);
    if (waiting) await new Promise<void>((resolve) => waiting.push(resolve));
    else this.#waiting.set(name, []);
    try {
      return await task();
    } finally {
      const next = this.#waiting.get(name)?.shift();
      if (next) next();
      else this.#waiting.delete(name);
    }
  }
}
