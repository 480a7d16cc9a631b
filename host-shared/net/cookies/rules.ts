import { Cookie, CookieJar, getPublicSuffix, MemoryCookieStore } from "tough-cookie";
import { URL } from "../../base/text/url.ts";
import { hostOf } from "../http/addresses.ts";
import type { StoredCookie } from "./jar.ts";

/** `from` is the page that made the request, if one did. */
export type CookieRequest = { url: URL; method: string; from?: string };

// Browsers' limits (RFC 6265bis §5.5 and §6.1).
const MAX_COOKIE_BYTES = 4096;
const MAX_PER_DOMAIN = 180;
const MAX_COOKIES = 3000;
const MAX_LIFE_MS = 400 * 24 * 60 * 60 * 1000;

const keyOf = ({ domain, path, name }: StoredCookie): string => JSON.stringify([domain, path, name]);

/** Which cookies are accepted and sent. */
export class CookieRules {
  readonly #store = new MemoryCookieStore();
  readonly #jar = new CookieJar(this.#store, { looseMode: true });
  /** Each cookie as it was when it last changed, oldest first. */
  readonly #kept = new Map<string, StoredCookie>();

  all(): StoredCookie[] {
    return [...this.#kept.values()].filter((cookie) => !isExpired(cookie));
  }

  cookiesFor({ url, method, from }: CookieRequest): StoredCookie[] {
    const isSameSite = from === undefined || siteOf(new URL(from)) === siteOf(url);
    const sameSiteContext = isSameSite ? "strict" : method === "GET" || method === "HEAD" ? "lax" : "none";
    const cookies = this.#jar.getCookiesSync(spelled(url), { sameSiteContext, sort: true });
    return cookies.map(storedOf).map((cookie) => this.#kept.get(keyOf(cookie)) ?? cookie);
  }

  receive(
    lines: string[],
    url: URL,
    isKnown: (value: string) => boolean,
  ): { cookies: StoredCookie[]; changed: boolean } {
    const received = { cookies: [] as StoredCookie[], changed: false };
    for (const line of lines) {
      const cookie = Cookie.parse(line, { loose: true });
      if (!cookie || !isSendable(storedOf(cookie))) continue;
      // The library would count Max-Age from each use, so that a cookie in use never expired.
      const expiry = cookie.expiryTime(new Date()) ?? Infinity;
      if (expiry !== Infinity) cookie.expires = new Date(Math.max(0, Math.min(expiry, Date.now() + MAX_LIFE_MS)));
      cookie.maxAge = null;

      const accepted = this.#jar.setCookieSync(cookie, spelled(url), { ignoreError: true });
      const stored = storedOf(cookie);
      const earlier = this.#kept.get(keyOf(stored));
      stored.known = earlier?.value === stored.value ? earlier.known : isKnown(stored.value) || undefined;
      stored.login = earlier?.value === stored.value ? earlier.login : undefined;
      received.cookies.push(stored);
      if (!accepted || isAlike(stored, earlier)) continue;
      received.changed ||= earlier !== undefined || !isExpired(stored);
      this.#keep(stored);
    }
    return received;
  }

  add(cookies: StoredCookie[]): StoredCookie[] {
    const usable = cookies.filter((cookie) => isSendable(cookie) && !isExpired(cookie)).map(withEscapedPath);
    for (const stored of usable) {
      const { name: key, expires, known: _, login: __, ...rest } = stored;
      void this.#store.putCookie(new Cookie({ ...rest, key, expires: expires ? new Date(expires) : "Infinity" }));
      this.#keep(stored);
    }
    return usable;
  }

  /** Returns true if that marked any that were not marked before. */
  markLogin(cookies: StoredCookie[]): boolean {
    const unmarked = cookies.flatMap((cookie) => this.#kept.get(keyOf(cookie)) ?? []).filter(({ login }) => !login);
    for (const cookie of unmarked) cookie.login = true;
    return unmarked.length > 0;
  }

  #keep(cookie: StoredCookie): void {
    this.#kept.delete(keyOf(cookie));
    this.#kept.set(keyOf(cookie), cookie);
    if (isExpired(cookie)) this.#remove(cookie);
    if (this.#kept.size <= MAX_PER_DOMAIN) return;
    // A site that sets too many loses its own first.
    const all = [...this.#kept.values()];
    const siblings = all.filter(({ domain }) => domain === cookie.domain);
    const [oldest] = siblings.length > MAX_PER_DOMAIN ? siblings : all.length > MAX_COOKIES ? all : [];
    if (oldest) this.#remove(oldest);
  }

  #remove(cookie: StoredCookie): void {
    this.#kept.delete(keyOf(cookie));
    void this.#store.removeCookie(cookie.domain, cookie.path, cookie.name);
  }
}

function storedOf({ key, value, domain, hostOnly, path, expires, secure, httpOnly, sameSite }: Cookie): StoredCookie {
  const place = { domain: domain ?? "", hostOnly: hostOnly === true, path: path ?? "/" };
  return {
    name: key,
    value,
    ...place,
    expires: expires instanceof Date ? +expires : undefined,
    secure,
    httpOnly,
    sameSite,
  };
}

const isExpired = ({ expires = Infinity }: StoredCookie): boolean => expires <= Date.now();

const isSendable = ({ name, value }: StoredCookie): boolean =>
  name.length + value.length <= MAX_COOKIE_BYTES && !/[^\t -:<-~\x80-\xff]/.test(name + value);

/** Many sites renew a cookie on every page. That is worth a write only once it moves the expiry by a hundredth. */
function isAlike(cookie: StoredCookie, earlier: StoredCookie | undefined): boolean {
  if (!earlier) return false;
  const { expires = 0, ...rest } = cookie;
  const isSame = Object.entries(rest).every(([field, value]) => earlier[field as keyof StoredCookie] === value);
  const moved = Math.abs(expires - (earlier.expires ?? 0));
  return isSame && (cookie.expires === earlier.expires || moved < (expires - Date.now()) / 100);
}

/** Browsers compare paths as they are spelled. The library decodes a request's path once, which this undoes. */
const spelled = ({ origin, pathname }: URL): string => origin + pathname.replaceAll("%", "%25");

/** A jar from 0.1.0 holds a default path decoded. */
const withEscapedPath = (cookie: StoredCookie): StoredCookie => ({
  ...cookie,
  path: cookie.path.toWellFormed().replace(/[^!-~]+/g, encodeURI),
});

export function siteOf(url: URL): string {
  const host = hostOf(url);
  return url.protocol + (getPublicSuffix(host, { allowSpecialUseDomain: true, ignoreError: true }) ?? host);
}
