import type { Awaitable, Platform } from "../../base/ports.ts";

/** Long enough for a batch of small steps, and short enough that their signatures and appends overlap the next. */
const TURN_MS = 4;
/** A request needs several turns of I/O. After a stall they all get theirs, so that it does not meet a stall in each. */
const STALL_MS = 50;
const REST_MS = 15;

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
    else if (this.#waiting.length > 0 || this.#elapsed > TURN_MS) {
      // As a reaction, the task keeps its caller's asynchronous context.
      return new Promise<void>((start) => this.#waiting.push(start)).then(task);
    }
    return task();
  }

  get #elapsed(): number {
    return performance.now() - (this.#began as number);
  }

  async #takeTurns(): Promise<void> {
    this.#began = performance.now();
    await this.#platform.nextTurn?.();
    while (this.#waiting.length > 0) {
      if (this.#elapsed > STALL_MS) await this.#platform.nextTurn?.(REST_MS);
      this.#began = performance.now();
      let started = 0;
      // Each wait lets that task run, so that its time counts before the next is started.
      do await this.#waiting[started++]?.();
      while (started < this.#waiting.length && this.#elapsed <= TURN_MS);
      this.#waiting.splice(0, started);
      await this.#platform.nextTurn?.();
    }
    this.#began = undefined;
  }
}
