// The service behind `web.open`, `web.observe` and `web.act`.

import { CounterfoilError } from "../base/errors/error.ts";
import { failure } from "../base/errors/failure.ts";
import type { Platform, PrivateStore } from "../base/ports.ts";
import type { Json } from "../base/values/json.ts";
import type { Network } from "../net/wire/network.ts";
import type { EffectScope, Service, ServiceCall } from "../runtime/pipeline/service.ts";
import { concealBatch, concealMalformed, concealUrl, type TypedTextKeeper } from "./actions/conceal.ts";
import { parseAct, parseObserve, parseOpen } from "./actions/requests.ts";
import type { Tab } from "./contract/engine.ts";
import { ENGINE_VERSION } from "./engine-version.ts";
import { loadPageCore, type Tokenizer, type Weights } from "./observe/index.ts";
import { jarOwnerOf, tabKey, tabOwnerOf } from "./session/caller.ts";
import { type Numbering, StoredCounters } from "./session/numbering.ts";
import { type Engines, type ObserverSettings, Session } from "./session/session.ts";
import { SESSION_BOUNDS, SessionTable } from "./session/table.ts";
import type { SealedImage, Trace } from "./session/trace.ts";
import { staticEngine } from "./static/engine.ts";

export type WebServiceOptions = {
  platform: Platform;
  store: PrivateStore;
  network: Network;
  /** A new session opens its tab in the first. By default there is only the static engine. */
  engines?: Engines;
  /** Counts tokens exactly, in place of the estimator. Observations made with it cannot be derived again. */
  tokenizer?: Tokenizer;
  /** Replaces some of the ranking weights. They are sealed with each answer. */
  weights?: Partial<Weights>;
};

export async function createWebService(options: WebServiceOptions): Promise<Service> {
  const { platform, store, network, engines = [staticEngine], tokenizer, weights } = options;
  const [core, counters] = await Promise.all([loadPageCore(platform), StoredCounters.load(store)]);
  return new WebService(engines, { core, tokenizer, weights }, network, counters);
}

class WebService implements Service {
  readonly #engines: Engines;
  readonly #settings: ObserverSettings;
  readonly #network: Network;
  readonly #counters: StoredCounters;
  readonly #sessions = new SessionTable(SESSION_BOUNDS);

  constructor(engines: Engines, settings: ObserverSettings, network: Network, counters: StoredCounters) {
    this.#engines = engines;
    this.#settings = settings;
    this.#network = network;
    this.#counters = counters;
  }

  queue(call: ServiceCall): string {
    return `web ${tabKey(call)}`;
  }

  /** Runs in the session's queue, so the batch meets the page here that it will meet when it is performed. */
  async conceal(call: ServiceCall): Promise<Json> {
    const caller = jarOwnerOf(call);
    const hold: TypedTextKeeper = {
      text: (text) => this.#network.conceal(text, caller),
      credentials: (url, conceal) => this.#network.concealCredentials(url, conceal),
    };
    try {
      if (call.action === "web.observe") return parseObserve(call.request);
      if (call.action === "web.open") {
        const request = parseOpen(call.request);
        return { ...request, url: await concealUrl(request.url, hold) };
      }
      const request = parseAct(call.request);
      return await concealBatch(request, this.#sessions.peek(tabKey(call))?.preview(request), hold);
    } catch (error) {
      const isMalformed = error instanceof CounterfoilError && ["invalid_input", "limit_exceeded"].includes(error.code);
      if (isMalformed) return concealMalformed(call.request);
      throw error;
    }
  }

  async perform(call: ServiceCall, scope: EffectScope): Promise<Json> {
    const caller = jarOwnerOf(call);
    const [key, owner] = [tabKey(call), tabOwnerOf(call)];
    const session = this.#sessions.take(key) ?? new Session(this.#engines, this.#settings);
    const wire = this.#network.wire(caller, scope);
    const { seed } = scope;
    const numbers: Pick<Trace, "refs" | "foreign"> = { refs: [], foreign: [] };
    const { steps: step, page: before } = session;
    this.#counters.keepAhead();

    let image: SealedImage | undefined;
    async function screenshot(tab: Tab): Promise<SealedImage> {
      if (!tab.screenshot) throw failure("unsupported", { feature: "A screenshot in this engine" });
      const { type, bytes } = await tab.screenshot();
      image = { type, blob: await scope.keep(bytes) };
      return image;
    }
    const [ending] = await Promise.allSettled([
      session.perform(call, { wire, seed, screenshot, numbering: this.#number(numbers) }),
    ]);
    // After a bug the session may be half changed, so it ends there.
    const isSound = ending.status === "fulfilled" || ending.reason instanceof CounterfoilError;
    if (session.page && session.page !== before) wire.notePage(session.page);
    if (isSound) this.#sessions.put(key, session, owner?.closed);
    else session.close();

    const [record] = await Promise.all([wire.seal(), this.#counters.secure()]);
    const { tokenizer, weights } = this.#settings;
    const engineName = session.engine === staticEngine ? undefined : session.engine.name;
    const engine = { engine: ENGINE_VERSION, engineName, tokenizer: tokenizer?.name, weights };
    const trace: Trace = {
      ...engine,
      seed,
      connection: owner?.id,
      life: session.number,
      step,
      ...numbers,
      screenshot: image,
      wire: record,
    };
    scope.trace({ ...trace, closed: this.#sessions.takeClosed() });
    if (ending.status === "rejected") throw ending.reason;
    return ending.value;
  }

  async close(): Promise<void> {
    this.#sessions.close();
    await Promise.all([this.#counters.close(), this.#network.close()]);
  }

  /** Hands out the vault's numbers, and notes which. */
  #number({ refs, foreign }: Pick<Trace, "refs" | "foreign">): Numbering {
    const { next } = this.#counters;
    return {
      newSession: () => next.session++,
      startRefs: () => {
        refs.push(next.ref);
        return next.ref;
      },
      endRefs: (ref) => {
        next.ref = ref;
      },
      isForeign: (ref) => {
        const isForeign = this.#sessions.some((other) => other.refs.owns(ref));
        if (isForeign) foreign.push(ref);
        return isForeign;
      },
    };
  }
}
