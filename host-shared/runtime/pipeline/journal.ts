import type { CounterfoilError } from "../../base/errors/error.ts";
import type { Clock, OpenStore, Signer } from "../../base/ports.ts";
import type { Entry, Receipt } from "../../base/values/entry.ts";
import { decodeJson } from "../../base/values/json.ts";
import type { Kernel, RunEnding } from "../kernel/kernel.ts";
import { LogWriter } from "./log-writer.ts";
import type { Recovered } from "./recover.ts";
import { Snapshots } from "./snapshots.ts";

/** An entry that has its place in the chain. No caller may hear of it until it is `durable`. */
export type CommittedEntry = { entry: Entry; durable: Promise<void> };

/** The serial end of the pipeline: commit, sign, append, and tell subscribers. */
export class Journal {
  /** The newest durable entry's receipt: a copy, since callers and subscribers may change theirs. */
  head?: Receipt;
  readonly #kernel: Kernel;
  readonly #clock: Clock;
  readonly #writer: LogWriter;
  readonly #snapshots: Snapshots;
  #subscribers = new Set<(entry: Entry) => void>();

  constructor(recovered: Recovered, store: OpenStore, signer: Signer, clock: Clock) {
    this.head = recovered.head?.receipt;
    this.#kernel = recovered.kernel;
    this.#clock = clock;
    this.#writer = new LogWriter(store, signer, (entry) => this.#announce(entry));
    this.#snapshots = new Snapshots(recovered.kernel, store, recovered);
    if (recovered.damage) this.fail(recovered.damage);
  }

  /** The `safe_mode` error, once the vault is in it. */
  get failure(): CounterfoilError | undefined {
    return this.#writer.failure;
  }

  /** Resolves on entering safe mode. */
  get failed(): Promise<void> {
    return this.#writer.failed;
  }

  fail(cause: unknown): CounterfoilError {
    return this.#writer.fail(cause);
  }

  commit(run: number, ending: RunEnding): CommittedEntry {
    if (this.failure) throw this.failure;
    const bytes = this.#kernel.commit(run, ending, this.#clock());
    const entry = decodeJson<Entry>(bytes);
    const durable = this.#writer.append(bytes, entry);
    this.#snapshots.notice(entry.receipt.sequence, bytes.length, durable);
    return { entry, durable };
  }

  /** Resolves once all that has committed is durable. */
  flushed(): Promise<void> {
    return this.#writer.flushed();
  }

  subscribe(listener: (entry: Entry) => void): () => void {
    this.#subscribers.add(listener);
    return () => this.#subscribers.delete(listener);
  }

  takeSubscribersOf(earlier: Journal): void {
    this.#subscribers = earlier.#subscribers;
  }

  async close(): Promise<void> {
    await this.flushed().catch(() => {});
    await this.#snapshots.close(this.failure ? undefined : this.head?.sequence);
  }

  #announce(entry: Entry): void {
    this.head = { ...entry.receipt };
    // Each in a task of its own, so that one which throws cannot stop the log.
    for (const listener of this.#subscribers) queueMicrotask(() => listener(entry));
  }
}
