// Inflections are told by a long shared start and short endings, which serves most languages without a stemmer for each.

import { isSemitic, isUnspaced } from "./fold";
import { Word } from "./words";

export const EXACT = 100;

/** How well a page's word stands for a wanted one, in hundredths: `inflected` for another form, half that for a relative. */
export function likeness(wanted: Word, word: Word, inflected: i32): i32 {
  const first = wanted.at(0);
  if (isUnspaced(first)) {
    return (wanted.length === 1 ? word.at(word.length - 1) === first : word.equals(wanted)) ? EXACT : 0;
  }
  const shared = word.shared(wanted);
  const shorter = wanted.length < word.length ? wanted : word;
  const longer = wanted.length < word.length ? word : wanted;
  if (shared === longer.length) return EXACT;
  // Numbers and codes have no inflections: user003 is not user004.
  if (isDigit(wanted.at(wanted.length - 1)) || isDigit(word.at(word.length - 1))) return 0;
  if (isInflection(shorter, longer, shared)) return inflected;
  if (shared >= 5) return inflected >> 1;
  if (!mayLieInside(wanted) || !word.contains(wanted)) return 0;
  return isSemitic(first) ? inflected : inflected >> 1;
}

/** Whether a word may match one that starts otherwise: a compound, or one with a prefix. */
export function mayLieInside(word: Word): bool {
  if (isUnspaced(word.at(0))) return word.length === 1;
  return word.length >= (isSemitic(word.at(0)) ? 3 : 5);
}

function isInflection(shorter: Word, longer: Word, shared: i32): bool {
  if (shared > 3) return shorter.length - shared <= (shared - 2) >> 1 && longer.length - shared <= 4;
  if (shared < 3 || longer.length > 6) return false;
  // Three letters are enough only for a word that has no more, or just a final e, and an ending in s, d or g: hire, hiring.
  const ending = longer.at(longer.length - 1);
  const isEnding = ending === 0x73 || ending === 0x64 || ending === 0x67 || ending >= 0x80;
  return isEnding && (shorter.length === 3 || (shorter.length === 4 && shorter.at(3) === 0x65));
}

export function isDigit(code: u32): bool {
  return code - 0x30 < 10;
}
