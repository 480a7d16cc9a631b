import { distance } from "fastest-levenshtein";
import { type Intents, partsOf, slotOf } from "./phrases.ts";

const SUGGESTIONS = 3;
const WORDS_COMPARED = 12;
const WORD_LENGTH = 32;

const keywordsOf = (text: string): string[] =>
  partsOf(text.toLowerCase())
    .filter((word) => word.length > 2 && word.length <= WORD_LENGTH && !slotOf(word))
    .slice(0, WORDS_COMPARED);

/** The example phrases that share most words with the text, allowing for slips of the hand. */
export function suggest(text: string, intents: Intents): string[] {
  const typed = keywordsOf(text);
  const isTyped = (word: string): boolean => typed.some((other) => distance(word, other) <= (word.length > 4 ? 2 : 1));
  return Object.values(intents)
    .flatMap(({ examples = [] }) => examples)
    .map((phrase) => ({ phrase, shared: keywordsOf(phrase).filter(isTyped).length }))
    .sort((a, b) => b.shared - a.shared)
    .slice(0, SUGGESTIONS)
    .map(({ phrase }) => phrase.replace(/:contact\.\w+\}/g, "}"));
}
