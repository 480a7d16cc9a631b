import { latin1fromString, latin1toString } from "@exodus/bytes/single-byte.js";
import { utf16fromStringLoose, utf16toStringLoose } from "@exodus/bytes/utf16.js";
import { failure } from "../errors/failure.ts";
import { type Bytes, utf8 } from "../protocol/json.ts";
import { loadCharset } from "../web/forms/charset.ts";
import type { Keyring, Needle } from "./keyring.ts";
import { quoteLookalikes } from "./placeholder.ts";
import { Recent } from "./recent.ts";
import { type Encoder, type Occurrence, occurrencesOf, type Spellings, spellingsOf } from "./spellings.ts";

/** Shorter text turns up by chance, and replacing it would both spoil pages and give it away. */
export const MIN_SECRET_BYTES = 8;

const MAX_ENCODINGS = 6;
const ENCODING_LABEL = /(?:charset|encoding)\s{0,9}=\s{0,9}["']?([\w:.-]{1,40})/gi;

/** Matches of a segment, in one text. A real page has a few, and a hostile one could have millions. */
const MAX_MATCHES = 50_000;

const compiled = new Recent<Spellings>(2048);

/** Swaps the secrets in what one origin sent for placeholders. */
export class Redactor {
  readonly #keyring: Keyring;
  readonly #origin: string;
  readonly #needles: Needle[];

  constructor(keyring: Keyring, origin: string, needles: Needle[]) {
    this.#keyring = keyring;
    this.#origin = origin;
    // A needle that knows where it stands may be short.
    this.#needles = needles.filter(({ text, standsAt }) => text && (standsAt || utf8(text).length >= MIN_SECRET_BYTES));
  }

  /** For a header or a URL, which is restored letter for letter. */
  async text(text: string): Promise<string> {
    return this.#redact(text, await this.#encodings(""), "spelled");
  }

  /** The origin is left alone, since a password that is also the site's name must not change where a page is. */
  async url({ href, origin }: URL): Promise<string> {
    return origin === this.#origin ? origin + (await this.text(href.slice(origin.length))) : this.text(href);
  }

  async body(bytes: Bytes, contentType: string = ""): Promise<Bytes> {
    const wide = wideFormatOf(bytes, contentType);
    const text = wide ? utf16toStringLoose(bytes.subarray(0, bytes.length & ~1), wide) : latin1toString(bytes);
    const encodings = await this.#encodings(contentType, text);
    const redacted = this.#redact(text, encodings, "parsed");
    if (redacted === text) return bytes;
    return wide ? utf16fromStringLoose(redacted, wide as "uint8-le") : latin1fromString(redacted);
  }

  /** For an upload, which is sealed too, and restored byte for byte. */
  async file(bytes: Bytes): Promise<Bytes> {
    const text = latin1toString(bytes);
    const redacted = await this.text(text);
    return redacted === text ? bytes : latin1fromString(redacted);
  }

  #redact(text: string, encodings: Map<string, Encoder>, restored: "spelled" | "parsed"): string {
    let matches = 0;
    const spend = (): void => {
      if (++matches > MAX_MATCHES)
        throw failure("limit_exceeded", { what: "The number of echoed secrets", limit: MAX_MATCHES });
    };
    const all = this.#needles.flatMap((needle) =>
      find(needle, text, encodings, spend).map((found) => ({ ...found, needle })),
    );
    all.sort((a, b) => a.index - b.index || b.spelled.length - a.spelled.length);

    const placeholders = new Map<string, string>();
    let [redacted, at] = ["", 0];
    for (const found of all) {
      const { index, spelled } = found;
      if (index < at) continue;
      const { label, travels, origin = this.#origin } = found.needle;
      const placeholder =
        placeholders.get(spelled) ??
        this.#keyring.placeholderForEcho(label, { text: found[restored], origin, travels });
      placeholders.set(spelled, placeholder);
      redacted += quoteLookalikes(text.slice(at, index)) + placeholder;
      at = index + spelled.length;
    }
    return redacted + quoteLookalikes(text.slice(at));
  }

  /** Every encoding that the response could be in. They agree on ASCII, so usually one is enough. */
  async #encodings(...texts: string[]): Promise<Map<string, Encoder>> {
    const encoders = new Map<string, Encoder>([["utf-8", utf8]]);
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

function find(needle: Needle, text: string, encodings: Map<string, Encoder>, spend: () => void): Occurrence[] {
  if (text.length < needle.text.length) return [];
  // Cookies are many, so they get the faster search.
  const everyCharacter = !needle.travels;
  const key = JSON.stringify([needle.text, everyCharacter, ...encodings.keys()]);
  const spellings = compiled.get(key) ?? spellingsOf(needle.text, [...encodings.values()], everyCharacter);
  compiled.set(key, spellings);

  return occurrencesOf(spellings, text, spend).filter(({ index, spelled }) => {
    const before = text.slice(Math.max(0, index - 128), index);
    // Someone's password is "password", and their login page must keep its password field.
    const isMarkup = /^[a-z-]+$/.test(spelled) && /\stype=["']?$/i.test(before);
    return !isMarkup && (needle.standsAt?.(before) ?? true);
  });
}

function wideFormatOf([first, second]: Bytes, contentType: string): "uint8-le" | "uint8-be" | undefined {
  if (first === 0xff && second === 0xfe) return "uint8-le";
  if (first === 0xfe && second === 0xff) return "uint8-be";
  const label = /charset\s*=\s*"?utf-16(be)?/i.exec(contentType);
  return label ? (label[1] ? "uint8-be" : "uint8-le") : undefined;
}
