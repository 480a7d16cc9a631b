// Cuts text roughly as the o200k_base tokenizer would, by a small Bloom filter of how its commonest tokens begin. Text
// that the filter does not know, such as base64 or rare characters, falls into short pieces, as it does there.

/** Characters from here on cost a token for each of their four bytes. */
export const TABLED_CHARACTERS = 0x20000;
export const FILTER_WORDS = 12_288;
export const HASH_SEED = 0x1505;

export type Tables = {
  filter: Int32Array;
  /** The tokens that each character takes when it stands alone. */
  characterCosts: Uint8Array;
};

/** Where each family of scripts starts, after the three families of ASCII: marks, lower case and capitals. */
const SCRIPT_STARTS = [
  0x80, 0x370, 0x400, 0x530, 0x5d0, 0x600, 0x900, 0x980, 0xe00, 0xe80, 0x1e00, 0x2000, 0x3040, 0x3400, 0xac00, 0xd800,
];
const FAMILIES = 3 + SCRIPT_STARTS.length;
const LENGTHS = 6;
/** By the length of the piece before it in the same word: none, 1, up to 3, or more. */
const CONTEXTS = 4;
/** Kinds of piece, twice over: ending a word or not. The last is a token that is known exactly: of digits, or of part of a rare character. */
export const PIECE_KINDS = 2 * FAMILIES * LENGTHS * CONTEXTS + 1;
export const EXACT_PIECES = PIECE_KINDS - 1;

/** Whether a kind of piece starts a word, and so is at least one token whatever follows. */
export const opensWord = (kind: number): boolean => kind % CONTEXTS === 0;

export function extend(hash: number, code: number): number {
  const mixed = Math.imul(hash ^ code, 0x9e3779b1);
  return Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b);
}

export const wordOf = (hash: number): number => ((hash >>> 16) * FILTER_WORDS) >>> 16;
export const bitsOf = (hash: number): number => (1 << hash) | (1 << (hash >>> 5)) | (1 << (hash >>> 10));

function familyOf(code: number): number {
  if (code < 0x80) return code >= 0x61 && code <= 0x7a ? 1 : code >= 0x41 && code <= 0x5a ? 2 : 0;
  let family = 3;
  while (code >= (SCRIPT_STARTS[family - 2] ?? Number.POSITIVE_INFINITY)) family++;
  return family;
}

const isDigit = (code: number): boolean => code >= 0x30 && code <= 0x39;
const isLetter = (code: number): boolean => code >= 0xc0 || ((code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a);

/** The sum of the rates of a text's pieces. `tally`, if given, counts the pieces of each kind. */
export function priceOf(
  text: string,
  { filter, characterCosts }: Tables,
  rates: Uint8Array,
  tally?: Float64Array,
): number {
  let total = 0;
  let context = 0;
  for (let at = 0; at < text.length; ) {
    const start = at;
    const first = text.codePointAt(at) as number;
    at += first > 0xffff ? 2 : 1;
    let kind = EXACT_PIECES;
    let count = 1;
    if (isDigit(first)) {
      while (at < start + 3 && at < text.length && isDigit(text.charCodeAt(at))) at++;
      context = 0;
    } else {
      for (let hash = extend(HASH_SEED, first); at < text.length; at++) {
        const code = text.charCodeAt(at);
        // Digits and rare characters join nothing, and a space only what follows it.
        if (isDigit(code) || characterCosts[code] !== 1 || (code === 0x20 && first !== 0x20)) break;
        hash = extend(hash, code);
        const bits = bitsOf(hash);
        if (((filter[wordOf(hash)] as number) & bits) !== bits) break;
      }
      const alone = characterCosts[first] ?? 4;
      const family = familyOf(text.charCodeAt(at - 1));
      const length = at - start;
      if (alone > 1) count = alone;
      else {
        const before = first === 0x20 ? 0 : context;
        const shape = 2 * (family * LENGTHS + Math.min(length, LENGTHS) - 1) + (isLetter(text.charCodeAt(at)) ? 1 : 0);
        kind = shape * CONTEXTS + before;
      }
      context = family === 0 || alone > 1 ? 0 : Math.min((length >> 1) + 1, CONTEXTS - 1);
    }
    total += count * (rates[kind] as number);
    if (tally) tally[kind] = (tally[kind] as number) + count;
  }
  return total;
}
