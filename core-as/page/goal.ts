import { Bytes } from "../kernel/bytes";
import { isHan, isSemitic, isUnspaced } from "./fold";
import { INTENTS, QUESTION_WORDS, STOP_WORDS } from "./lexicon";
import { Weights } from "./weights";
import { Word, wordsOf } from "./words";

/** One bit of a mask for each. */
export const MAX_TERMS = 64;
const EXACT = 100;

/** A word of the goal, or one of its intents. */
export class Term {
  constructor(
    public word: Word,
    /** The ways to say an intent, each of one word or more. */
    public phrases: Word[][],
  ) {}

  @inline
  get isIntent(): bool {
    return this.phrases.length > 0;
  }

  get isLoneCharacter(): bool {
    return this.word.length === 1 && isUnspaced(this.word.at(0));
  }
}

class Lexicon {
  readonly questionWords: Word[] = parse(QUESTION_WORDS);
  readonly stopWords: Word[] = parse(STOP_WORDS);
  readonly intents: Word[][][] = INTENTS.map<Word[][]>((line: string) =>
    line.split(" ").map<Word[]>((phrase: string) => parse(phrase)),
  );
}

// Parsed on first use, so that the kernel's instance never holds it.
let parsedLexicon: Lexicon | null = null;

function parse(text: string): Word[] {
  const buffer = String.UTF8.encode(text);
  // Unspaced words are known by their pairs, of which the first character alone is none.
  const words = wordsOf(new Bytes(buffer, changetype<usize>(buffer), buffer.byteLength));
  return words.filter((word: Word, i: i32, all: Word[]) => !opensPair(word, i + 1 < all.length ? all[i + 1] : word));
}

function opensPair(word: Word, next: Word): bool {
  return word.length === 1 && isUnspaced(word.at(0)) && next.length === 2 && next.at(0) === word.at(0);
}

export class Goal {
  readonly terms: Term[] = [];
  /** Whether it asks for a fact. Otherwise it asks for something to be done. */
  isQuestion: bool = false;

  constructor(text: Bytes) {
    const words = wordsOf(text);
    if (words.length > 0) this.read(text, words);
  }

  private read(text: Bytes, words: Word[]): void {
    if (!parsedLexicon) parsedLexicon = new Lexicon();
    const lexicon = parsedLexicon!;
    this.isQuestion = endsInQuestionMark(text) || holds(lexicon.questionWords, words[0]);

    for (let i = 0; i < words.length; i++) {
      const word = words[i];
      const isAsking = this.isQuestion && holds(lexicon.questionWords, word);
      if (!isAsking && !holds(lexicon.stopWords, word)) this.addWord(withoutArticle(word));
    }
    if (this.terms.length === 0) for (let i = 0; i < words.length; i++) this.addWord(words[i]);
    for (let i = 0; i < lexicon.intents.length && !this.isQuestion; i++) {
      if (mentions(words, lexicon.intents[i])) this.add(new Term(new Word(), lexicon.intents[i]));
    }
    // A Han character is often a word by itself.
    for (let i = 0; i < words.length; i++) {
      const last = words[i].slice(words[i].length - 1);
      if (isHan(last.at(0)) && !holds(lexicon.stopWords, last)) this.addWord(last);
    }
  }

  private addWord(word: Word): void {
    if (word.length === 1 && isUnspaced(word.at(0)) && !isHan(word.at(0))) return;
    for (let i = 0; i < this.terms.length; i++) if (this.terms[i].word.equals(word)) return;
    this.add(new Term(word, []));
  }

  private add(term: Term): void {
    if (this.terms.length < MAX_TERMS) this.terms.push(term);
  }
}

/**
 * How well a page's word stands for a goal's, in hundredths. Inflections are told by a long shared start and short
 * endings, which serves most languages without a stemmer for each.
 */
export function likeness(wanted: Word, word: Word, weights: Weights): i32 {
  const first = wanted.at(0);
  if (isUnspaced(first))
    return (wanted.length === 1 ? word.at(word.length - 1) === first : word.equals(wanted)) ? EXACT : 0;
  const shared = word.shared(wanted);
  const shorter = min(wanted.length, word.length);
  const longer = max(wanted.length, word.length);
  if (shared === longer) return EXACT;
  if (shared >= 3 && !isDigit(wanted.at(shared - 1)) && !(shared < word.length && isDigit(word.at(shared)))) {
    const isInflection =
      shared === 3
        ? shorter <= 4 && longer <= shorter + 2 + i32(shorter === 3) && isShortStem(wanted, word)
        : shorter - shared <= (shared - 2) >> 1 && longer - shared <= 4;
    if (isInflection) return weights.inflectionShare;
    if (shared >= 5) return weights.inflectionShare >> 1;
  }
  const isPart = wanted.length >= (isSemitic(first) ? 3 : 5) && !isDigit(first) && word.contains(wanted);
  if (!isPart) return 0;
  return isSemitic(first) ? weights.inflectionShare : weights.inflectionShare >> 1;
}

/** Three shared letters are enough only where the shorter word has no more, or just a final e: own, hire. */
function isShortStem(wanted: Word, word: Word): bool {
  const shorter = wanted.length < word.length ? wanted : word;
  const longer = wanted.length < word.length ? word : wanted;
  const ending = longer.at(longer.length - 1);
  const isSuffix = ending === 0x73 || ending === 0x64 || ending === 0x67 || ending >= 0x80; // s, d, g
  return isSuffix && (shorter.length === 3 || shorter.at(3) === 0x65);
}

function isDigit(code: u32): bool {
  return code - 0x30 < 10;
}

function withoutArticle(word: Word): Word {
  if (word.length > 4 && word.at(0) === 0x627 && word.at(1) === 0x644) return word.slice(2); // Arabic al-
  return word.length > 3 && word.at(0) === 0x5d4 ? word.slice(1) : word; // Hebrew ha-
}

function endsInQuestionMark(text: Bytes): bool {
  const goal = text.toString().trimEnd();
  return goal.endsWith("?") || goal.endsWith("？") || goal.endsWith("؟");
}

function holds(words: Word[], word: Word): bool {
  for (let i = 0; i < words.length; i++) if (words[i].equals(word)) return true;
  return false;
}

function mentions(words: Word[], phrases: Word[][]): bool {
  for (let p = 0; p < phrases.length; p++) {
    const phrase = phrases[p];
    for (let start = 0; start + phrase.length <= words.length; start++) {
      let length = 0;
      while (length < phrase.length && words[start + length].equals(phrase[length])) length++;
      if (length === phrase.length) return true;
    }
  }
  return false;
}
