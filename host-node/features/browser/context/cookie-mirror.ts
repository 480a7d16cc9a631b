// The session's jar is the truth. The browser has a copy, for its scripts and to decide which cookies a request gets.

import { BoundedMap } from "../../../../host-shared/base/bounded-map.ts";
import type { CookieJar, StoredCookie } from "../../../../host-shared/net/cookies/jar.ts";
import type { Cdp } from "../process/cdp.ts";

/** A cookie as the browser lists it. `expires` is in seconds, and a `domain` with no leading dot is one host. */
type BrowserCookie = Pick<StoredCookie, "name" | "value" | "domain" | "path" | "secure" | "httpOnly" | "sameSite"> & {
  expires?: number;
};

const keyOf = ({ name, domain, path }: BrowserCookie): string => JSON.stringify([name, domain, path]);
const byKey = (cookies: BrowserCookie[]): Map<string, BrowserCookie> =>
  new Map(cookies.map((cookie) => [keyOf(cookie), cookie]));
/** The jar keeps a value's bytes, one character each. */
const asBytes = (text: string): string => Buffer.from(text).toString("latin1");
const pairOf = ({ name, value }: BrowserCookie): string => asBytes(name ? `${name}=${value}` : value);

export class CookieMirror {
  readonly #cdp: Cdp;
  readonly #browserContextId: string;
  /** What each side held when they were last compared. */
  #inJar = new Map<string, BrowserCookie>();
  #inBrowser = new Map<string, BrowserCookie>();
  /** What servers have set. The jar has those already, and perhaps newer ones. */
  readonly #served = new BoundedMap<true>(512);
  #turn: Promise<void> = Promise.resolve();

  constructor(cdp: Cdp, browserContextId: string) {
    this.#cdp = cdp;
    this.#browserContextId = browserContextId;
  }

  noteServed(lines: string[]): void {
    for (const line of lines) this.#served.set(line.split(";")[0]?.trim() ?? "", true);
  }

  /** Gives the browser what has changed in the jar, as by an import or the other engine. */
  async push(jar: CookieJar): Promise<void> {
    const [before, now] = [this.#inJar, byKey((await jar.all()).map(forBrowser))];
    this.#inJar = now;
    const changed = [...now].filter(([key, { value }]) => before.get(key)?.value !== value).map(([, cookie]) => cookie);
    const removed = [...before].filter(([key]) => !now.has(key)).map(([, cookie]) => ({ ...cookie, expires: 1 }));
    for (const cookie of changed) this.#inBrowser.set(keyOf(cookie), cookie);
    // One at a time, since the browser refuses a whole list for one cookie that it dislikes.
    const sent = [...changed, ...removed].map(({ domain, ...cookie }) => {
      const place = domain.startsWith(".") ? { domain } : { url: urlOf({ ...cookie, domain }).href };
      const params = { cookies: [{ ...cookie, ...place }], browserContextId: this.#browserContextId };
      return this.#cdp.send("Storage.setCookies", params);
    });
    await Promise.allSettled(sent);
  }

  /** Gives the jar what scripts have set or removed. */
  pull(jar: CookieJar): Promise<void> {
    this.#turn = this.#turn.then(() => this.#pull(jar)).catch(() => {});
    return this.#turn;
  }

  /** Notes that the browser has seen all that the jar now holds. */
  async markPushed(jar: CookieJar): Promise<void> {
    this.#inJar = byKey((await jar.all()).map(forBrowser));
  }

  async #pull(jar: CookieJar): Promise<void> {
    const params = { browserContextId: this.#browserContextId };
    const { cookies } = await this.#cdp.send<{ cookies: BrowserCookie[] }>("Storage.getCookies", params);
    const [before, now] = [this.#inBrowser, byKey(cookies.filter(({ httpOnly }) => !httpOnly))];
    this.#inBrowser = now;
    const inJar = byKey((await jar.all()).map(forBrowser));
    const set = [...now.values()].filter(
      (cookie) => before.get(keyOf(cookie))?.value !== cookie.value && !this.#served.has(pairOf(cookie)),
    );
    const removed = [...before]
      .filter(([key, { value, httpOnly }]) => !httpOnly && !now.has(key) && inJar.get(key)?.value === value)
      .map(([, cookie]) => ({ ...cookie, expires: 1 }));
    for (const cookie of [...set, ...removed]) await jar.receive([lineOf(cookie)], urlOf(cookie), () => false);
  }
}

function forBrowser({
  name,
  value,
  domain,
  hostOnly,
  path,
  secure,
  httpOnly,
  sameSite,
  expires,
}: StoredCookie): BrowserCookie {
  const [plainName = "", plainValue = ""] = [name, value].map((bytes) => Buffer.from(bytes, "latin1").toString());
  return {
    name: plainName,
    value: plainValue,
    domain: hostOnly ? (domain.includes(":") ? `[${domain}]` : domain) : `.${domain}`,
    path,
    secure,
    httpOnly,
    sameSite: sameSite?.replace(/^./, (first) => first.toUpperCase()),
    expires: expires && expires / 1000,
  };
}

const urlOf = ({ domain, secure }: BrowserCookie): URL =>
  new URL(`${secure ? "https" : "http"}://${domain.replace(/^\./, "")}/`);

function lineOf(cookie: BrowserCookie): string {
  const { domain, path, secure, sameSite, expires = -1 } = cookie;
  const attributes = [
    `Path=${path}`,
    domain.startsWith(".") && `Domain=${domain}`,
    secure && "Secure",
    sameSite && `SameSite=${sameSite}`,
    expires > 0 && `Expires=${new Date(expires * 1000).toUTCString()}`,
  ];
  return [pairOf(cookie), ...attributes.filter(Boolean)].join("; ");
}
