// The ways in which a response can spell a text. Patterns run over bytes, with each byte as one character.

import type { Bytes } from "../protocol/json.ts";

export type Encoder = (text: string) => Bytes;

/** Each piece that has several spellings is a group of the pattern. */
export type Spellings = { pattern: RegExp; pieces: { text: string; varies: boolean }[] };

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
export function spellingsOf(text: string, encoders: Encoder[], everyCharacter: boolean): Spellings {
  // A run of backslashes is one piece. Apart, each could be raw or escaped, and a search would try every combination.
  const parts = text.match(everyCharacter ? /\\+|./gsu : /[A-Za-z\d]+|\\+|./gsu) ?? [];
  const pieces = parts.map((part) => ({ text: part, varies: everyCharacter || !/^[A-Za-z\d]/.test(part) }));
  const sources = pieces.map(({ text, varies }) => {
    if (!varies) return text;
    if (!text.startsWith("\\")) return `(${[...escapesOf(text, encoders), ...rawOf(text, encoders)].join("|")})`;
    const { length } = text;
    return `((?:${escapesOf("\\", encoders).join("|")}){${length}}|\\\\{${2 * length}}|\\\\{${length}})`;
  });
  return { pattern: new RegExp(sources.join(""), "g"), pieces };
}

function escapesOf(character: string, encoders: Encoder[]): string[] {
  const point = character.codePointAt(0) ?? 0;
  const isAlphanumeric = /[A-Za-z\d]/.test(character);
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
function rawOf(character: string, encoders: Encoder[]): string[] {
  const units = character.split("").map((unit) => unit.charCodeAt(0));
  return [
    ...new Set(
      [...encoders.map((encode) => [...encode(character)]), units].map((codes) => codes.map(literal).join("")),
    ),
  ];
}

/** What an HTML parser makes of a match: character references are gone, and other escapes are text. */
export function asParsed(match: RegExpMatchArray, { pieces }: Spellings): string {
  let group = 0;
  const parsed = pieces.map(({ text, varies }) => {
    const spelled = varies ? (match[++group] ?? "") : text;
    if (/^&amp;./.test(spelled)) return `&${spelled.slice("&amp;".length)}`;
    if (spelled.startsWith("\\&")) return `\\${text}`;
    return /^[%\\+]/.test(spelled) ? spelled : text;
  });
  return parsed.join("");
}
