// One tab's browser context: its proxy, and the cookies and storage that it shares with the session.

import { BoundedMap } from "../../../../host-shared/base/bounded-map.ts";
import { withoutFragment } from "../../../../host-shared/base/web-url.ts";
import { siteOf } from "../../../../host-shared/net/cookies/rules.ts";
import type { HopContext } from "../../../../host-shared/net/wire/hop.ts";
import type { Cdp } from "../process/cdp.ts";
import type { ProxyIdentity } from "../proxy/certificate.ts";
import type { PageRequest } from "../proxy/page-request.ts";
import type { ContextPorts } from "../proxy/sender.ts";
import { type ProxyServer, startProxy } from "../proxy/server.ts";
import { TabTraffic } from "../proxy/tab-traffic.ts";
import { CookieMirror } from "./cookie-mirror.ts";
import { PROXY_HOST, ScratchPages } from "./scratch-page.ts";
import { STORAGE_EVENTS, type StorageEvent, StorageMirror } from "./storage-mirror.ts";

type TargetInfo = { targetId: string; type: string; url: string; browserContextId?: string };

export class BrowserContext implements ContextPorts {
  readonly id: string;
  readonly traffic: TabTraffic = new TabTraffic(this);
  readonly proxy: ProxyServer;
  readonly #cdp: Cdp;
  readonly #cookies: CookieMirror;
  readonly #storage: StorageMirror;
  /** The targets that the tab has attached to, by session. */
  readonly #targets = new Map<string | undefined, TargetInfo>();
  /** The frames that lately began to load a document, by its address. */
  readonly #loading = new BoundedMap<{ frameId: string; sessionId?: string }>(64);
  readonly #stops: (() => void)[];
  #wire?: HopContext;

  static async open(cdp: Cdp, identity: ProxyIdentity): Promise<BrowserContext> {
    let context: BrowserContext | undefined;
    const proxy = await startProxy(identity, {
      request(url, message, response) {
        if (context && url.host !== PROXY_HOST) context.traffic.request(url, message, response);
        else response.writeHead(204).end();
      },
      upgrade: (url, message, socket) => context?.traffic.upgrade(url, message, socket),
    });
    try {
      // Without the bypass list, requests to loopback would go direct.
      const route = { proxyServer: proxy.origin, proxyBypassList: "<-loopback>" };
      const { browserContextId } = await cdp.send<{ browserContextId: string }>("Target.createBrowserContext", route);
      await cdp.send("Browser.setDownloadBehavior", { behavior: "deny", browserContextId });
      await new ScratchPages(cdp, browserContextId).logIn(proxy.login);
      context = new BrowserContext(cdp, browserContextId, proxy);
      return context;
    } catch (error) {
      proxy.close();
      throw error;
    }
  }

  private constructor(cdp: Cdp, id: string, proxy: ProxyServer) {
    this.id = id;
    this.proxy = proxy;
    this.#cdp = cdp;
    this.#cookies = new CookieMirror(cdp, id);
    this.#storage = new StorageMirror(new ScratchPages(cdp, id));
    const onStorage = (event: StorageEvent, sessionId?: string): void => {
      if (this.#wire && this.#targets.has(sessionId)) this.#storage.note(event, this.#wire);
    };
    this.#stops = [
      cdp.on<{ sessionId: string; targetInfo: TargetInfo }>("Target.attachedToTarget", ({ sessionId, targetInfo }) => {
        if (targetInfo.browserContextId !== id || !["page", "iframe"].includes(targetInfo.type)) return;
        this.#targets.set(sessionId, targetInfo);
        cdp.send("DOMStorage.enable", {}, sessionId).catch(() => {});
      }),
      cdp.on<{ sessionId: string }>("Target.detachedFromTarget", ({ sessionId }) => this.#targets.delete(sessionId)),
      cdp.on<{ frameId: string; url: string }>("Page.frameStartedNavigating", ({ frameId, url }, sessionId) => {
        if (this.#targets.has(sessionId)) this.#loading.set(withoutFragment(url), { frameId, sessionId });
      }),
      ...STORAGE_EVENTS.map((event) => cdp.on(event, onStorage)),
    ];
  }

  async isOwn(request: PageRequest): Promise<boolean> {
    if (request.kind === "document" && this.isTopFrame(request)) return true;
    const { targetInfos } = await this.#cdp.send<{ targetInfos: TargetInfo[] }>("Target.getTargets");
    const pages = targetInfos.filter(({ type, browserContextId }) => type === "page" && browserContextId === this.id);
    return pages.some(({ url }) => /^https?:/.test(url) && siteOf(new URL(url)) === siteOf(request.url));
  }

  isTopFrame({ url, headers }: PageRequest): boolean {
    const destination = headers["sec-fetch-dest"];
    if (destination) return !destination.endsWith("frame");
    const loading = this.#loading.get(url.href);
    const target = this.#targets.get(loading?.sessionId);
    return !loading || (target?.type === "page" && target.targetId === loading.frameId);
  }

  navigateAgain(url: string): Promise<unknown> {
    // A redirect's address is no navigation's own, and belongs to the latest.
    const { frameId, sessionId } = this.#loading.get(url) ?? [...this.#loading.values()].at(-1) ?? {};
    return this.#cdp.send("Page.navigate", { url, frameId }, sessionId);
  }

  async beforeStep(wire: HopContext): Promise<void> {
    this.#wire = wire;
    await this.#cookies.push(wire.jar);
  }

  async afterStep(): Promise<void> {
    const jar = this.#wire?.jar;
    if (!jar) return;
    await this.#cookies.pull(jar);
    await this.#cookies.markPushed(jar);
    await jar.save();
  }

  async beforeRequest({ url, method, kind, cookies }: PageRequest): Promise<void> {
    const wire = this.#wire;
    if (!wire) return;
    if (kind === "document") await this.#storage.restore(url.origin, wire);
    const known = (await wire.jar.cookiesFor({ url, method })).map(({ name, value }) => `${name}=${value}`);
    if (cookies.some((pair) => !known.includes(pair))) await this.#cookies.pull(wire.jar);
  }

  onCookies(lines: string[]): void {
    this.#cookies.noteServed(lines);
  }

  close(problem: string): void {
    for (const stop of this.#stops) stop();
    this.traffic.close(problem);
    this.proxy.close();
    this.#cdp.send("Target.disposeBrowserContext", { browserContextId: this.id }).catch(() => {});
  }
}
