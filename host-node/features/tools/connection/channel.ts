import type { Transport } from "@modelcontextprotocol/client";

export const MAX_MESSAGE = 16 << 20;
export const TOO_LONG = `sent a message of over ${MAX_MESSAGE >> 20} MiB`;

/** What a server may send within one period without answering anything. */
const FLOOD = { ms: 10_000, lines: 20_000, bytes: 4 * MAX_MESSAGE };

/** The way to one server. `close` resolves once nothing of it is left. */
export type Channel = { transport: Transport; stderr(): string; close(isGently: boolean): Promise<void> };

/** What a channel tells its connection. */
export type Watcher = { meter: FloodMeter; end(problem: string): void };

export class FloodMeter {
  readonly #onFlood: () => void;
  #since = 0;
  #lines = 0;
  #bytes = 0;

  constructor(onFlood: () => void) {
    this.#onFlood = onFlood;
  }

  count(lines: number, bytes: number): void {
    if (performance.now() - this.#since > FLOOD.ms) this.reset();
    this.#lines += lines;
    this.#bytes += bytes;
    if (this.#lines > FLOOD.lines || this.#bytes > FLOOD.bytes) this.#onFlood();
  }

  reset(): void {
    [this.#since, this.#lines, this.#bytes] = [performance.now(), 0, 0];
  }
}
