import { latin1toString } from "@exodus/bytes/single-byte.js";
import { CounterfoilError } from "../../base/errors/error.ts";
import { errorOf, failure } from "../../base/errors/failure.ts";
import { URL } from "../../base/text/url.ts";
import { percentDecoded } from "../../base/values/percent-decoded.ts";
import { isHandle } from "../../base/values/placeholder.ts";
import type { EffectScope } from "../../runtime/pipeline/service.ts";
import type { Config } from "../config/config.ts";
import type { CookieJar, StoredCookie } from "../cookies/jar.ts";
import { needlesOfCookies, plainValueOf } from "../cookies/needles.ts";
import type { RequestProgress, WebRequest } from "../http/http.ts";
import { locationOf, redirected } from "../http/redirect.ts";
import type { Transport, TransportRequest, TransportResponse } from "../http/transport.ts";
import { presentsCredential } from "../policy/logins.ts";
import type { ShownLinks } from "../policy/shown-links.ts";
import type { CredentialKind } from "../secrets/classify.ts";
import { basicCredentials, type Keyring, type Needle } from "../secrets/keyring.ts";
import { Redactor } from "../secrets/redactor.ts";
import { type Restored, restore } from "../secrets/restore.ts";
import { type JarOwner, ownerKey } from "./network.ts";
import { RequestPolicy, type ReviewContext } from "./request-policy.ts";
import { Watchdog } from "./watchdog.ts";

const MAX_REDIRECTS = 20;
const ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8";

/** What one effect's requests go through. */
export type WireContext = {
  caller: JarOwner;
  scope: EffectScope;
  config: Config;
  keyring: Keyring;
  jar: CookieJar;
  links: ShownLinks;
  transport: Transport;
};

/** The last response, before its body is read and before anything in it is redacted. */
export type FinalResponse = {
  method: string;
  url: URL;
  response: TransportResponse;
  redactor: Redactor;
  /** Whether the request that it answers changed the world. */
  isChange: boolean;
  /** Gives the request its full time again. */
  extend(): void;
};

/** One request, and the redirects that follow from it. */
export class RedirectChain {
  readonly #line: WireContext;
  readonly #owner: string;
  readonly #first: WebRequest;
  readonly #clearance: RequestPolicy;
  readonly #watchdog: Watchdog;
  /** Those sent or set on any hop. The next may echo them, as it may the credentials that were sent. */
  readonly #cookies = new Map<string, StoredCookie>();
  readonly #sent: Needle[] = [];
  readonly #filled = new Map<string, CredentialKind>();
  #progress: RequestProgress = "not_started";
  #response?: TransportResponse;
  /** Whether a hop so far presented a credential. Every site that it leads to may then set a login's cookies. */
  #isLoggingIn = false;
  /** Whether the latest hop carries a credential. */
  #isLoggedIn = false;

  constructor(line: WireContext, request: WebRequest, purpose: ReviewContext) {
    this.#line = line;
    this.#owner = ownerKey(line.caller);
    this.#first = request;
    this.#watchdog = new Watchdog(line.scope.signal, line.config.get("network.timeoutMs"), request);
    this.#clearance = new RequestPolicy(line, request, purpose, this.#watchdog);
  }

  /** Travels, and lets `receive` read the last response. An error of either says how far the request got. */
  async run<Value>(receive: (arrival: FinalResponse) => Promise<Value>): Promise<Value> {
    try {
      return await receive(await this.#travel());
    } catch (error) {
      this.#clearance.unsent?.neverLeft();
      throw error instanceof CounterfoilError ? this.#withProgress(error) : error;
    } finally {
      this.#response?.discard();
      this.#watchdog.stop();
    }
  }

  async #travel(): Promise<FinalResponse> {
    const { keyring, jar, links, scope } = this.#line;
    let request = this.#first;
    links.noteRequest(request);
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const restored = await restore(request, keyring, this.#owner);
      // Before any approval is asked for, since taking a login is what stores it.
      const login = await this.#takeLogin(restored.url);
      this.#isLoggingIn ||= login !== undefined || presentsCredential(request, restored.url, this.#isLoggedIn);
      this.#isLoggedIn = this.#isLoggingIn || (await this.#hasLogin(request, restored.url));
      const named = await this.#clearance.clear(request, restored, this.#isLoggedIn);
      // Only now, or a later request that needs no approval would carry what the caller wrote.
      if (login) jar.logins.set(restored.url.origin, login);
      const response = await this.#exchange(request, restored, named);
      const { url } = restored;
      this.#sent.push(...restored.needles);
      for (const [field, kind] of restored.filled) this.#filled.set(field, kind);
      const needles = [
        ...keyring.needlesFor(url.origin, this.#owner),
        ...needlesOfCookies([...this.#cookies.values()]),
        ...this.#sent,
      ];
      const redactor = new Redactor(keyring, url.origin, needles, this.#filled);

      const location = locationOf(response, url);
      if (!location) {
        if (this.#isLoggedIn) await scope.noteLogin(url);
        const { isChange } = this.#clearance;
        return { method: request.method, url, response, redactor, isChange, extend: () => this.#watchdog.extend() };
      }
      response.discard();
      request = redirected(request, response, await redactor.url(location));
      if (!this.#clearance.hasChanged) this.#progress = "not_started";
    }
    this.#progress = "completed";
    throw failure("limit_exceeded", { what: "The chain of redirects", limit: MAX_REDIRECTS });
  }

  async #exchange(
    request: WebRequest,
    { url, headers: written, body }: Restored,
    named: boolean,
  ): Promise<TransportResponse> {
    const { config, keyring, jar, transport } = this.#line;
    const { method, from } = request;
    const login = jar.logins.get(url.origin);
    const cookies = await jar.cookiesFor({ url, method, from });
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
      this.#clearance.unsent = undefined;
      if (this.#progress === "not_started") this.#progress = "sent";
    };
    const [path, { signal }] = [recordedPath(request, url), this.#watchdog];
    const response = await this.#send({ url, path, named, method, headers, body, signal, onSend });
    this.#response = response;
    this.#clearance.unsent = undefined;
    this.#progress = "completed";
    if (response.status === 0) throw failure("unsupported", { feature: "Following a redirect from this host" });
    const received = await jar.receive(response.setCookies, url, (value) => this.#wasWritten(plainValueOf(value)));
    for (const cookie of [...cookies, ...received]) this.#cookies.set(pairOf(cookie), cookie);
    // Some sites log in the session that a visitor already has, so the cookies that were sent count too.
    if (this.#isLoggedIn) await jar.markLogin(this.#isLoggingIn ? [...cookies, ...received] : received);
    return response;
  }

  /** Returns true if the wire would add a credential to that request. */
  async #hasLogin({ method, from }: WebRequest, url: URL): Promise<boolean> {
    const { keyring, jar } = this.#line;
    if (jar.logins.has(url.origin) || Object.keys(keyring.headersFor(url.origin)).length > 0) return true;
    return (await jar.cookiesFor({ url, method, from })).some(({ login }) => login);
  }

  /** A server may close an idle connection just as it is used. A read that meets this is sent once more. */
  #send(hop: TransportRequest): Promise<TransportResponse> {
    const send = (): Promise<TransportResponse> => this.#watchdog.race(this.#line.transport.send(hop));
    return send().catch((error) => {
      if (this.#clearance.wasWrittenAhead || error.data?.problem !== "closed") throw error;
      return send();
    });
  }

  /** Takes the credentials out of a URL, where they may be a handle of typed text, and returns their header. */
  async #takeLogin(url: URL): Promise<string | undefined> {
    if (!url.username && !url.password) return undefined;
    const { keyring } = this.#line;
    const [user, password] = [percentDecoded(url.username), percentDecoded(url.password)];
    const isTyped = isHandle(user) && this.#first.from === undefined;
    const login = isTyped ? await keyring.claim(user, url.origin, this.#owner, true) : `${user}:${password}`;
    if (login === undefined) throw failure("secret_expired");
    url.username = url.password = "";
    return `Basic ${basicCredentials(login)}`;
  }

  /** Whether the caller's own request holds that text, and so the log does already. */
  #wasWritten(text: string): boolean {
    const { url, form, body } = this.#first;
    const fields = form?.entries.map(({ value }) => value) ?? [latin1toString(body ?? new Uint8Array())];
    const written = [percentDecoded(url), ...new URL(url).searchParams.values(), ...fields];
    return written.some((field) => typeof field === "string" && field.includes(text));
  }

  #withProgress(error: CounterfoilError): CounterfoilError {
    const progress = this.#progress;
    const mayHaveChanged = this.#clearance.hasChanged && progress !== "not_started";
    const retryable = !mayHaveChanged && (error.retryable || error.code === "timeout");
    const explained = errorOf({ code: error.code, data: { ...error.data, progress, retryable } });
    return error.cause === undefined ? explained : Object.assign(explained, { cause: error.cause });
  }
}

/** A request that 0.1.0 stored for approval may have a bare `^`, which the parser escapes. It goes as it was approved. */
function recordedPath(request: WebRequest, { pathname }: URL): string | undefined {
  const path = /^https?:\/\/[^/]*([^?#]*\^[^?#]*)/.exec(request.url)?.[1];
  return path?.replaceAll("^", "%5E") === pathname ? path : undefined;
}

const pairOf = ({ name, value }: StoredCookie): string => (name ? `${name}=${value}` : value);
