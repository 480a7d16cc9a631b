import { failed } from "../../../../host-shared/catalog/envelope.ts";
import { cancellation, Queues } from "../../../../host-shared/runtime/pipeline/queues.ts";
import type { Vault } from "../../../../host-shared/vault/vault.ts";
import { ProviderConnection } from "./connection.ts";
import type { ProviderAccount } from "./contract/provider.ts";
import { type Code, readCode } from "./pinned-code.ts";
import type { Registration } from "./registry.ts";
import type { ProviderStatus } from "./status.ts";
import { type OnBatch, syncAccount } from "./sync.ts";

const POLL_MS = 60_000;
/** Events that come within this are served by one read. */
const GATHER_MS = 100;
const FIRST_RETRY_MS = 1000;
const LAST_RETRY_MS = 300_000;
/** A provider that has run for this long has its earlier failures forgotten. */
const STEADY_MS = 30_000;

/** Keeps one provider running, and its accounts in sync. */
export class Supervisor {
  readonly registration: Registration;
  /** Resolves once the first attempt to start it has ended, either way. */
  readonly started: Promise<unknown>;
  /** The same for its first health check. */
  readonly examined: Promise<unknown>;
  accounts: ProviderAccount[] = [];
  readonly #vault: Vault;
  readonly #turns = new Queues();
  readonly #followers = new Set<OnBatch>();
  #connection?: ProviderConnection;
  #manifest?: Code["manifest"];
  #state: ProviderStatus["state"] = "starting";
  #problem?: string;
  #isHealthy = false;
  /** The rounds that have failed, before the latest. */
  #failures = 0;
  #hasFailed = false;
  #runningSince = 0;
  #synced?: number;
  #next?: { at: number; timer: NodeJS.Timeout };
  #isRoundWaiting = false;
  #isStopped = false;

  constructor(registration: Registration, vault: Vault) {
    this.registration = registration;
    this.#vault = vault;
    const connecting = this.#inTurn(() => this.#connect());
    this.started = connecting.catch(() => {});
    this.examined = connecting.then((connection) => this.#examine(connection)).catch(() => {});
    connecting.then(
      () => this.examined.then(() => this.connection && this.#schedule(0)),
      (error) => this.#fail(error),
    );
  }

  /** Set while it can take calls. */
  get connection(): ProviderConnection | undefined {
    return this.#runningSince > 0 && this.#connection?.process.isRunning ? this.#connection : undefined;
  }

  get isWatching(): boolean {
    return this.#state !== "rejected" && Boolean(this.#manifest?.capabilities.includes("read"));
  }

  get status(): ProviderStatus {
    const { name, path, hash } = this.registration;
    const state = this.#state;
    return {
      name,
      state,
      problem: this.#problem,
      path,
      hash,
      version: this.#manifest?.version,
      capabilities: this.#manifest?.capabilities ?? [],
      pid: this.connection?.process.pid,
      accounts: this.accounts,
      synced: this.#synced,
      retry: state === "running" ? undefined : this.#next?.at,
    };
  }

  /** Starts it if need be, checks its health and syncs, now. The signal ends the wait, and the round goes on. */
  sync(signal: AbortSignal, onBatch: OnBatch): Promise<void> {
    this.#isHealthy = false;
    this.#followers.add(onBatch);
    return new Promise<void>((resolve, reject) => {
      signal.addEventListener("abort", () => reject(cancellation(signal)));
      this.#inTurn(() => this.#round(), signal).then(resolve, reject);
    }).finally(() => this.#followers.delete(onBatch));
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    clearTimeout(this.#next?.timer);
    await this.#connection?.close();
    await this.#inTurn(async () => {});
  }

  /** One account that fails, or a provider that is well enough only to read, holds up none of the rest. */
  async #round(): Promise<void> {
    if (this.#hasFailed) this.#failures++;
    this.#hasFailed = false;
    const errors: unknown[] = [];
    const note = (error: unknown): unknown => errors.push(error);
    const onBatch: OnBatch = (batch) => {
      for (const follower of this.#followers) follower(batch);
    };
    try {
      const connection = this.connection ?? (await this.#connect());
      if (!this.#isHealthy) await this.#examine(connection).catch(note);
      this.accounts = await connection.accounts();
      for (const { id } of connection.offers("read") ? this.accounts : []) {
        await syncAccount(connection, id, this.#vault, onBatch).then(() => (this.#synced = Date.now()), note);
      }
    } catch (error) {
      note(error);
    }
    if (errors.length === 0) return this.#succeed();
    this.#fail(errors[0]);
    throw errors[0];
  }

  async #connect(): Promise<ProviderConnection> {
    const { name, path, hash } = this.registration;
    const code = await readCode(name, path, hash);
    if (this.#isStopped) throw new Error("The provider was stopped.");
    this.#manifest = code.manifest;
    this.#runningSince = 0;
    this.#isHealthy = false;
    const connection = new ProviderConnection(
      code,
      this.registration,
      () => this.connection && this.#schedule(GATHER_MS),
    );
    this.#connection = connection;
    try {
      await connection.hello();
      this.accounts = await connection.accounts();
      if (connection.offers("events")) await connection.call("events");
    } catch (error) {
      await connection.close();
      throw error;
    }
    this.#runningSince = Date.now();
    connection.process.ended.then((reason) => {
      // A call that was under way may have told of this already.
      if (this.#connection === connection) this.#fail(connection.failure(reason));
    });
    return connection;
  }

  async #examine(connection: ProviderConnection): Promise<void> {
    try {
      await connection.checkHealth();
      this.#isHealthy = true;
      if (this.#state !== "unhealthy") this.#show("running");
    } catch (error) {
      if (this.connection) this.#show("unhealthy", error);
      throw error;
    }
  }

  #succeed(): void {
    if (!this.connection) return;
    this.#show("running");
    if (Date.now() - this.#runningSince > STEADY_MS) this.#failures = 0;
    this.#schedule(POLL_MS);
  }

  #fail(error: unknown): void {
    this.#hasFailed = true;
    const isRejected = failed(error).error.code === "provider_rejected";
    this.#show(isRejected ? "rejected" : this.connection ? "unhealthy" : "down", error);
    if (!this.connection) {
      this.#connection = undefined;
      this.#cancelNext();
    }
    this.#schedule(Math.min(LAST_RETRY_MS, FIRST_RETRY_MS * 2 ** this.#failures));
  }

  #show(state: ProviderStatus["state"], error?: unknown): void {
    this.#state = state;
    this.#problem = error === undefined ? undefined : failed(error).error.message;
  }

  /** A round that is due sooner stands. */
  #schedule(ms: number): void {
    const at = Date.now() + ms;
    if (this.#isStopped || (this.#next && this.#next.at <= at)) return;
    this.#cancelNext();
    this.#next = { at, timer: setTimeout(() => this.#beginRound(), ms) };
  }

  #cancelNext(): void {
    clearTimeout(this.#next?.timer);
    this.#next = undefined;
  }

  #beginRound(): void {
    this.#next = undefined;
    if (this.#isRoundWaiting) return;
    this.#isRoundWaiting = true;
    this.#inTurn(async () => {
      this.#isRoundWaiting = false;
      // The round before may have ended in a crash, whose pause stands.
      if (this.connection || !this.#next) await this.#round();
    }).catch(() => {});
  }

  #inTurn<Value>(task: () => Promise<Value>, signal?: AbortSignal): Promise<Value> {
    return this.#turns.inTurn("provider", task, signal);
  }
}
