// Comparing what an agent wrote with what a page says.

import { nameFromLabel } from "../observation/index.ts";
import type { Unit } from "../page.ts";

const NOT_A_WORD = /[^\p{L}\p{N}\p{M}]+/gu;
/** Scripts that put no spaces between words, so that each character has to count as one. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/gu;
const COMPARED_LENGTH = 120;
const MIN_LIKENESS = 0.4;

/** Lower-case words with one space between them. Through upper case, so that ß and ss are one. */
export function wordsOf(text: string): string {
  const lower = text.normalize("NFKC").toUpperCase().toLowerCase();
  return lower.replace(UNSPACED, " $& ").replace(NOT_A_WORD, " ").trim();
}

/** Without case, spacing or punctuation: "Log in" is "login", though "1.5" is not "15". */
export const fold = (text: string): string => wordsOf(text).replace(/(?<!\d) | (?!\d)/g, "");

const foldedNames = new WeakMap<Unit, string>();

function foldedName(unit: Unit): string {
  const folded = foldedNames.get(unit) ?? fold(unit.name);
  foldedNames.set(unit, folded);
  return folded;
}

/** The ways in which a unit can bear a name, best first: exactly, as an observation printed it, and folded. */
export function nameTests(wanted: string): ((unit: Unit) => boolean)[] {
  const { name: printed, isPrefix } = nameFromLabel(wanted);
  const folded = fold(printed);
  return [
    ({ name }) => name === wanted,
    ({ name }) => (isPrefix && printed ? name.startsWith(printed) : name === printed),
    (unit) => (folded ? foldedName(unit) === folded : unit.name === wanted.trim()),
  ];
}

function pairsOf(folded: string): Set<string> {
  const text = `^${folded.slice(0, COMPARED_LENGTH)}$`;
  return new Set(Array.from({ length: text.length - 1 }, (_, at) => text.slice(at, at + 2)));
}

/** The units whose names are most like this one, best first, by Dice's coefficient on pairs of letters. */
export function nearestNames(wanted: string, indexes: readonly number[], units: readonly Unit[]): number[] {
  const folded = fold(wanted);
  const pairs = pairsOf(folded);
  function likeness(name: string): number {
    if (!name || !folded) return 0;
    const others = pairsOf(name);
    const shared = [...others].filter((pair) => pairs.has(pair)).length;
    const holds = name.includes(folded) || (name.length > 2 && folded.includes(name));
    return (2 * shared) / (pairs.size + others.size) + (holds ? MIN_LIKENESS : 0);
  }
  return indexes
    .map((index) => ({ index, score: likeness(foldedName(units[index] as Unit)) }))
    .filter(({ score }) => score >= MIN_LIKENESS)
    .sort((a, b) => b.score - a.score)
    .map(({ index }) => index);
}
