// One request and its response: secrets restored, policy applied, written ahead, sent with its cookies. A hop follows
// no redirect and holds no body. Hops share only the keyring and the jar, so any number may be in flight.

import { latin1toString } from "@exodus/bytes/single-byte.js";
import { CounterfoilError } from "../../base/errors/error.ts";
import { errorOf, failure } from "../../base/errors/failure.ts";
import { URL } from "../../base/text/url.ts";
import type { Bytes } from "../../base/values/json.ts";
import { percentDecoded } from "../../base/values/percent-decoded.ts";
import { isHandle } from "../../base/values/placeholder.ts";
import type { Dispatched, EffectScope } from "../../runtime/pipeline/service.ts";
import type { Config } from "../config/config.ts";
import type { CookieJar, StoredCookie } from "../cookies/jar.ts";
import { needlesOfCookies, plainValueOf } from "../cookies/needles.ts";
import type { RequestProgress, WebRequest } from "../http/http.ts";
import { locationOf, redirected } from "../http/redirect.ts";
import type { Transport, TransportRequest, TransportResponse } from "../http/transport.ts";
import { presentsCredential } from "../policy/logins.ts";
import { applyPolicy, type PolicyDecision } from "../policy/origin-policy.ts";
import type { ShownLinks } from "../policy/shown-links.ts";
import { basicCredentials, type Keyring, type Needle } from "../secrets/keyring.ts";
import { Redactor } from "../secrets/redactor.ts";
import { type Restored, restore } from "../secrets/restore.ts";
import { type JarOwner, ownerKey } from "./network.ts";
import { emptyHistory, type RedirectHistory } from "./redirect-history.ts";
import type { Watchdog } from "./watchdog.ts";
import { type ReviewContext, writeAhead } from "./write-ahead.ts";

const ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8";

/** What one caller's hops go through. Whoever sends them saves the `jar` before the effect ends. */
export type HopContext = {
  caller: JarOwner;
  scope: Pick<EffectScope, "signal" | "keep" | "permits" | "noteLogin" | "dispatch">;
  config: Config;
  keyring: Keyring;
  jar: CookieJar;
  links: ShownLinks;
  transport: Transport;
};

/** A request with placeholders for its secrets. One that a redirect asked for has the `history` that led to it. */
export type HopRequest = { request: WebRequest; history?: RedirectHistory; fromBrowser?: BrowserRequest };

/** A page's scripts hold real secrets, so its request comes whole, and the one with placeholders is only recorded. */
export type BrowserRequest = Pick<Restored, "headers" | "body"> &
  Pick<TransportRequest, "upgrade"> & {
    /** Absent for an address that the caller wrote, which is restored as usual. */
    url?: string;
    /** As `name=value`. The jar's cookies of other names stay behind, since the browser knows a request's context. */
    cookies: string[];
    /** What the answer may repeat. */
    needles: Needle[];
    /** It only reads, whatever its method. */
    isQuery: boolean;
    /** It may carry what the caller typed. */
    isComposed: boolean;
  };

/** The `watchdog` is the caller's to stop, so that several hops can share one time limit. */
export type HopOptions = { watchdog: Watchdog; review?: ReviewContext };

/** A response whose body is still to be read. What is shown or recorded of it must pass through its `redactor`. */
export type HopResponse = {
  method: string;
  url: URL;
  status: number;
  headers: Record<string, string>;
  setCookies: string[];
  body: AsyncIterable<Bytes>;
  socket?: TransportResponse["socket"];
  redactor: Redactor;
  /** Whether the request that it answers was part of a change to the world. */
  isChange: boolean;
  /** If it is a redirect, the hop that follows it. */
  next?: HopRequest;
  /** Gives the request its full time again, for a body that is still arriving. */
  extend(): void;
};

/**
 * Sends one request and lets `read` consume the response, which is closed when `read` settles. An error of either says
 * how far the request got.
 *
 * @example const page = await sendHop(context, { request }, { watchdog }, readRedacted);
 */
export function sendHop<Value>(
  context: HopContext,
  request: HopRequest,
  options: HopOptions,
  read: (response: HopResponse) => Promise<Value>,
): Promise<Value> {
  return new Hop(context, request, options).run(read);
}

class Hop {
  readonly #context: HopContext;
  readonly #request: WebRequest;
  readonly #earlier?: RedirectHistory;
  readonly #fromBrowser?: BrowserRequest;
  readonly #options: HopOptions;
  readonly #owner: string;
  #hasChanged: boolean;
  #progress: RequestProgress;
  /** Its write-ahead, until a byte of it leaves. */
  #unsent?: Dispatched;
  #response?: TransportResponse;

  constructor(context: HopContext, { request, history, fromBrowser }: HopRequest, options: HopOptions) {
    this.#context = context;
    this.#request = request;
    this.#earlier = history;
    this.#fromBrowser = fromBrowser;
    this.#options = options;
    this.#owner = ownerKey(context.caller);
    this.#hasChanged = history?.hasChanged ?? false;
    // A change stays made, whatever becomes of the redirects after it.
    this.#progress = this.#hasChanged ? "completed" : "not_started";
  }

  async run<Value>(read: (response: HopResponse) => Promise<Value>): Promise<Value> {
    try {
      return await read(await this.#perform());
    } catch (error) {
      this.#unsent?.neverLeft();
      throw error instanceof CounterfoilError ? this.#withProgress(error) : error;
    } finally {
      this.#response?.discard();
    }
  }

  async #perform(): Promise<HopResponse> {
    const { jar, links } = this.#context;
    const request = this.#request;
    if (!this.#earlier) links.noteRequest(request);
    const restored = await this.#restore();
    const { url } = restored;
    // Before any approval is asked for, since taking a login is what stores it.
    const login = await this.#takeLogin(url);
    const before = this.#earlier ?? emptyHistory(request, url);
    const isLoggingIn =
      before.isLoggingIn || login !== undefined || presentsCredential(request, url, before.isLoggedIn);
    const isLoggedIn = isLoggingIn || (await this.#hasLogin(url));

    const { isQuery, isComposed } = this.#fromBrowser ?? {};
    const decision = applyPolicy(this.#context, { request, url, isLoggedIn, isQuery, isComposed }, before);
    if (decision.needsWriteAhead) await this.#writeAhead(restored, decision);
    // Only now, or a later request that needs no approval would carry what the caller wrote.
    if (login) jar.logins.set(url.origin, login);

    const { response, sent } = await this.#exchange(restored, decision);
    const received = await jar.receive(response.setCookies, url, (value) => holds(before.first, plainValueOf(value)));
    const cookies = [...sent, ...received];
    // Some sites log in the session that a visitor already has, so the cookies that were sent count too.
    if (isLoggedIn) await jar.markLogin(isLoggingIn ? cookies : received);

    return this.#describe(response, url, decision, {
      ...before,
      writtenAheadTo: decision.needsWriteAhead ? [...before.writtenAheadTo, url.origin] : before.writtenAheadTo,
      verb: decision.verb,
      hasChanged: this.#hasChanged,
      isLoggingIn,
      isLoggedIn,
      cookies: new Map([...before.cookies, ...cookies.map((cookie) => [pairOf(cookie), cookie] as const)]),
      sent: [...before.sent, ...restored.needles],
      filled: new Map([...before.filled, ...restored.filled]),
    });
  }

  async #restore(): Promise<Restored> {
    const { url, headers, body, needles = [] } = this.#fromBrowser ?? {};
    if (url && headers) return { url: new URL(url), headers, body, needles, used: [], filled: new Map() };
    const restored = await restore(this.#request, this.#context.keyring, this.#owner);
    return headers ? { ...restored, headers } : restored;
  }

  async #cookiesFor(url: URL): Promise<StoredCookie[]> {
    const { jar } = this.#context;
    const { method, from } = this.#request;
    if (!this.#fromBrowser) return jar.cookiesFor({ url, method, from });
    const names = this.#fromBrowser.cookies.map((pair) => pair.slice(0, Math.max(pair.indexOf("="), 0)));
    return (await jar.cookiesFor({ url, method })).filter(({ name }) => names.includes(name));
  }

  /** Takes the credentials out of a URL, where they may be a handle of typed text, and returns their header. */
  async #takeLogin(url: URL): Promise<string | undefined> {
    if (!url.username && !url.password) return undefined;
    const { keyring } = this.#context;
    const [user, password] = [percentDecoded(url.username), percentDecoded(url.password)];
    const isTyped = isHandle(user) && (this.#earlier?.first ?? this.#request).from === undefined;
    const login = isTyped ? await keyring.claim(user, url.origin, this.#owner, true) : `${user}:${password}`;
    if (login === undefined) throw failure("secret_expired");
    url.username = url.password = "";
    return `Basic ${basicCredentials(login)}`;
  }

  /** Returns true if the wire would add a credential to the request. */
  async #hasLogin(url: URL): Promise<boolean> {
    const { keyring, jar } = this.#context;
    if (jar.logins.has(url.origin) || Object.keys(keyring.headersFor(url.origin)).length > 0) return true;
    return (await this.#cookiesFor(url)).some(({ login }) => login);
  }

  async #writeAhead({ url, used }: Restored, decision: PolicyDecision): Promise<void> {
    const { scope, transport, keyring } = this.#context;
    const { watchdog, review = { changes: [] } } = this.#options;
    const { named, submit } = decision.permits;
    // Nobody is asked about what would be refused. But a lookup can carry data out too, so it waits for a read's approval.
    if (decision.mayRead) await watchdog.race(transport.check({ url, named }));
    if (!submit) await keyring.remember(used);
    this.#unsent = await writeAhead(this.#context, { request: this.#request, origin: url.origin, review }, decision);
    watchdog.extend();
    this.#hasChanged ||= decision.isChange;
    scope.signal.throwIfAborted();
  }

  /** Resolves to the response, and the cookies that were sent. */
  async #exchange(
    { url, headers: written, body }: Restored,
    { permits: { named }, needsWriteAhead }: PolicyDecision,
  ): Promise<{ response: TransportResponse; sent: StoredCookie[] }> {
    const { config, keyring, jar, transport } = this.#context;
    const { method } = this.#request;
    const login = jar.logins.get(url.origin);
    const cookies = await this.#cookiesFor(url);
    if (cookies.length > 0 && !transport.features.includes("cookies"))
      throw failure("unsupported", { feature: "Sending cookies from this host" });
    const headers = {
      accept: ACCEPT,
      "user-agent": config.get("network.userAgent"),
      ...written,
      ...(login && { authorization: login }),
      ...keyring.headersFor(url.origin),
      ...(cookies.length > 0 && { cookie: cookies.map(pairOf).join("; ") }),
    };

    const onSend = (): void => {
      this.#unsent = undefined;
      if (this.#progress === "not_started") this.#progress = "sent";
    };
    const [path, { signal }] = [recordedPath(this.#request, url), this.#options.watchdog];
    const outgoing = { url, path, named, method, headers, body, signal, onSend, upgrade: this.#fromBrowser?.upgrade };
    const response = await this.#send(outgoing, !needsWriteAhead);
    this.#response = response;
    this.#unsent = undefined;
    this.#progress = "completed";
    if (response.status === 0) throw failure("unsupported", { feature: "Following a redirect from this host" });
    return { response, sent: cookies };
  }

  /** A server may close an idle connection just as it is used. A read that meets this is sent once more. */
  #send(request: TransportRequest, mayRepeat: boolean): Promise<TransportResponse> {
    const send = (): Promise<TransportResponse> => this.#options.watchdog.race(this.#context.transport.send(request));
    return send().catch((error) => {
      if (!mayRepeat || error.data?.problem !== "closed") throw error;
      return send();
    });
  }

  async #describe(
    response: TransportResponse,
    url: URL,
    decision: PolicyDecision,
    history: RedirectHistory,
  ): Promise<HopResponse> {
    const { keyring, scope } = this.#context;
    const needles = [
      ...keyring.needlesFor(url.origin, this.#owner),
      ...needlesOfCookies([...history.cookies.values()]),
      ...history.sent,
    ];
    const redactor = new Redactor(keyring, url.origin, needles, history.filled);
    const location = locationOf(response, url);
    if (!location && history.isLoggedIn) await scope.noteLogin(url);
    return {
      method: this.#request.method,
      url,
      status: response.status,
      headers: response.headers,
      setCookies: response.setCookies,
      body: response.body,
      socket: response.socket,
      redactor,
      isChange: decision.isChange || decision.verb !== undefined,
      next: location && { request: redirected(this.#request, response, await redactor.url(location)), history },
      extend: () => this.#options.watchdog.extend(),
    };
  }

  #withProgress(error: CounterfoilError): CounterfoilError {
    const progress = this.#progress;
    const mayHaveChanged = this.#hasChanged && progress !== "not_started";
    const retryable = !mayHaveChanged && (error.retryable || error.code === "timeout");
    const explained = errorOf({ code: error.code, data: { ...error.data, progress, retryable } });
    return error.cause === undefined ? explained : Object.assign(explained, { cause: error.cause });
  }
}

/** Returns true if the caller's own request holds that text, and so the log does already. */
function holds({ url, form, body }: WebRequest, text: string): boolean {
  const fields = form?.entries.map(({ value }) => value) ?? [latin1toString(body ?? new Uint8Array())];
  const written = [percentDecoded(url), ...new URL(url).searchParams.values(), ...fields];
  return written.some((field) => typeof field === "string" && field.includes(text));
}

/** A request that 0.1.0 stored for approval may have a bare `^`, which the parser escapes. It goes as it was approved. */
function recordedPath(request: WebRequest, { pathname }: URL): string | undefined {
  const path = /^https?:\/\/[^/]*([^?#]*\^[^?#]*)/.exec(request.url)?.[1];
  return path?.replaceAll("^", "%5E") === pathname ? path : undefined;
}

const pairOf = ({ name, value }: StoredCookie): string => (name ? `${name}=${value}` : value);
