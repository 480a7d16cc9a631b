// How text becomes words. FTS5's `ascii` tokenizer takes every other character for a letter, so the rest is decided here.

/** Scripts that put no spaces between words, or attach particles to them. Each character is a word, and a query a phrase. */
const UNSPACED =
  /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
/** Accents, Hebrew and Arabic vowel marks, and what is invisible inside a word. */
const IGNORED = /[\u0300-\u036f]|[\u0591-\u05bd]|[\u05bf\u05c1\u05c2\u05c7]|[\u064b-\u065f]|\u0640|(?!\u200b)\p{DI}/gu;
const PLAIN_SPELLINGS: Record<string, string> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ð: "d",
  þ: "th",
  ı: "i",
  ς: "σ",
};

/** The ends of `C++` and `C#` become words of their own, from the private use area. */
const SUFFIX = /(?<=[a-z])(?:\+\+|#(?![a-z\d]))/g;
const SUFFIX_WORDS: Record<string, string> = { "++": " \ue000 ", "#": " \ue001 " };

const NON_ASCII = /\P{ASCII}/u;
const EACH_NON_ASCII = /\P{ASCII}/gu;
/** What FTS5 makes words of, in folded text. */
export const WORD_CHARACTERS = "a-z\\d\\u0080-\\uffff";
const WORD = new RegExp(`[${WORD_CHARACTERS}]+`, "g");
const MAX_REMEMBERED = 65_536;
const folded = new Map<string, string>();

/** Text without case or accents, in which only ASCII separates words. */
export function fold(text: string): string {
  const lower = NON_ASCII.test(text)
    ? text.normalize("NFKC").toLowerCase().replace(EACH_NON_ASCII, foldRemembering)
    : text.toLowerCase();
  const hasSuffix = lower.includes("++") || lower.includes("#");
  return hasSuffix ? lower.replace(SUFFIX, (suffix) => SUFFIX_WORDS[suffix] as string) : lower;
}

export const searchWordsOf = (text: string): string[] => fold(text).match(WORD) ?? [];

function foldRemembering(character: string): string {
  let known = folded.get(character);
  if (known === undefined) {
    known = foldCharacter(character);
    if (folded.size < MAX_REMEMBERED) folded.set(character, known);
  }
  return known;
}

function foldCharacter(character: string): string {
  const bare = character.normalize("NFD").replace(IGNORED, "");
  if (bare === "") return "";
  if (!/[\p{L}\p{N}\p{M}]/u.test(character))
    return /\p{Emoji_Presentation}|\p{Sc}/u.test(character) ? ` ${character} ` : " ";
  return UNSPACED.test(character) ? ` ${character} ` : (PLAIN_SPELLINGS[bare] ?? bare);
}
