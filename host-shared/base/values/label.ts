// Keeps a page's words from posing as the engine's. Where they would, a backslash breaks them.

// biome-ignore-start lint/suspicious/noControlCharactersInRegex: these are what must not reach a terminal or a model
/** Controls other than tab and line feed, direction controls, and the invisible tag characters. */
const UNSAFE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]|\udb40[\udc00-\udc7f]/g;
const NEEDS_CARE = /[\0-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\udb40[\]=\\]/;
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: these are what must not reach a terminal or a model

/** The start of a ref, or of a field of the first line, up to where the backslash goes. A URL's query stays whole. */
const IMPOSTOR = /\[(?=e\d)|(?:state|cursor)(?==)(?<![?&#;][\w.%-]{1,64})/gi;
const KEYWORD = /^(?:(?:page|note|did|failed|skipped|removed|moved|options|next|error|[a-z]+_[a-z_]+) ?:)/i;
const MARKER = /^(?:[#*]+ |!!? |[+~] |\||…)/;

/** Page text for the middle of a line. Its own line breaks are kept, and each line after one is indented. */
export function escapeText(text: string): string {
  if (!NEEDS_CARE.test(text)) return text;
  const safe = text.replace(UNSAFE, "").replace(IMPOSTOR, "$&\\");
  return safe.includes("\n") ? safe.split("\n").map(escapeKeyword).join("\n ") : safe;
}

function escapeKeyword(line: string): string {
  const words = line.trimStart();
  return KEYWORD.test(words) ? `${line.slice(0, line.length - words.length)}\\${words}` : line;
}

/** Makes escaped text safe for the start of a line. */
export const escapeLineStart = (text: string): string => (MARKER.test(text) ? `\\${text}` : escapeKeyword(text));

/** Page text that must stay on one line. */
export const escapeInline = (text: string): string =>
  escapeText(text.includes("\n") ? text.replaceAll("\n", " ") : text);

/** A name for the inside of a ref's brackets. Brackets that pair up are left as they are. */
export function escapeLabel(name: string): string {
  if (!NEEDS_CARE.test(name)) return name;
  const plain = /^[^[\]\\]*(?:\[[^[\]\\]*\][^[\]\\]*)*$/.test(name);
  return escapeInline(plain ? name : name.replace(/[[\]\\]/g, "\\$&"));
}

/** A JSON string, which parses back to exactly this text. */
export function quote(text: string): string {
  const json = JSON.stringify(text);
  if (!NEEDS_CARE.test(json)) return json;
  return json
    .replace(UNSAFE, unicodeEscapes)
    .replace(IMPOSTOR, (start) => start.slice(0, -1) + unicodeEscapes(start.slice(-1)));
}

const unicodeEscapes = (text: string): string =>
  text.replace(/[\s\S]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** At most this many UTF-16 code units of a text, with `…` where it was cut. */
export function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** The name that a printed label stands for. With `isPrefix` the label was shortened, and names start with it. */
export function nameFromLabel(label: string): { name: string; isPrefix: boolean } {
  const isPrefix = label.endsWith("…");
  const name = (isPrefix ? label.slice(0, -1) : label).replace(/\\([[\]\\|=]|e(?=\d))/gi, "$1");
  return { name, isPrefix };
}
