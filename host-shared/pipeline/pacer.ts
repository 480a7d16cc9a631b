import type { Awaitable, Platform } from "../ports.ts";

const STEPS_PER_TURN = 32;

/**
 * Steps that wait for nothing would follow one another without ever giving up the thread, and neither signatures nor the
 * disk nor the embedder's own work would be heard until the last had run.
 */
export class Pacer {
  readonly #platform: Platform;
  #steps = 0;
  #turn?: Promise<void>;

  constructor(platform: Platform) {
    this.#platform = platform;
  }

  /** Starts a step now, or in the next turn of the event loop if this one has had its share. */
  pace<Value>(step: () => Awaitable<Value>): Awaitable<Value> {
    this.#turn ??= this.#platform.nextTurn?.().then(() => {
      this.#steps = 0;
      this.#turn = undefined;
    });
    return ++this.#steps > STEPS_PER_TURN && this.#turn ? this.#turn.then(step) : step();
  }
}
