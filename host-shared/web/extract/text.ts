// Character classes are spelled out here: Unicode properties and segmenters change between hosts, and units must not.

/** The most that one unit of prose holds, in UTF-16 code units. */
export const MAX_TEXT = 300;
/** The most that a name takes from text that is also said elsewhere. */
export const SHORT_NAME = 80;
/** Preformatted lines stay whole up to this length. */
const MAX_LINE = 600;

// biome-ignore-start lint/suspicious/noControlCharactersInRegex: these are what is removed
/** Controls, soft hyphens, zero-width spaces, direction overrides and the private-use glyphs of icon fonts. */
const UNSEEN = /[\0-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2060\u2066-\u2069\ue000-\uf8ff\ufeff\ufffc]/g;
const UNTIDY =
  /[\0-\x1f\x7f-\xa0\xad\u1680\u2000-\u200b\u2028-\u202f\u205f-\u2069\u3000\ue000-\uf8ff\ufeff\ufffc]| {2}/;
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: these are what is removed

export const withoutUnseen = (text: string): string => text.replace(UNSEEN, "");

/** Text as it is seen, with each run of white space as one space. */
export const collapse = (text: string): string =>
  UNTIDY.test(text) ? text.replace(UNSEEN, "").replace(/\s{2,}|[^\S ]/g, " ") : text;

export const tidy = (text: string): string => collapse(text).trim();

/** Cuts a name that is too long, and shows that it did. */
export const clipText = (text: string, length = MAX_TEXT): string =>
  text.length <= length ? text : `${text.slice(0, wholeCharacters(text, length - 1))}…`;

/** Moves a cut back from between the halves of a surrogate pair. */
const wholeCharacters = (text: string, cut: number): number =>
  (text.charCodeAt(cut) & 0xfc00) === 0xdc00 ? cut - 1 : cut;

/** Places to cut, best first. The cut comes after the match. */
const PROSE_BREAKS = [
  /(?<!\b(?:[A-Z]|Mrs?|Ms|Dr|St|No|vs|Prof|Fig))[.!?…]["'”’»)\]]*(?:\[\w{1,3}\])* (?![a-z])|[。！？।॥؟۔።။។]+[」』”）]* ?/g,
  /[;:,–—،؛] |[，、；：]/g,
  / /g,
];
const LINE_BREAKS = [/[,>;] ?/g, / /g];

function lastBreak(text: string, start: number, length: number, breaks: RegExp[]): number {
  // One character more, for the patterns to look ahead at.
  const window = text.slice(start, start + length + 1);
  for (const pattern of breaks) {
    let cut = 0;
    pattern.lastIndex = length >> 3;
    while (pattern.test(window) && pattern.lastIndex <= length) cut = pattern.lastIndex;
    if (cut > 0) return start + cut;
  }
  return wholeCharacters(text, start + length);
}

/** Where the piece of prose that begins at `start` ends: after a sentence if possible, else a clause or a word. */
export const proseCut = (text: string, start: number): number =>
  text.length - start <= MAX_TEXT ? text.length : lastBreak(text, start, MAX_TEXT, PROSE_BREAKS);

/** The same for preformatted text: after a line if possible. */
export function lineCut(text: string, start: number): number {
  if (text.length - start <= MAX_TEXT) return text.length;
  const window = text.slice(start, start + MAX_LINE);
  const lineEnd = Math.max(window.lastIndexOf("\n", MAX_TEXT), 0) || window.indexOf("\n", MAX_TEXT);
  if (lineEnd > 0) return start + lineEnd + 1;
  return window.length < MAX_LINE ? text.length : lastBreak(text, start, MAX_TEXT, LINE_BREAKS);
}
