import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { failure } from "../../../../host-shared/base/errors/failure.ts";
import type { PrivateStore } from "../../../../host-shared/base/ports.ts";
import { Queues } from "../../../../host-shared/runtime/pipeline/queues.ts";
import type { Vault } from "../../../../host-shared/vault/vault.ts";
import type { Account, Delivery, Outbox, OutgoingMessage } from "./contract/outbox.ts";
import { safeToSend } from "./contract/outgoing.ts";
import { shippedHash } from "./pinned-code.ts";
import { readRegistry } from "./registry.ts";
import type { ProviderNeed, ProviderStatus } from "./status.ts";
import { Supervisor } from "./supervisor.ts";
import { mailSourceOf, type OnBatch } from "./sync.ts";

/** How long a list waits for a provider that is starting, and a stop for a send that is under way. */
const PATIENCE_MS = 5000;

const patiently = (awaited: Promise<unknown>[]): Promise<unknown> =>
  Promise.race([Promise.all(awaited), sleep(PATIENCE_MS, undefined, { ref: false })]);

/** The providers of a daemon's vault. */
export class Providers implements Outbox {
  readonly #vault: Vault;
  readonly #store: PrivateStore;
  readonly #turns = new Queues();
  readonly #sending = new Set<Promise<unknown>>();
  #supervisors: Supervisor[] = [];
  #isClosed = false;

  /** The built-in provider follows the package, and a step records each new hash. */
  static async open(vault: Vault, store: PrivateStore): Promise<Providers> {
    for (const { name, path, hash } of await readRegistry(store)) {
      // If this fails, the provider is rejected for its hash, and its status says so.
      if (!path && hash !== (await shippedHash().catch(() => hash)))
        await vault.run("provider.pin", { name }).catch(() => {});
    }
    return new Providers(vault, store);
  }

  private constructor(vault: Vault, store: PrivateStore) {
    this.#vault = vault;
    this.#store = store;
  }

  get isWatching(): boolean {
    return this.#supervisors.some(({ isWatching }) => isWatching);
  }

  /** Starts and stops providers until they match the registry. */
  refresh(): Promise<void> {
    return this.#turns.inTurn("refresh", async () => {
      const wanted = this.#isClosed ? [] : await readRegistry(this.#store);
      const kept = wanted.map((one) => this.#supervisors.find((each) => isDeepStrictEqual(each.registration, one)));
      await Promise.all(this.#supervisors.filter((each) => !kept.includes(each)).map((each) => this.#retire(each)));
      this.#supervisors = wanted.map((registration, at) => kept[at] ?? new Supervisor(registration, this.#vault));
    });
  }

  close(): Promise<void> {
    this.#isClosed = true;
    return this.refresh();
  }

  async status(): Promise<ProviderStatus[]> {
    await patiently(this.#supervisors.map(({ examined }) => examined));
    return this.#supervisors.map(({ status }) => status).sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  /** One that is not running gets the benefit of the doubt, so that a call can start it again or report its problem. */
  async provides(need: ProviderNeed): Promise<boolean> {
    await patiently(this.#supervisors.map(({ started }) => started));
    return this.#supervisors.some(
      ({ connection, accounts }) =>
        !connection || (need === "send" ? accounts.some(({ canSend }) => canSend) : connection.offers(need)),
    );
  }

  /** Syncs one provider, or all. Rejects with the first failure, once the others have finished. */
  async sync(name: string | undefined, signal: AbortSignal, onBatch: OnBatch): Promise<void> {
    const chosen = this.#supervisors.filter(({ registration }) => name === undefined || registration.name === name);
    if (chosen.length === 0) throw failure("not_found", { what: `provider ${name ?? "in this vault"}` });
    const rounds = chosen.map((supervisor) => supervisor.sync(signal, onBatch));
    await Promise.allSettled(rounds);
    await Promise.all(rounds);
  }

  async accounts(): Promise<Account[]> {
    await patiently(this.#supervisors.map(({ started }) => started));
    return this.#supervisors.flatMap(({ connection, accounts }) =>
      connection ? accounts.map(({ id, ...rest }) => ({ source: mailSourceOf(connection, id), ...rest })) : [],
    );
  }

  async send(source: string, given: OutgoingMessage, signal: AbortSignal): Promise<Delivery> {
    const message = safeToSend(given);
    if (typeof message === "string") return { status: "failed", reason: message };
    const sending = this.#deliver("send", source, { message }, signal);
    this.#sending.add(sending);
    return sending.finally(() => this.#sending.delete(sending));
  }

  reconcile(source: string, messageId: string, signal: AbortSignal): Promise<Delivery> {
    return this.#deliver("reconcile", source, { messageId }, signal);
  }

  async #deliver(
    method: "send" | "reconcile",
    source: string,
    request: object,
    signal: AbortSignal,
  ): Promise<Delivery> {
    const supervisor = this.#supervisors.find(({ registration }) => source.startsWith(`${registration.name}/`));
    await supervisor?.started;
    const connection = supervisor?.connection;
    const account = connection && supervisor.accounts.find(({ id }) => mailSourceOf(connection, id) === source);
    // A send that was never begun has surely failed. A search that was never begun shows nothing.
    const notBegun = (reason: string): Delivery => ({ status: method === "send" ? "failed" : "unknown", reason });
    if (!connection || !account) return notBegun(`No running provider has the account ${source}.`);
    if (method === "send" ? !account.canSend : !connection.offers(method))
      return notBegun(`${source} cannot ${method}.`);
    if (signal.aborted) return notBegun("It was stopped before it began.");

    return new Promise<Delivery>((resolve) => {
      const abandon = (): void =>
        resolve({ status: "unknown", reason: "It was stopped before the provider answered." });
      signal.addEventListener("abort", abandon);
      connection
        .call(method, { account: account.id, ...request })
        .then((said): Delivery => {
          if (said.status === "completed") return { ...said, proof: connection.concealer.remark(said.proof) };
          return { ...said, reason: connection.concealer.remark(said.reason) };
        })
        .then(resolve, ({ message }) => resolve({ status: "unknown", reason: message }))
        .finally(() => signal.removeEventListener("abort", abandon));
    });
  }

  async #retire(supervisor: Supervisor): Promise<void> {
    await patiently([...this.#sending]);
    await supervisor.stop();
  }
}
