// Comparing what an agent wrote with what a page says.

import { anyOf, lowerCase, normalize, propertyRanges, upperCase } from "../../base/text/unicode.ts";
import type { Unit } from "../contract/page.ts";
import { nameFromLabel } from "../observe/index.ts";

const NOT_A_WORD = new RegExp(`[^${["L", "N", "M"].map(propertyRanges).join("")}]+`, "gu");
/** Scripts that put no spaces between words, so that each character has to count as one. */
const UNSPACED = new RegExp(
  anyOf("sc=Han", "sc=Hiragana", "sc=Katakana", "sc=Thai", "sc=Lao", "sc=Khmer", "sc=Myanmar"),
  "gu",
);
const COMPARED_LENGTH = 120;
const MIN_LIKENESS = 0.4;

/** Lower-case words with one space between them. Through upper case, so that ß and ss are one. */
export function nameWordsOf(text: string): string {
  if (/^[ -~]*$/.test(text))
    return lowerCase(text)
      .replace(/[^a-z0-9]+/g, " ")
      .trim();
  const lower = lowerCase(upperCase(normalize(text, "NFKC")));
  return lower.replace(UNSPACED, " $& ").replace(NOT_A_WORD, " ").trim();
}

/** Without case, spacing or punctuation: "Log in" is "login", though "1.5" is not "15". */
const fold = (text: string): string => nameWordsOf(text).replace(/(?<!\d) | (?!\d)/g, "");

function pairsOf(folded: string): Set<string> {
  const text = `^${folded.slice(0, COMPARED_LENGTH)}$`;
  return new Set(Array.from({ length: text.length - 1 }, (_, at) => text.slice(at, at + 2)));
}

/** Some of a page's units, by their names. Each table is made on first use, so a batch reads the page only once. */
export class UnitsByName {
  /** In page order. */
  readonly indexes: readonly number[];
  readonly #units: readonly Unit[];
  #exact?: Map<string, number[]>;
  #folded?: Map<string, number[]>;

  constructor(units: readonly Unit[], includes: (unit: Unit) => boolean) {
    const indexes: number[] = [];
    for (let index = 1; index < units.length; index++) if (includes(units[index] as Unit)) indexes.push(index);
    this.indexes = indexes;
    this.#units = units;
  }

  /** Those that bear a name in each way, best first: exactly, as an observation printed it, and folded. */
  *bearing(wanted: string): Generator<readonly number[]> {
    this.#exact ??= this.#table((name) => name);
    yield this.#exact.get(wanted) ?? [];
    const { name, isPrefix } = nameFromLabel(wanted.trim());
    if (name && name !== wanted) yield lookUp(this.#exact, name, isPrefix);
    const folded = fold(name);
    if (folded) yield lookUp(this.#byFolded, folded, isPrefix);
  }

  /** Those whose names are most like this one, best first, by Dice's coefficient on pairs of letters. */
  nearest(wanted: string): number[] {
    const folded = fold(wanted);
    const pairs = pairsOf(folded);
    function likeness(name: string): number {
      if (!name || !folded) return 0;
      const others = pairsOf(name);
      const shared = [...others].filter((pair) => pairs.has(pair)).length;
      const holds = name.includes(folded) || (name.length > 2 && folded.includes(name));
      return (2 * shared) / (pairs.size + others.size) + (holds ? MIN_LIKENESS : 0);
    }
    return Array.from(this.#byFolded, ([name, indexes]) => ({ indexes, score: likeness(name) }))
      .filter(({ score }) => score >= MIN_LIKENESS)
      .sort((a, b) => b.score - a.score)
      .flatMap(({ indexes }) => indexes);
  }

  get #byFolded(): Map<string, number[]> {
    this.#folded ??= this.#table(fold);
    return this.#folded;
  }

  #table(keyOf: (name: string) => string): Map<string, number[]> {
    const table = new Map<string, number[]>();
    for (const index of this.indexes) {
      const key = keyOf((this.#units[index] as Unit).name);
      const bearers = table.get(key);
      if (bearers) bearers.push(index);
      else table.set(key, [index]);
    }
    return table;
  }
}

function lookUp(table: Map<string, number[]>, key: string, isPrefix: boolean): readonly number[] {
  if (!isPrefix) return table.get(key) ?? [];
  return [...table].flatMap(([name, indexes]) => (name.startsWith(key) ? indexes : [])).sort((a, b) => a - b);
}
