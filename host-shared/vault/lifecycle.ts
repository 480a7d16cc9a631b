import { CounterfoilError } from "../base/errors/error.ts";
import type { Pipeline, Ports } from "../runtime/pipeline/pipeline.ts";
import { type CatchUp, Resumer } from "./resumer.ts";

export type Mode = "open" | "read_only" | "safe_mode" | "closed";

/** @internal Decides what work a vault accepts in each mode, and waits for that work before it closes. */
export class Lifecycle {
  readonly #resumer: Resumer;
  readonly #ports: Ports;
  readonly #readOnly?: CounterfoilError;
  readonly #running = new Set<Promise<unknown>>();
  #closed?: Promise<void>;

  constructor(pipeline: Pipeline, ports: Ports, readOnly?: CounterfoilError, catchUp?: CatchUp) {
    this.#resumer = new Resumer(pipeline, ports, readOnly ? undefined : catchUp);
    this.#ports = ports;
    this.#readOnly = readOnly;
  }

  /** The present pipeline. Resuming after a full disk replaces it. */
  get pipeline(): Pipeline {
    return this.#resumer.pipeline;
  }

  get mode(): Mode {
    if (this.#closed) return "closed";
    return this.pipeline.journal.failure ? "safe_mode" : this.#readOnly ? "read_only" : "open";
  }

  /** Safe mode for any cause but a full disk, which leaves the log sound. */
  get damage(): CounterfoilError | undefined {
    return this.#resumer.isFull ? undefined : this.pipeline.journal.failure;
  }

  /** Whether the vault has its key, and a log that is fit to vouch for. */
  get canSign(): boolean {
    return !this.#readOnly && !this.damage;
  }

  /** Runs work that takes steps. */
  whileOpen<Value>(task: () => Promise<Value>): Promise<Value> {
    return this.#resumer.resume()?.then(() => this.#ifOpen(task)) ?? this.#ifOpen(task);
  }

  /** Runs work that frees space, which a full disk allows too. The task is told what else is under way. */
  async evenWhenFull<Value>(
    task: (pipeline: Pipeline, underWay: Promise<unknown>[]) => Promise<Value>,
  ): Promise<Value> {
    try {
      return await this.whileOpen(() => task(this.pipeline, [...this.#running]));
    } catch (error) {
      if (!this.#resumer.isFull) throw error;
      await Promise.allSettled(this.#running);
      const value = await this.untilClosed(() => this.#resumer.inSpareRoom((pipeline) => task(pipeline, [])));
      return value ?? this.evenWhenFull(task);
    }
  }

  /** Runs work that a read-only vault and safe mode allow too. */
  async untilClosed<Value>(task: () => Promise<Value>): Promise<Value> {
    if (this.#closed) throw new CounterfoilError("vault_closed", "The vault has been closed.");
    const running = task();
    this.#running.add(running);
    try {
      return await running;
    } finally {
      this.#running.delete(running);
    }
  }

  close(): Promise<void> {
    this.#closed ??= Promise.allSettled([this.#resumer.stop(), ...this.#running])
      .then(() => (this.#readOnly ? undefined : this.pipeline.clockSteps.recordExpiries().catch(() => {})))
      .then(() => this.pipeline.close())
      .finally(() => this.#ports.store.close());
    return this.#closed;
  }

  #ifOpen<Value>(task: () => Promise<Value>): Promise<Value> {
    const refusal = this.#closed ? undefined : (this.pipeline.journal.failure ?? this.#readOnly);
    return refusal ? Promise.reject(refusal) : this.untilClosed(task);
  }
}
