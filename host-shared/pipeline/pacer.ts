import type { Awaitable, Platform } from "../ports.ts";

/** Long enough for a batch of small steps, and short enough that their signatures and appends overlap the next. */
const TURN_MS = 4;

const pacers = new WeakMap<Platform, Pacer>();

/**
 * Shares the thread between every vault in a process and their host. Work that waits for nothing would otherwise follow
 * other work without a break, and neither the disk nor the embedder's own requests would be heard until all had run.
 */
export class Pacer {
  readonly #platform: Platform;
  /** When this turn's first task started. */
  #began?: number;
  readonly #waiting: (() => void)[] = [];

  static of(platform: Platform): Pacer {
    const pacer = pacers.get(platform) ?? new Pacer(platform);
    pacers.set(platform, pacer);
    return pacer;
  }

  private constructor(platform: Platform) {
    this.#platform = platform;
  }

  /** Starts a task now or, if this turn of the event loop has had its share, in a later one. Tasks start in order. */
  pace<Value>(task: () => Awaitable<Value>): Awaitable<Value> {
    if (!this.#platform.nextTurn) return task();
    if (this.#began === undefined) void this.#takeTurns();
    else if (this.#waiting.length > 0 || this.#isSpent) {
      // As a reaction, the task keeps its caller's asynchronous context.
      return new Promise<void>((start) => this.#waiting.push(start)).then(task);
    }
    return task();
  }

  get #isSpent(): boolean {
    return performance.now() - (this.#began as number) > TURN_MS;
  }

  async #takeTurns(): Promise<void> {
    this.#began = performance.now();
    // A turn that began in a timer or in I/O is followed at once by this one's end, so it needs a second.
    await this.#platform.nextTurn?.();
    if (this.#waiting.length > 0) await this.#platform.nextTurn?.();
    while (this.#waiting.length > 0) {
      this.#began = performance.now();
      let started = 0;
      // Each wait lets that task run, so that its time counts before the next is started.
      do await this.#waiting[started++]?.();
      while (started < this.#waiting.length && !this.#isSpent);
      this.#waiting.splice(0, started);
      await this.#platform.nextTurn?.();
    }
    this.#began = undefined;
  }
}
