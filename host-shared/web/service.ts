// The service behind `web.open`, `web.observe` and `web.act`.

import { CounterfoilError } from "../base/errors/error.ts";
import { failure } from "../base/errors/failure.ts";
import type { Platform, PrivateStore } from "../base/ports.ts";
import type { Json } from "../base/values/json.ts";
import type { JarOwner, Network } from "../net/wire/network.ts";
import type { EffectScope, Service, ServiceCall } from "../runtime/pipeline/service.ts";
import { concealBatch, concealMalformed, concealUrl, handlesIn, type TypedTextKeeper } from "./actions/conceal.ts";
import { nameOfPage } from "./actions/done.ts";
import { parseAct, parseObserve, parseOpen } from "./actions/requests.ts";
import { BROWSER, type Engine } from "./contract/engine.ts";
import { ENGINE_VERSION } from "./engine-version.ts";
import { loadPageCore, type Tokenizer, type Weights } from "./observe/index.ts";
import { parseExtract } from "./rows/request.ts";
import { jarOwnerOf, tabKey, tabOwnerOf } from "./session/caller.ts";
import { type HostAnswer, noting, type SessionHost } from "./session/host-answers.ts";
import { type Numbering, StoredCounters } from "./session/numbering.ts";
import { type ObserverSettings, Session } from "./session/session.ts";
import { SESSION_BOUNDS, SessionTable } from "./session/table.ts";
import type { Trace } from "./session/trace.ts";
import { staticEngine } from "./static/engine.ts";

type Engines = readonly [Engine, ...Engine[]];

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
      if (call.action === "web.extract") return parseExtract(call.request);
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
    const session = this.#sessions.take(key) ?? new Session(this.#engines[0], this.#settings);
    const wire = this.#network.wire(caller, scope);
    const { seed } = scope;
    const numbers: Pick<Trace, "refs" | "foreign"> = { refs: [], foreign: [] };
    const { steps: step, page: before } = session;
    this.#counters.keepAhead();

    const answers: HostAnswer[] = [];
    const host = noting(this.#hostFor(caller, scope), answers);
    const [ending] = await Promise.allSettled([
      session.perform(call, { wire, seed, host, numbering: this.#number(numbers) }),
    ]);
    // After a bug the session may be half changed, so it ends there.
    const isSound = ending.status === "fulfilled" || ending.reason instanceof CounterfoilError;
    if (session.page && session.page !== before) wire.notePage(session.page);
    if (isSound) this.#sessions.put(key, session, owner?.closed);
    else session.close();

    // The rest of a batch that waits may be done after a restart. A retry has the seed of the effect that asked.
    const waits = ending.status === "rejected" && ending.reason?.code === "approval_required";
    const keeping = this.#network.keepTyped(seed, waits ? handlesIn(call.request) : []);
    const [record] = await Promise.all([wire.seal(), this.#counters.secure(), keeping]);
    const { tokenizer, weights } = this.#settings;
    const engineName = session.engineName === staticEngine.name ? undefined : session.engineName;
    const engine = { engine: ENGINE_VERSION, engineName, tokenizer: tokenizer?.name, weights };
    const trace: Trace = {
      ...engine,
      seed,
      connection: owner?.id,
      life: session.number,
      step,
      ...numbers,
      host: answers.length > 0 ? answers : undefined,
      actions: session.done.length > 0 ? session.done : undefined,
      page: session.page && nameOfPage(session.page),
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

  #hostFor(caller: JarOwner, scope: EffectScope): SessionHost {
    return {
      browser: async () => {
        const engine = this.#engines.find(({ name }) => name === BROWSER);
        if (!engine) throw failure("unsupported", { feature: "The browser engine on this host" });
        return engine.open();
      },
      screenshot: async (tab) => {
        if (!tab.screenshot) throw failure("unsupported", { feature: "A screenshot in this engine" });
        const { type, bytes } = await tab.screenshot();
        return { type, blob: await scope.keep(bytes) };
      },
      typed: async (handle) => this.#network.typed(handle, caller),
      checkFolder: async (use, path) => this.#network.checkFolder(use, path),
    };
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
