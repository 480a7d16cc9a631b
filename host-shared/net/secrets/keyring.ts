import { toBase64 } from "@exodus/bytes/base64.js";
import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { BoundedMap } from "../../base/bounded-map.ts";
import { failure } from "../../base/errors/failure.ts";
import type { PrivateStore } from "../../base/ports.ts";
import { PrivateRecord } from "../../base/private-record.ts";
import { fromHex, toHex } from "../../base/values/hex.ts";
import { encodeJson, utf8 } from "../../base/values/json.ts";
import { HANDLE, isHandle, labelOf, placeholderOf } from "../../base/values/placeholder.ts";
import { CREDENTIAL_KINDS, type CredentialKind, isPlainWords } from "./classify.ts";
import { groupingsOf } from "./spellings.ts";
import { type Escaping, escapedAs } from "./swap.ts";

export const SECRET_KINDS = ["field", "basic", "bearer", "header"] as const;
export const SECRET_FIELDS = [...CREDENTIAL_KINDS, "any"] as const;
export const MAX_SECRET_LENGTH = 8192;
/** Each costs a search of every page of its origin. */
const MAX_NOTICED = 24;
/** A token that is replaced daily must not slow every page, so only so many old values get the full search. */
const LATELY_RETIRED = 8;

/** A `basic` secret's value is `user:password`. A `field` secret that names no `field` is a password. */
export type Secret = {
  origin: string;
  kind: (typeof SECRET_KINDS)[number];
  header?: string;
  field?: (typeof SECRET_FIELDS)[number];
  value: string;
};

/** What a placeholder that was put in a field stands for. `name` is a secret's, or a handle of typed text. */
export type Fill = { name: string; origin: string; field: string; owner: string; kind?: CredentialKind | "other" };

/** What a placeholder in a response stands for. A cookie `travels` to wherever its own origin's page sends it. */
export type Echo = {
  text: string;
  origin: string;
  travels?: boolean;
  /** The origins to which a caller may send it, in a parameter or a header that is for a credential. */
  goesTo?: string[];
  escaping?: Escaping;
  /** The caller wrote it. Stored keyrings use this name. */
  isGiven?: true;
};

/** Text to keep out of the log. */
export type Needle = {
  label: string;
  text: string;
  travels?: boolean;
  /** Where it may be restored, if that is not where it was found. */
  origin?: string;
  /** It counts in upper and lower case alike. */
  anyCase?: boolean;
  /** It gets the faster search, in which letters and digits are not escaped. */
  isOld?: boolean;
  /** Whether an occurrence counts, given the text on each side of it. */
  standsAt?(before: string, after: string): boolean;
};

type Typed = { text: string; owner: string; origin: string; isLogin?: true };

/** One batch's texts, by their handles. */
type Waiting = Record<string, Omit<Typed, "origin">>;

type Stored = {
  version: 1;
  key: string;
  named: [string, Secret][];
  typed: [string, Typed][];
  awaited: [string, Fill | Echo][];
  retired?: [string, [string, Secret]][];
  lent?: [string, Echo][];
  waiting?: [string, Waiting][];
};

export const basicCredentials = (userAndPassword: string): string => toBase64(utf8(userAndPassword));

export const headerOf = ({ kind, header = "authorization" }: Secret): string | undefined =>
  kind === "field" ? undefined : header;

const partsOfLogin = (login: string): string[] => [basicCredentials(login), login, login.slice(login.indexOf(":") + 1)];

/** A password that is "password" must not blank the label "Password". */
const isUnlikeWords = (text: string): boolean => /[^A-Za-z ]/.test(text) || text.length >= 16;

/** A vault's secrets, the passwords typed into its pages, and what each placeholder stands for. */
export class Keyring {
  readonly #record: PrivateRecord<Stored>;
  readonly #key: Uint8Array;
  readonly #named: Map<string, Secret>;
  /** Concealed, but not put in a field. Much of it is no password, so it is neither stored nor looked for. */
  readonly #held = new BoundedMap<Omit<Typed, "origin">>(1024);
  /** What the batches that wait for an approval have yet to type, which may come after a restart. */
  readonly #waiting: BoundedMap<Waiting>;
  readonly #typed: BoundedMap<Typed>;
  /** The placeholders of requests that wait for an approval, which may come after a restart. */
  readonly #awaited: BoundedMap<Fill | Echo>;
  /** Secrets that were replaced or removed. A site may still show one, and it may still work there. */
  readonly #retired: BoundedMap<[string, Secret]>;
  /** The placeholders that callers hold, in a payload or from an API's answer, and may send after a restart. */
  readonly #lent: BoundedMap<Echo>;
  /** By origin, the latest credentials that were told by where they stood. */
  readonly #noticed = new BoundedMap<BoundedMap<Needle>>(256);
  readonly #fills = new BoundedMap<Fill>(4096);
  readonly #echoes = new BoundedMap<Echo>(8192);

  static async open(store: PrivateStore): Promise<Keyring> {
    const record = new PrivateRecord<Stored>(store, "secrets");
    return new Keyring(record, await record.load());
  }

  private constructor(record: PrivateRecord<Stored>, stored?: Stored) {
    this.#record = record;
    this.#key = stored ? fromHex(stored.key) : crypto.getRandomValues(new Uint8Array(32));
    this.#named = new Map(stored?.named);
    this.#typed = new BoundedMap(256, stored?.typed);
    this.#waiting = new BoundedMap(256, stored?.waiting);
    this.#awaited = new BoundedMap(1024, stored?.awaited);
    this.#retired = new BoundedMap(256, stored?.retired);
    this.#lent = new BoundedMap(256, stored?.lent);
    for (const echo of this.#lent.values()) this.notice("token", echo);
  }

  get named(): ReadonlyMap<string, Secret> {
    return this.#named;
  }

  /** Sets a secret, or with `undefined` removes it. Its old value is still concealed, but what stood for it is forgotten. */
  async set(name: string, secret: Secret | undefined): Promise<void> {
    const old = this.#named.get(name);
    if (old && old.value !== secret?.value) {
      this.#retired.set(this.#tag(old.value), [name, old]);
      for (const table of [this.#awaited, this.#echoes]) {
        for (const [placeholder, meaning] of table) {
          if ("text" in meaning && placeholder === this.#echoPlaceholder(name, meaning)) table.delete(placeholder);
        }
      }
    }
    if (secret) this.#named.set(name, secret);
    else this.#named.delete(name);
    await this.save();
  }

  /** The headers that an origin's secrets add to each request. */
  headersFor(origin: string): Record<string, string> {
    const headers: Record<string, string> = {};
    for (const secret of this.#named.values()) {
      const [{ kind, value }, header] = [secret, headerOf(secret)];
      if (secret.origin !== origin || !header) continue;
      headers[header] =
        kind === "basic" ? `Basic ${basicCredentials(value)}` : kind === "bearer" ? `Bearer ${value}` : value;
    }
    return headers;
  }

  conceal(text: string, owner: string): string {
    const handle = HANDLE + this.#tag(owner, text);
    this.#held.set(handle, { text, owner });
    return handle;
  }

  /** Returns the text that its owner gave to `conceal`. */
  reveal(handle: string, owner: string): string {
    const claimed = (): Typed | undefined => [...this.#typed].find(([key]) => key.startsWith(`${handle} `))?.[1];
    const held = this.#heldAs(handle) ?? claimed();
    if (held?.owner !== owner) throw failure("secret_expired");
    return held.text;
  }

  /** Stores the texts of those handles for the batch with that key, in place of any that it had. */
  async keepWaiting(key: string, handles: string[]): Promise<void> {
    const texts = handles.flatMap((handle) => {
      const held = this.#heldAs(handle);
      return held ? [[handle, held] as const] : [];
    });
    if (texts.length > 0) this.#waiting.set(key, Object.fromEntries(texts));
    else if (!this.#waiting.delete(key)) return;
    // Requests may have been sent, and a full disk must not make them look failed.
    await this.save().catch(() => {});
  }

  #heldAs(handle: string): Omit<Typed, "origin"> | undefined {
    return this.#held.get(handle) ?? [...this.#waiting.values()].find((texts) => handle in texts)?.[handle];
  }

  /** Swaps a credential that a caller wrote for a placeholder. Call `save` before that is recorded. */
  placeholderForWritten(text: string, escaping: Escaping, origin: string): string {
    const echo: Echo = { text, origin, travels: true, goesTo: [origin], escaping, isGiven: true };
    const placeholder = this.#echoPlaceholder("typed", echo);
    for (const table of [this.#lent, this.#echoes]) table.set(placeholder, echo);
    this.notice("token", echo);
    return placeholder;
  }

  /** Stores what those of these placeholders stand for that a caller may send back. */
  async lend(placeholders: string[]): Promise<void> {
    const fresh = placeholders.filter((each) => this.#echoes.get(each)?.goesTo && !this.#lent.has(each));
    for (const placeholder of fresh) this.#lent.set(placeholder, this.#echoes.get(placeholder) as Echo);
    // The request has been answered, and a full disk must not make it look failed. The next save stores them.
    if (fresh.length > 0) await this.save().catch(() => {});
  }

  /** Has a credential looked for in its origin's later answers. Returns its needle, unless it could turn up by chance. */
  notice(label: string, { text: spelled, escaping = "none", origin }: Echo): Needle | undefined {
    const text = escapedAs("none", spelled, escaping);
    if (text.length < 8 || text.length > MAX_SECRET_LENGTH || isPlainWords(text)) return undefined;
    const needle = { label, text, travels: true };
    this.#noticed.set(origin, (this.#noticed.get(origin) ?? new BoundedMap<Needle>(MAX_NOTICED)).set(text, needle));
    return needle;
  }

  noticedAt(origin: string): Needle[] {
    return [...(this.#noticed.get(origin)?.values() ?? [])];
  }

  /** Ties typed text to an origin. It goes to no other unless it is typed again. Undefined if it is not the owner's. */
  async claim(handle: string, origin: string, owner: string, isLogin?: true): Promise<string | undefined> {
    const held = this.#heldAs(handle);
    if (held?.owner === owner) {
      if (held.text.length > MAX_SECRET_LENGTH)
        throw failure("limit_exceeded", { what: "The password", limit: MAX_SECRET_LENGTH, unit: "characters" });
      this.#held.delete(handle);
      this.#typed.set(`${handle} ${origin}`, { ...held, origin, isLogin });
      await this.save();
    }
    const typed = this.#typed.get(`${handle} ${origin}`);
    return typed?.owner === owner ? typed.text : undefined;
  }

  async placeholderForFill(fill: Fill): Promise<string> {
    const { name, origin, field, owner } = fill;
    const isTyped = isHandle(name);
    if (isTyped) await this.claim(name, origin, owner);
    this.textOf(fill);
    const placeholder = placeholderOf(isTyped ? "typed" : name, this.#tag(name, origin, field, owner));
    this.#fills.set(placeholder, fill);
    return placeholder;
  }

  /** The secrets that an owner has put in fields and that still stand, each with its field's name. */
  filledBy(owner: string): (Needle & { field: string })[] {
    return [...this.#fills].flatMap(([placeholder, { name, origin, field, owner: filler }]) => {
      const text = isHandle(name) ? this.#typed.get(`${name} ${origin}`)?.text : this.#named.get(name)?.value;
      return filler === owner && text ? [{ label: labelOf(placeholder), text, origin, field }] : [];
    });
  }

  placeholderForEcho(label: string, echo: Echo): string {
    const placeholder = this.#echoPlaceholder(label, echo);
    this.#echoes.set(placeholder, echo);
    return placeholder;
  }

  meaningOf(placeholder: string): Fill | Echo | undefined {
    const known = this.#fills.get(placeholder) ?? this.#echoes.get(placeholder);
    return known ?? this.#lent.get(placeholder) ?? this.#awaited.get(placeholder);
  }

  /** Read at the moment of sending, so that removing a secret takes effect at once. */
  textOf({ name, origin, owner, kind }: Fill, isInUrl: boolean = false): string {
    if (isHandle(name)) {
      const typed = this.#typed.get(`${name} ${origin}`);
      if (typed?.owner !== owner) throw failure("secret_expired");
      return typed.text;
    }
    const secret = this.#named.get(name);
    if (!secret) {
      const known = [...this.#named].filter(([, other]) => other.origin === origin && other.kind === "field");
      throw failure("secret_unknown", { name, origin, known: known.map(([other]) => other) });
    }
    if (secret.origin !== origin) throw failure("secret_denied", { name, origin, own: secret.origin });
    if (secret.kind !== "field") throw failure("secret_denied", { name, origin, kind: secret.kind });
    const { field = "password" } = secret;
    if (field === "any") return secret.value;
    // A site shows what other fields and addresses hold, in ways that no search for the secret would recognise.
    if (isInUrl) throw failure("secret_denied", { name, origin, field, into: "url" });
    if (kind && kind !== field) throw failure("secret_denied", { name, origin, field, into: kind });
    return secret.value;
  }

  /** Stores what these placeholders stand for, so that their request can be sent after a restart. */
  async remember(placeholders: string[]): Promise<void> {
    for (const placeholder of placeholders) {
      const meaning = this.meaningOf(placeholder);
      if (meaning) this.#awaited.set(placeholder, meaning);
    }
    if (placeholders.length > 0) await this.save();
  }

  /** The named secrets, past and present, each with its own origin. */
  needles(): Needle[] {
    const newestFirst = [...this.#named, ...[...this.#retired.values()].reverse()];
    return newestFirst.flatMap(([label, { kind, value, origin }], at) => {
      const isOld = at >= this.#named.size + LATELY_RETIRED;
      const texts = kind === "basic" ? partsOfLogin(value) : groupingsOf(value);
      return texts.map((text) => ({ label, text, origin, isOld, anyCase: !isOld && isUnlikeWords(text) }));
    });
  }

  /** Typed text is looked for only near its origin and its owner, or typing a phrase would blank it on every site. */
  needlesFor(origin: string, owner: string): Needle[] {
    const typed = [...this.#typed.values()].filter((other) => other.origin === origin || other.owner === owner);
    const texts = typed.flatMap(({ text, isLogin }) => (isLogin ? partsOfLogin(text) : groupingsOf(text)));
    return [
      ...this.needles().map(({ origin: _, ...needle }) => needle),
      ...texts.map((text) => ({ label: "typed", text, anyCase: isUnlikeWords(text) })),
    ];
  }

  #echoPlaceholder(label: string, { text, origin, goesTo, escaping = "none", isGiven }: Echo): string {
    const use = goesTo ? [escaping, String(isGiven), ...goesTo] : escaping === "number" ? [escaping] : [];
    return placeholderOf(label, this.#tag(text, origin, ...use));
  }

  /** Keyed, so that a tag in the log cannot be used to test guesses. */
  #tag(...parts: string[]): string {
    return toHex(hmac(sha256, this.#key, encodeJson(parts)).subarray(0, 6));
  }

  save(): Promise<void> {
    const tables = { named: [...this.#named], typed: [...this.#typed], awaited: [...this.#awaited] };
    const kept = { retired: [...this.#retired], lent: [...this.#lent], waiting: [...this.#waiting] };
    return this.#record.save({ version: 1, key: toHex(this.#key), ...tables, ...kept });
  }
}
