// One vault's browser. It starts with the first tab, and ends with the last, or when all have been idle for long.

import type { Config } from "../../../host-shared/net/config/config.ts";
import { failure } from "../../../host-shared/web/browser/errors.ts";
import type { Tab } from "../../../host-shared/web/contract/engine.ts";
import { BrowserContext } from "./context/browser-context.ts";
import { openBrowserTab, seal } from "./page/tab.ts";
import type { Cdp } from "./process/cdp.ts";
import { findBrowser } from "./process/find.ts";
import { launch } from "./process/launch.ts";
import { createIdentity, type ProxyIdentity } from "./proxy/certificate.ts";
import { browserSetting } from "./setting.ts";

/** How long an unused browser stays: with no tab, with tabs, and with a request that waits for the operator. */
const IDLE_MS = { empty: 30_000, open: 15 * 60_000, holding: 24 * 60 * 60_000 };

type Running = { cdp: Cdp; identity: ProxyIdentity };

export class BrowserEngine {
  readonly #config: Config;
  readonly #contexts = new Set<BrowserContext>();
  #running?: Promise<Running>;
  #calls = 0;
  #idle?: NodeJS.Timeout;

  constructor(config: Config) {
    this.#config = config;
  }

  /** Where its proxies listen. */
  get origins(): string[] {
    return [...this.#contexts].map(({ proxy }) => proxy.origin);
  }

  /** The tab outlives its browser: after a crash or an idle time, opening an address gives it a new context. */
  async open(): Promise<Tab> {
    let current = await this.#whileBusy(() => this.#openInContext());
    return {
      act: (command, context) =>
        this.#whileBusy(async () => {
          if (browserSetting(this.#config) === "off") this.close("was turned off");
          if (command.do === "navigate" && !this.#contexts.has(current.context)) {
            const old = current.tab;
            // A failure is sealed as the tab's answer, since a verifier knows nothing of the browser's life.
            current = await this.#openInContext().catch(
              (error) => seal(command, context, () => Promise.reject(error)) as Promise<never>,
            );
            old.close();
          }
          return current.tab.act(command, context);
        }),
      snapshot: () => current.tab.snapshot(),
      screenshot: () => (current.tab as Required<Tab>).screenshot(),
      get keptBytes(): number {
        return current.tab.keptBytes;
      },
      close: () => {
        current.tab.close();
        this.#closeContext(current.context);
        this.#watchIdle();
      },
    };
  }

  close(problem: string = "was closed"): void {
    clearTimeout(this.#idle);
    const running = this.#running;
    this.#running = undefined;
    for (const context of this.#contexts) this.#closeContext(context, problem);
    running?.then(({ cdp }) => cdp.close(failure("browser_failed", { problem }))).catch(() => {});
  }

  async #openInContext(): Promise<{ tab: Tab; context: BrowserContext }> {
    const { cdp, identity } = await this.#browser();
    const context = await BrowserContext.open(cdp, identity);
    this.#contexts.add(context);
    try {
      return { context, tab: await openBrowserTab({ cdp, browserContextId: context.id, traffic: context.traffic }) };
    } catch (error) {
      this.#closeContext(context);
      throw error;
    }
  }

  #closeContext(context: BrowserContext, problem: string = "closed this tab"): void {
    if (this.#contexts.delete(context)) context.close(problem);
  }

  #browser(): Promise<Running> {
    if (this.#running) return this.#running;
    const running = this.#start();
    const forget = (): void => {
      if (this.#running === running) this.close("stopped");
    };
    running.then(({ cdp }) => cdp.closed.addEventListener("abort", forget), forget);
    this.#running = running;
    return running;
  }

  async #start(): Promise<Running> {
    const setting = browserSetting(this.#config);
    if (setting === "off") throw failure("browser_off");
    const [program, identity] = await Promise.all([findBrowser(setting), createIdentity()]);
    return { cdp: await launch(program, identity.keyHash), identity };
  }

  async #whileBusy<Value>(work: () => Promise<Value>): Promise<Value> {
    this.#calls++;
    clearTimeout(this.#idle);
    try {
      return await work();
    } finally {
      this.#calls--;
      this.#watchIdle();
    }
  }

  #watchIdle(): void {
    clearTimeout(this.#idle);
    if (this.#calls > 0 || !this.#running) return;
    const isHolding = [...this.#contexts].some(({ traffic }) => traffic.awaitsApproval);
    const ms = IDLE_MS[isHolding ? "holding" : this.#contexts.size > 0 ? "open" : "empty"];
    this.#idle = setTimeout(() => this.close("was closed after a long idle time"), ms).unref();
  }
}
