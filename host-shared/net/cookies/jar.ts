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

/** Version 1 did not mark logins. */
type Stored = { version: 1 | 2; cookies: StoredCookie[] };

const SESSION_NAME = /sess|sid$|auth|login|logged|remember|jwt|token|identity|user/i;
const ANONYMOUS_NAME = /[cx]srf|consent/i;

/** For a jar of 0.1.0, which did not note where its cookies came from. In doubt, a cookie is a login's. */
const mayBeLogin = ({ name, httpOnly }: StoredCookie): boolean =>
  (httpOnly || SESSION_NAME.test(name)) && !ANONYMOUS_NAME.test(name);

/** One caller's cookies. The library that applies their rules is slow to load, so it waits for the first cookie. */
export class CookieJar {
  /** By origin, the `Authorization` header made from credentials in a URL. As in a browser, it is not stored. */
  readonly logins: BoundedMap<string> = new BoundedMap(64);
  readonly #record: PrivateRecord<Stored>;
  #rules?: Promise<CookieRules>;
  #saved: Promise<void> = Promise.resolve();
  #isChanged = false;

  static async open(store: PrivateStore, owner: string): Promise<CookieJar> {
    const jar = new CookieJar(new PrivateRecord(store, `cookies ${owner}`));
    const stored = await jar.#record.load();
    if (!stored) return jar;
    const rules = await jar.#load();
    rules.add(stored.cookies);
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
  async add(cookies: StoredCookie[]): Promise<StoredCookie[]> {
    const added = (await this.#load()).add(cookies.map((cookie) => ({ ...cookie, login: true })));
    this.#isChanged = true;
    return added;
  }

  /** Resolves once every change so far is durable. */
  async save(): Promise<void> {
    const rules = await this.#rules;
    if (rules && this.#isChanged) {
      this.#isChanged = false;
      this.#saved = this.#record.save({ version: 2, cookies: rules.all() }).catch((error) => {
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
