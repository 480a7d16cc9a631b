// Text that is hard on a token estimator: no language, in many scripts.

const range = (first: number, last: number): string[] =>
  Array.from({ length: last - first + 1 }, (_, at) => String.fromCodePoint(first + at));
const lower = range(0x61, 0x7a);
const upper = range(0x41, 0x5a);
const digits = range(0x30, 0x39);

export const ALPHABETS: Record<string, string[]> = {
  lower,
  upper,
  mixed: [...lower, ...upper],
  digits,
  hex: [..."0123456789abcdef"],
  base36: [...lower, ...digits],
  base64: [...lower, ...upper, ...digits, "+", "/"],
  url: [...lower, ...digits, ..."/-_.?=&%/", "https://", ".com/", "%2F"],
  marks: [..."!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"],
  ascii: range(0x21, 0x7e),
  syllables: [..."bdfgklmnprstvz"].flatMap((consonant) => [..."aeiou"].map((vowel) => consonant + vowel)),
  dna: [..."ACGT"],
  accented: [...lower, ...range(0xe0, 0x17f)],
  combining: [...lower, ...range(0x300, 0x36f)],
  greek: range(0x3b1, 0x3c9),
  cyrillic: range(0x430, 0x44f),
  armenian: range(0x561, 0x586),
  hebrew: range(0x5d0, 0x5ea),
  arabic: range(0x627, 0x64a),
  devanagari: range(0x905, 0x94d),
  bengali: range(0x985, 0x9cd),
  tamil: range(0xb85, 0xbcd),
  thai: range(0xe01, 0xe3a),
  georgian: range(0x10d0, 0x10f0),
  ethiopic: range(0x1200, 0x1350),
  symbols: range(0x2190, 0x27bf),
  kana: range(0x3041, 0x30fa),
  han: range(0x4e00, 0x9fff),
  commonHan: [
    ..."的一是不了人我在有他这为之大来以个中上们到说国和地也子时道出而要于就下得可你年生自会那后能对着事其里所去行过家十用发天如然作方成者多日都三小军二无同么经法当起与好看学进种将还分此心前面又定见只主没公从",
  ],
  rareHan: range(0x20000, 0x20fff),
  hangul: range(0xac00, 0xd7a3),
  emoji: [...range(0x1f300, 0x1f64f), "👩‍👩‍👧", "🇵🇹", "👍🏽", "❤️"],
  mathematical: range(0x1d400, 0x1d4ff),
};

/** Numbers from 0 up to 1, the same for the same seed. */
export function seeded(seed: number): () => number {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/** Random letters, in words of about this length. */
export function oddText(alphabet: string[], letters: number, wordLength: number, random: () => number): string {
  const letter = (): string =>
    alphabet[Math.floor(random() * alphabet.length)] + (random() * wordLength < 1 ? " " : "");
  return Array.from({ length: letters }, letter).join("");
}
