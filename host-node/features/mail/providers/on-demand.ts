import type { PrivateStore } from "../../../../host-shared/base/ports.ts";
import type { Vault } from "../../../../host-shared/vault/vault.ts";
import type { Account, Delivery, Outbox, OutgoingMessage } from "./contract/outbox.ts";
import type { Providers } from "./providers.ts";
import { readRegistry } from "./registry.ts";
import type { ProviderNeed, ProviderStatus } from "./status.ts";

export type ProvidersHost = { providers: ProvidersOnDemand };

/** The daemon's hold on its providers. Their code is loaded only once the vault has one. */
export class ProvidersOnDemand implements Outbox {
  readonly #vault: Vault;
  readonly #store: PrivateStore;
  #current: Promise<Providers | undefined> = Promise.resolve(undefined);
  #providers?: Providers;
  #isClosed = false;

  constructor(vault: Vault, store: PrivateStore) {
    this.#vault = vault;
    this.#store = store;
    this.#follow();
    vault.subscribe(({ receipt }) => receipt.intent.startsWith("provider.") && this.#follow());
  }

  /** Whether one waits for messages, which an idle daemon must stay for. */
  get isWatching(): boolean {
    return this.#providers?.isWatching ?? false;
  }

  /** Resolves once they match the registry, for a call that needs them whether or not there are any. */
  async loaded(): Promise<Providers> {
    return (await this.#current) ?? ((await this.#follow(true)) as Providers);
  }

  async status(): Promise<ProviderStatus[]> {
    return (await this.#current)?.status() ?? [];
  }

  async provides(need: ProviderNeed): Promise<boolean> {
    return (await this.#current)?.provides(need) ?? false;
  }

  async accounts(): Promise<Account[]> {
    return (await this.#current)?.accounts() ?? [];
  }

  async send(source: string, message: OutgoingMessage, signal: AbortSignal): Promise<Delivery> {
    return (await this.loaded()).send(source, message, signal);
  }

  async reconcile(source: string, messageId: string, signal: AbortSignal): Promise<Delivery> {
    return (await this.loaded()).reconcile(source, messageId, signal);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#current.catch(() => {});
    await this.#providers?.close();
  }

  #follow(isNeeded = false): Promise<Providers | undefined> {
    const follow = async (): Promise<Providers | undefined> => {
      if (!this.#providers && (isNeeded || (await readRegistry(this.#store)).length > 0)) {
        this.#providers = await (await import("./providers.ts")).Providers.open(this.#vault, this.#store);
      }
      if (!this.#isClosed) await this.#providers?.refresh();
      return this.#providers;
    };
    this.#current = this.#current.then(follow, follow);
    // A registry that cannot be read fails the calls that need it, and not the daemon.
    this.#current.catch(console.error);
    return this.#current;
  }
}
