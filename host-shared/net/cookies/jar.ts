import { BoundedMap } from "../../base/bounded-map.ts";
import type { PrivateStore } from "../../base/ports.ts";
import { PrivateRecord } from "../../base/private-record.ts";
import type { CookieRequest, CookieRules } from "./rules.ts";

/** A value's bytes are one character each, as in a header. */
export type StoredCookie = {
  name: string;
  value: string;
  domain: string;
  hostOnly: boolean;
  path: string;
  /** In ms since 1970. A cookie without it lasts as long as its jar, so that a login survives a restart. */
  expires?: number;
  secure: boolean;
  httpOnly: boolean;
  sameSite?: string;
  /** Its value came from the caller's own request, so it is no secret. */
  known?: true;
  /** It was imported, or went with a login or came from one, so a request that carries it is logged in. */
  login?: true;
};

/** Each origin's localStorage. */
export type StoredItems = [origin: string, items: [key: string, value: string][]][];

/** Version 1 did not mark logins. */
type Stored = { version: 1 | 2; cookies: StoredCookie[]; storage?: StoredItems };

/** The jar is written whole, and an item larger than this is a cache and no login. */
const MAX_ITEM_LENGTH = 100_000;

const SESSION_NAME = /sess|sid$|auth|login|logged|remember|jwt|token|identity|user/i;
const ANONYMOUS_NAME = /[cx]srf|consent/i;

/** For a jar of 0.1.0, which did not note where its cookies came from. In doubt, a cookie is a login's. */
const mayBeLogin = ({ name, httpOnly }: StoredCookie): boolean =>
  (httpOnly || SESSION_NAME.test(name)) && !ANONYMOUS_NAME.test(name);

/** One caller's cookies and localStorage. The library of cookies' rules is slow to load, so it waits for the first. */
export class CookieJar {
  /** By origin, the `Authorization` header made from credentials in a URL. As in a browser, it is not stored. */
  readonly logins: BoundedMap<string> = new BoundedMap(64);
  readonly #record: PrivateRecord<Stored>;
  readonly #storage = new BoundedMap<Map<string, string>>(256);
  #rules?: Promise<CookieRules>;
  #saved: Promise<void> = Promise.resolve();
  #isChanged = false;

  static async open(store: PrivateStore, owner: string): Promise<CookieJar> {
    const jar = new CookieJar(new PrivateRecord(store, `cookies ${owner}`));
    const stored = await jar.#record.load();
    if (!stored) return jar;
    const rules = await jar.#load();
    rules.add(stored.cookies);
    for (const [origin, items] of stored.storage ?? []) jar.#storage.set(origin, new Map(items));
    if (stored.version === 1) rules.markLogin(stored.cookies.filter(mayBeLogin));
    return jar;
  }

  private constructor(record: PrivateRecord<Stored>) {
    this.#record = record;
  }

  /** Those to send, in the order of the header. */
  async cookiesFor(request: CookieRequest): Promise<StoredCookie[]> {
    return (await this.#rules)?.cookiesFor(request) ?? [];
  }

  async all(): Promise<StoredCookie[]> {
    return (await this.#rules)?.all() ?? [];
  }

  /** An origin's localStorage. It stays the same map until an import replaces it. */
  storageOf(origin: string): Map<string, string> {
    const items = this.#storage.get(origin) ?? new Map();
    this.#storage.set(origin, items);
    return items;
  }

  /** Sets an item of localStorage. With no `value` it removes it, and with no `key` all of that origin's. */
  store(origin: string, key?: string, value?: string): void {
    const items = this.storageOf(origin);
    if (key === undefined) items.clear();
    else if (value === undefined || value.length > MAX_ITEM_LENGTH) items.delete(key);
    else items.set(key.toWellFormed(), value.toWellFormed());
    this.#isChanged = true;
  }

  /** Takes a response's `Set-Cookie` headers. Returns the cookies in them, accepted or not. */
  async receive(lines: string[], url: URL, isKnown: (value: string) => boolean): Promise<StoredCookie[]> {
    if (lines.length === 0) return [];
    const { cookies, changed } = (await this.#load()).receive(lines, url, isKnown);
    this.#isChanged ||= changed;
    return cookies;
  }

  async markLogin(cookies: StoredCookie[]): Promise<void> {
    if ((await this.#rules)?.markLogin(cookies)) this.#isChanged = true;
  }

  /** Imports a login. Returns the cookies that were neither expired nor malformed. */
  async add(cookies: StoredCookie[], storage: StoredItems = []): Promise<StoredCookie[]> {
    for (const [origin, items] of storage) this.#storage.set(origin, new Map([...this.storageOf(origin), ...items]));
    const added = (await this.#load()).add(cookies.map((cookie) => ({ ...cookie, login: true })));
    this.#isChanged = true;
    return added;
  }

  /** Resolves once every change so far is durable. */
  async save(): Promise<void> {
    const rules = await this.#rules;
    if (this.#isChanged) {
      this.#isChanged = false;
      const used = [...this.#storage].filter(([, items]) => items.size > 0);
      const storage: StoredItems = used.map(([origin, items]) => [origin, [...items]]);
      this.#saved = this.#record.save({ version: 2, cookies: rules?.all() ?? [], storage }).catch((error) => {
        this.#isChanged = true;
        throw error;
      });
    }
    return this.#saved;
  }

  #load(): Promise<CookieRules> {
    this.#rules ??= import("./rules.ts").then(({ CookieRules }) => new CookieRules());
    return this.#rules;
  }
}

/** A vault's jars, by `ownerKey`. */
export class CookieJars {
  readonly #store: PrivateStore;
  readonly #open = new BoundedMap<Promise<CookieJar>>(1024);

  constructor(store: PrivateStore) {
    this.#store = store;
  }

  of(owner: string): Promise<CookieJar> {
    const jar = this.#open.get(owner) ?? CookieJar.open(this.#store, owner);
    this.#open.set(owner, jar);
    jar.catch(() => this.#open.delete(owner));
    return jar;
  }
}
