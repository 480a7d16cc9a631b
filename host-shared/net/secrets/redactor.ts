import { latin1fromString, latin1toString } from "@exodus/bytes/single-byte.js";
import { utf16fromStringLoose, utf16toStringLoose } from "@exodus/bytes/utf16.js";
import { decodeHTMLAttribute } from "entities/decode";
import { BoundedMap } from "../../base/bounded-map.ts";
import { failure } from "../../base/errors/failure.ts";
import { loadCharset } from "../../base/text/charset.ts";
import { type Bytes, utf8 } from "../../base/values/json.ts";
import { quoteLookalikes } from "../../base/values/placeholder.ts";
import { type CredentialKind, kindOfParameter } from "./classify.ts";
import { type Detected, detectInBody, detectInUrls } from "./detect.ts";
import type { Echo, Keyring, Needle } from "./keyring.ts";
import { type CharsetEncoder, type Occurrence, occurrencesOf, type Spellings, spellingsOf } from "./spellings.ts";
import { numbersInJson } from "./swap.ts";

/** Shorter text turns up by chance, and replacing it would both spoil pages and give it away. */
export const MIN_SECRET_BYTES = 8;

const MAX_ENCODINGS = 6;
const ENCODING_LABEL = /(?:charset|encoding)\s{0,9}=\s{0,9}["']?([\w:.-]{1,40})/gi;

/** Matches of a segment, in one text. A real page has a few, and a hostile one could have millions. */
const MAX_MATCHES = 50_000;

const compiled = new BoundedMap<Spellings>(2048);

/** The copies of a page's own tokens are looked for, but a page can have one for each of its rows. */
const MAX_COPIED = 128;
const TEXTUAL = /^$|^text\/|json|xml|script|urlencoded/i;

/** A stretch of a text, and what its placeholder is to stand for. */
type Match = { index: number; spelled: string; label: string; echo: Echo };

/** Swaps the credentials in what one origin sent for placeholders. */
export class Redactor {
  readonly #keyring: Keyring;
  readonly #origin: string;
  readonly #needles: Needle[];
  readonly #filled: ReadonlyMap<string, CredentialKind>;

  /** `filled` has the names of the fields in which the request sent a credential. */
  constructor(
    keyring: Keyring,
    origin: string,
    needles: Needle[],
    filled: ReadonlyMap<string, CredentialKind> = new Map(),
  ) {
    this.#keyring = keyring;
    this.#origin = origin;
    // A needle that knows where it stands may be short.
    this.#needles = needles.filter(({ text, standsAt }) => text && (standsAt || utf8(text).length >= MIN_SECRET_BYTES));
    this.#filled = filled;
  }

  /** For a header or a URL, which is restored letter for letter. */
  async text(text: string): Promise<string> {
    const placed = detectInUrls(text, false).map((found) => this.#matchOf(found, found.spelled));
    return this.#redact(text, await this.#encodings(""), "spelled", placed);
  }

  async header(name: string, value: string): Promise<string> {
    const kind = kindOfParameter(name, value);
    if (!kind) return this.text(value);
    const whole = this.#matchOf({ index: 0, spelled: value, kind, escaping: "none" }, value);
    return this.#redact(value, await this.#encodings(""), "spelled", [whole]);
  }

  /** The origin is left alone, since a password that is also the site's name must not change where a page is. */
  async url({ href, origin }: URL): Promise<string> {
    return origin === this.#origin ? origin + (await this.text(href.slice(origin.length))) : this.text(href);
  }

  async body(bytes: Bytes, contentType: string = ""): Promise<Bytes> {
    const wide = wideFormatOf(bytes, contentType);
    const text = wide ? utf16toStringLoose(bytes.subarray(0, bytes.length & ~1), wide) : latin1toString(bytes);
    const detected = TEXTUAL.test(contentType) ? detectInBody(text, this.#filled) : [];
    const isAscii = wide || detected.every(({ spelled }) => !/[\x80-\xff]/.test(spelled));
    const decode = isAscii ? (spelled: string): string => spelled : await decoderFor(bytes, contentType);
    const placed = detected.map((found) => this.#matchOf(found, decodeHTMLAttribute(decode(found.spelled))));
    const isJson = /^\s*[[{]/.test(text) && !/html/i.test(contentType);
    const redacted = this.#redact(text, await this.#encodings(contentType, text), "parsed", placed, isJson);
    if (redacted === text) return bytes;
    return wide ? utf16fromStringLoose(redacted, wide as "uint8-le") : latin1fromString(redacted);
  }

  /** For an upload, which is sealed too, and restored byte for byte. */
  async file(bytes: Bytes): Promise<Bytes> {
    const text = latin1toString(bytes);
    const redacted = this.#redact(text, await this.#encodings(""), "spelled", []);
    return redacted === text ? bytes : latin1fromString(redacted);
  }

  /** Resolves to the first of its needles that a text holds, in any spelling. */
  async firstIn(text: string): Promise<Needle | undefined> {
    const encodings = await this.#encodings("");
    return this.#needles.find((needle) => find(needle, text, encodings, () => {}).length > 0);
  }

  /** Only a token is a caller's to send back. A password, a code or a card stays where its page had it. */
  #matchOf({ index, spelled, kind, escaping, bound, isSingleLine }: Detected, text: string): Match {
    const origin = this.#origin;
    const goesTo = kind === "token" ? [...new Set([origin, bound ?? origin])] : undefined;
    const plain = escaping === "url" ? text.replaceAll("\\/", "/") : isSingleLine ? text.replace(/[\r\n]/g, "") : text;
    return { index, spelled, label: kind, echo: { text: plain, origin, travels: true, goesTo, escaping } };
  }

  /** `placed` are the credentials that were told by where they stand. In JSON, a number's placeholder is a string. */
  #redact(
    text: string,
    encodings: Map<string, CharsetEncoder>,
    restored: "spelled" | "parsed",
    placed: Match[],
    isJson: boolean = false,
  ): string {
    let matches = 0;
    const spend = (): void => {
      if (++matches > MAX_MATCHES)
        throw failure("limit_exceeded", { what: "The number of echoed secrets", limit: MAX_MATCHES });
    };
    const search = (needle: Needle): Match[] => {
      const { label, travels, origin = this.#origin } = needle;
      return find(needle, text, encodings, spend).map((found) => {
        return { index: found.index, spelled: found.spelled, label, echo: { text: found[restored], origin, travels } };
      });
    };
    const known = this.#needles.flatMap(search);
    // What holds a stored secret must not become a token, which may go to more places than the secret may.
    const isSecret = new Uint8Array(placed.length > 0 && known.length > 0 ? text.length : 0);
    for (const { index, spelled, echo } of known) if (!echo.travels) isSecret.fill(1, index, index + spelled.length);
    const own = placed.filter(({ index, spelled }) => !isSecret.subarray(index, index + spelled.length).includes(1));
    for (const _ of own) spend();

    const all = [...own, ...known, ...this.#copiesOf(own).flatMap(search)];
    all.sort((a, b) => a.index - b.index || b.spelled.length - a.spelled.length);
    const placeholders = new Map<string, string>();
    const numbers = isJson && all.some(({ spelled }) => /^\d+$/.test(spelled)) ? numbersInJson(text) : undefined;
    let [redacted, at] = ["", 0];
    for (const { index, spelled, label, echo } of all) {
      if (index < at) continue;
      const key = `${echo.goesTo} ${echo.escaping} ${spelled}`;
      const placeholder = placeholders.get(key) ?? this.#keyring.placeholderForEcho(label, echo);
      placeholders.set(key, placeholder);
      const isNumber = numbers?.get(index) === spelled;
      redacted += quoteLookalikes(text.slice(at, index)) + (isNumber ? `"${placeholder}"` : placeholder);
      at = index + spelled.length;
    }
    return redacted + quoteLookalikes(text.slice(at));
  }

  /** The needles for these credentials, and for those that the origin sent or was sent lately. */
  #copiesOf(placed: Match[]): Needle[] {
    const earlier = this.#keyring.noticedAt(this.#origin);
    const fresh = placed.flatMap(({ label, echo }) => this.#keyring.notice(label, echo) ?? []);
    return [...new Map([...earlier, ...fresh].map((needle) => [needle.text, needle])).values()].slice(0, MAX_COPIED);
  }

  /** Every encoding that the response could be in. They agree on ASCII, so usually one is enough. */
  async #encodings(...texts: string[]): Promise<Map<string, CharsetEncoder>> {
    const encoders = new Map<string, CharsetEncoder>([["utf-8", utf8]]);
    if (this.#needles.every(({ text }) => !/\P{ASCII}/u.test(text))) return encoders;
    const { normalizeEncoding } = await import("@exodus/bytes/encoding-lite.js");
    const labels = texts.flatMap((text) => [...text.matchAll(ENCODING_LABEL)].map(([, label = ""]) => label));
    for (const name of new Set(["windows-1252", ...labels].map(normalizeEncoding))) {
      if (name && !/^(utf|replacement)/.test(name) && encoders.size < MAX_ENCODINGS)
        encoders.set(name, (await loadCharset(name)).toBytes);
    }
    return encoders;
  }
}

function find(needle: Needle, text: string, encodings: Map<string, CharsetEncoder>, spend: () => void): Occurrence[] {
  if (text.length < needle.text.length) return [];
  // Cookies and tokens are many, so they get the faster search.
  const everyCharacter = !needle.travels && !needle.isOld;
  // Compiling a pattern costs more than a page's search, and most tokens are new and have one spelling.
  const opening = everyCharacter || needle.anyCase ? "" : (/[A-Za-z\d]{6,}/.exec(needle.text)?.[0] ?? "");
  if (!text.includes(opening)) return [];
  if (opening === needle.text && !needle.standsAt) return literally(opening, text, spend);
  const key = JSON.stringify([needle.text, everyCharacter, needle.anyCase, ...encodings.keys()]);
  const spellings =
    compiled.get(key) ?? spellingsOf(needle.text, [...encodings.values()], everyCharacter, needle.anyCase);
  compiled.set(key, spellings);

  return occurrencesOf(spellings, text, spend).filter(({ index, spelled }) => {
    const before = text.slice(Math.max(0, index - 128), index);
    // Someone's password is "password", and their login page must keep its password field.
    const isMarkup = /^[a-z-]+$/.test(spelled) && /\stype=["']?$/i.test(before);
    return !isMarkup && (needle.standsAt?.(before, text.charAt(index + spelled.length)) ?? true);
  });
}

function literally(spelled: string, text: string, spend: () => void): Occurrence[] {
  const found: Occurrence[] = [];
  for (let index = text.indexOf(spelled); index >= 0; index = text.indexOf(spelled, index + spelled.length)) {
    spend();
    found.push({ index, spelled, parsed: spelled });
  }
  return found;
}

/** Reads a stretch of a page's bytes as the engine will read the page. */
async function decoderFor(body: Bytes, contentType: string): Promise<(spelled: string) => string> {
  const { decode, decodeAs } = await import("../http/decode.ts");
  const { encoding } = decode(
    { url: "", status: 200, method: "GET", headers: { "content-type": contentType }, body },
    true,
  );
  return (spelled) => decodeAs(latin1fromString(spelled), encoding);
}

function wideFormatOf([first, second]: Bytes, contentType: string): "uint8-le" | "uint8-be" | undefined {
  if (first === 0xff && second === 0xfe) return "uint8-le";
  if (first === 0xfe && second === 0xff) return "uint8-be";
  const label = /charset\s*=\s*"?utf-16(be)?/i.exec(contentType);
  return label ? (label[1] ? "uint8-be" : "uint8-le") : undefined;
}
