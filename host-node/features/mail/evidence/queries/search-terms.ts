// A query as people type it. Nothing in it is FTS5 syntax: it is taken apart into words, and put together again.

import { failure } from "../../../../../host-shared/base/errors/failure.ts";
import { fold, searchWordsOf, WORD_CHARACTERS } from "../records/words.ts";
import { wholeAt } from "./views.ts";

/** Words that must follow one another: a quoted phrase, an address, or a run of Chinese. */
export type Term = { words: string[]; isPrefix: boolean };

const TERM = /(?:["“„][^"“”„]*["“”]|[^\s"“”„()、。，；]+)\*?/g;
/** What is weighed for a snippet: the first terms, their first words, and their first occurrences. */
const MAX_TERMS = 12;
const MAX_WORDS = 50;
const MAX_OCCURRENCES = 20;
/** A prefix merges the lists of all the words that begin so, and other calls wait meanwhile. */
const MAX_PREFIXES = 3;

/** Each once, however it was spelt: ranking takes time by the square of the terms that match a message. */
export function termsOf(query: string): Term[] {
  const terms = new Map<string, Term>();
  for (const typed of query.match(TERM) ?? []) {
    const term = { words: searchWordsOf(typed), isPrefix: typed.endsWith("*") };
    if (term.words.length > 0) terms.set(matchOf([term]), term);
  }
  const distinct = [...terms.values()];
  if (distinct.filter(({ isPrefix }) => isPrefix).length <= MAX_PREFIXES) return distinct;
  throw failure("limit_exceeded", { what: "The query", limit: MAX_PREFIXES, unit: "words that end in *" });
}

export const matchOf = (terms: Term[]): string =>
  terms.map(({ words, isPrefix }) => `"${words.join(" ")}"${isPrefix ? "*" : ""}`).join(" ");

/** Finds the terms in folded text, as FTS5 does. */
export const patternsOf = (terms: Term[]): RegExp[] =>
  terms.slice(0, MAX_TERMS).map(({ words, isPrefix }) => {
    const end = isPrefix ? "" : `(?![${WORD_CHARACTERS}])`;
    return new RegExp(
      `(?<![${WORD_CHARACTERS}])${words.slice(0, MAX_WORDS).join(`[^${WORD_CHARACTERS}]+`)}${end}`,
      "g",
    );
  });

/** Where in the text most of the terms lie within that many characters, or 0 if it has none. */
export function bestPlace(text: string, patterns: RegExp[], characters: number): number {
  const folded = fold(text);
  const occurrences = patterns.map((pattern) => occurrencesOf(pattern, folded));
  let best = { at: 0, terms: 0 };
  for (const at of occurrences.flat()) {
    const terms = occurrences.filter((places) => places.some((other) => other >= at && other < at + characters)).length;
    if (terms > best.terms || (terms === best.terms && at < best.at)) best = { at, terms };
    if (terms === patterns.length) break;
  }
  return folded === text.toLowerCase() ? best.at : unfoldedPlace(text, best.at);
}

/** One line from a little before that place, cut between words where there are any. */
export function snippetAt(text: string, place: number, characters: number): string {
  const from = wholeAt(text, Math.max(0, Math.min(place - (characters >> 2), text.length - characters)));
  const to = wholeAt(text, from + characters);
  const [before, rest] = [text.slice(from, wholeAt(text, place)), text.slice(wholeAt(text, place), to)];
  const head = from > 0 ? `…${before.replace(/^\S{0,20}\s+/, "")}` : before;
  const tail = to < text.length ? `${rest.replace(/\s+\S{0,20}$/, "")}…` : rest;
  return (head + tail).replace(/\s+/g, " ").trim();
}

function occurrencesOf(pattern: RegExp, folded: string): number[] {
  const places: number[] = [];
  pattern.lastIndex = 0;
  for (let found = pattern.exec(folded); found; found = pattern.exec(folded)) {
    if (places.push(found.index) === MAX_OCCURRENCES) break;
  }
  return places;
}

/** Folding changes lengths, so this halves the text until it has the character that became that one. */
function unfoldedPlace(text: string, foldedPlace: number): number {
  let [start, end, left] = [0, text.length, foldedPlace];
  while (left > 0 && end - start > 2) {
    const middle = wholeAt(text, (start + end) >> 1);
    const { length } = fold(text.slice(start, middle));
    if (length > left) end = middle;
    else [start, left] = [middle, left - length];
  }
  return start;
}
