// The ways in which a response can spell a text. Patterns run over bytes, with each byte as one character.

import { toBase64 } from "@exodus/bytes/base64.js";
import { type Bytes, utf8 } from "../../base/values/json.ts";

export type CharsetEncoder = (text: string) => Bytes;

/** A text is matched a few pieces at a time, since one pattern for a long text is too large to compile. */
export type Spellings = Segment[];

/** Each piece is a group of the pattern. The first segment's pattern searches, and the others are sticky. */
type Segment = { pattern: RegExp; pieces: string[] };

/** `parsed` is what an HTML parser makes of it: character references are gone, and other escapes are text. */
export type Occurrence = { index: number; spelled: string; parsed: string };

const FIRST_SEGMENT = 8;
const SEGMENT = 64;

const ALPHANUMERIC = /[A-Za-z\d]/;
const NAMED_REFERENCES: Record<string, string> = { "&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos" };
/** HTML names hundreds more. Any of them will do where the rest of the text matches. */
const OTHER_NAME = "(?!amp;|[lg]t;|quot;|nbsp;)[A-Za-z]{2,8}\\d{0,2}";
const JSON_ESCAPES: Record<string, string> = { "\n": "n", "\r": "r", "\t": "t" };

const hex = (code: number, width: number): string => code.toString(16).padStart(width, "0");
const anyCase = (digits: string): string => digits.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
const literal = (code: number): string => `\\u${hex(code, 4)}`;

/**
 * Raw, percent-encoded, HTML-escaped and JSON-escaped, in any mixture. Few servers escape letters and digits, and
 * a search is several times faster without that, so it is allowed for only with `everyCharacter`.
 */
export function spellingsOf(
  text: string,
  encoders: CharsetEncoder[],
  everyCharacter: boolean,
  ignoresCase: boolean = false,
): Spellings {
  // A run of backslashes is one piece. Apart, each could be raw or escaped, and a search would try every combination.
  const pieces = text.match(/\\{1,64}|./gsu) ?? [];
  const sources = new Map(
    [...new Set(pieces)].map((piece) => {
      return [piece, !everyCharacter && ALPHANUMERIC.test(piece) ? piece : alternativesOf(piece, encoders).join("|")];
    }),
  );
  const segments: Segment[] = [];
  for (let start = 0; start < pieces.length; ) {
    let end = start + (start === 0 ? FIRST_SEGMENT : SEGMENT);
    // Only what follows these tells whether they are raw or begin an escape.
    for (const last = end + SEGMENT; end < last && /[%&\\]/.test(pieces[end - 1] ?? ""); ) end++;
    const own = pieces.slice(start, end);
    const source = own.map((piece) => `(${sources.get(piece)})`).join("");
    segments.push({ pattern: new RegExp(source, (start === 0 ? "g" : "y") + (ignoresCase ? "i" : "")), pieces: own });
    start = end;
  }
  return segments;
}

/** `spend` is called for each segment that matches, and can throw to end a search that a page has made endless. */
export function occurrencesOf([first, ...others]: Spellings, text: string, spend: () => void): Occurrence[] {
  const found: Occurrence[] = [];
  for (let from = 0; first; ) {
    const opening = matchAt(first, text, from);
    if (!opening) break;
    const matches = [opening];
    for (const segment of others) {
      const match = matchAt(segment, text, endOf(matches));
      if (!match) break;
      spend();
      matches.push(match);
    }
    spend();
    const isWhole = matches.length > others.length;
    from = isWhole ? endOf(matches) : opening.index + 1;
    if (!isWhole) continue;
    const parsed = [first, ...others].flatMap(({ pieces }, at) =>
      pieces.map((piece, group) => asParsed(piece, matches[at]?.[group + 1] ?? "")),
    );
    found.push({ index: opening.index, spelled: text.slice(opening.index, from), parsed: parsed.join("") });
  }
  return found;
}

/** A card's number, as sites print it. */
export function groupingsOf(text: string): string[] {
  const digits = text.replace(/[ -]/g, "");
  if (!/^\d{13,19}$/.test(digits)) return [text];
  const groups = (digits.length === 15 ? /(.{4})(.{6})(.*)/.exec(digits)?.slice(1) : digits.match(/.{1,4}/g)) ?? [];
  return [...new Set([text, digits, groups.join(" "), groups.join("-")])];
}

/** Replaces each occurrence in a text that is not a page, and so needs no restoring. */
export function replaceSpellings(text: string, spellings: Spellings, replacement: string): string {
  let [kept, at] = ["", 0];
  for (const { index, spelled } of occurrencesOf(spellings, text, () => {})) {
    kept += text.slice(at, index) + replacement;
    at = index + spelled.length;
  }
  return kept + text.slice(at);
}

/** Logins send a password inside longer base64, where it can start at any of three offsets. */
export function inBase64(secret: string): string[] {
  return [0, 1, 2]
    .map((offset) => {
      const bytes = utf8(" ".repeat(offset) + secret);
      return toBase64(bytes).slice(Math.ceil((offset * 4) / 3), Math.floor((bytes.length * 4) / 3));
    })
    .filter((core) => core.length >= 4);
}

function matchAt({ pattern }: Segment, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

function endOf(matches: RegExpExecArray[]): number {
  const last = matches.at(-1) as RegExpExecArray;
  return last.index + last[0].length;
}

function alternativesOf(piece: string, encoders: CharsetEncoder[]): string[] {
  if (!piece.startsWith("\\")) return [...escapesOf(piece, encoders), ...rawOf(piece, encoders)];
  const { length } = piece;
  return [`(?:${escapesOf("\\", encoders).join("|")}){${length}}`, `\\\\{${2 * length}}`, `\\\\{${length}}`];
}

function escapesOf(character: string, encoders: CharsetEncoder[]): string[] {
  const point = character.codePointAt(0) ?? 0;
  const isAlphanumeric = ALPHANUMERIC.test(character);
  const name = isAlphanumeric ? undefined : (NAMED_REFERENCES[character] ?? OTHER_NAME);
  const reference = `&(?:amp;)?(?:#0*${point}|#[xX]0*${anyCase(hex(point, 1))}${name ? `|${name}` : ""});`;
  const percent = (byte: number): string => `%(?:25)?${anyCase(hex(byte, 2))}`;
  const escapes = [
    reference,
    ...encoders.map((encode) =>
      [...encode(character)]
        .map((byte, at) => (at > 0 && byte < 0x80 ? `(?:${percent(byte)}|${literal(byte)})` : percent(byte)))
        .join(""),
    ),
    character.replace(/./gs, (unit) => `\\\\u${anyCase(hex(unit.charCodeAt(0), 4))}`),
  ];
  if (point < 0x100 && !isAlphanumeric) escapes.push(`\\\\x${anyCase(hex(point, 2))}`);
  if (/["'/]/.test(character)) escapes.push(`\\\\(?:${character}|${reference})`);
  if (JSON_ESCAPES[character]) escapes.push(`\\\\${JSON_ESCAPES[character]}`);
  if (character === " ") escapes.push("\\+");
  if (character === "\n") escapes.push("\\r\\n", "\\\\r\\\\n", "%0[dD]%0[aA]");
  return [...new Set(escapes)];
}

/** In each encoding, and as itself, for text that has been decoded. */
function rawOf(character: string, encoders: CharsetEncoder[]): string[] {
  const units = character.split("").map((unit) => unit.charCodeAt(0));
  return [
    ...new Set(
      [...encoders.map((encode) => [...encode(character)]), units].map((codes) => codes.map(literal).join("")),
    ),
  ];
}

function asParsed(piece: string, spelled: string): string {
  if (/^&amp;./.test(spelled)) return spelled.replaceAll("&amp;", "&");
  if (spelled.startsWith("\\&")) return `\\${piece}`;
  return /^[%\\+]|^[A-Za-z]$/.test(spelled) ? spelled : piece;
}
