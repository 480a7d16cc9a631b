import { Bytes } from "../kernel/bytes";
import { isHan, isUnspaced } from "./fold";
import { INTENTS, QUANTITY_WORDS, QUESTION_WORDS, STOP_WORDS } from "./lexicon";
import { likeness } from "./likeness";
import { Weights } from "./weights";
import { Word, wordsOf } from "./words";

/** One bit of a mask for each. */
const MAX_TERMS = 64;
/** How many other words may lie within a phrase. */
const PHRASE_GAP = 2;

export enum Sense {
  /** A word of the goal. */
  Literal,
  /** Another way to say what is to be done. It counts only in a control. */
  Intent,
}

/** A word to look for on the page. */
export class Probe {
  constructor(
    public term: i32,
    public sense: Sense,
    public word: Word,
    /** The word that must come before it, in a phrase. */
    public after: Word | null,
  ) {}
}

class Lexicon {
  readonly questionWords: Word[] = parse(QUESTION_WORDS);
  readonly quantityWords: Word[] = parse(QUANTITY_WORDS);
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
  return words.filter((word: Word, i: i32, all: Word[]) => i + 1 === all.length || !opensPair(word, all[i + 1]));
}

function opensPair(word: Word, next: Word): bool {
  return word.length === 1 && isUnspaced(word.at(0)) && next.length === 2 && next.at(0) === word.at(0);
}

/** A goal as terms, each of which one or more probes look for. */
export class Goal {
  /** What each term is worth, in hundredths, before its rarity is known. */
  readonly shares: i32[] = [];
  readonly probes: Probe[] = [];
  /** The first so many terms are the goal's own words. */
  literalCount: i32 = 0;
  /** The term that any number satisfies, or -1. */
  numberTerm: i32 = -1;
  /** Whether it asks for a fact. Otherwise it asks for something to be done. */
  isQuestion: bool = false;
  private title: Word[];

  constructor(
    text: Bytes,
    title: Bytes,
    private weights: Weights,
  ) {
    this.title = wordsOf(title);
    const words = wordsOf(text);
    if (words.length > 0) this.read(text, words);
  }

  get isEmpty(): bool {
    return this.shares.length === 0;
  }

  private read(text: Bytes, words: Word[]): void {
    if (!parsedLexicon) parsedLexicon = new Lexicon();
    const lexicon = parsedLexicon!;
    this.isQuestion = endsInQuestionMark(text) || holds(lexicon.questionWords, words[0]);

    const meant: Word[] = [];
    for (let i = 0; i < words.length; i++) {
      const isAsking = this.isQuestion && holds(lexicon.questionWords, words[i]);
      if (!isAsking && !holds(lexicon.stopWords, words[i])) meant.push(withoutArticle(words[i]));
    }
    const literals = meant.length > 0 ? meant : words;
    for (let i = 0; i < literals.length; i++) this.addLiteral(literals[i]);
    this.literalCount = this.shares.length;
    for (let i = 0; i < lexicon.intents.length && !this.isQuestion; i++) this.addIntent(words, lexicon.intents[i]);
    for (let i = 0; i < words.length; i++) {
      // A Han character is often a word by itself.
      const last = words[i].slice(words[i].length - 1);
      if (isHan(last.at(0)) && !holds(lexicon.stopWords, last)) this.addLiteral(last);
      const wantsNumber = holds(lexicon.quantityWords, words[i]) || holds(lexicon.quantityWords, last);
      if (wantsNumber && this.isQuestion && this.numberTerm < 0)
        this.numberTerm = this.addTerm(this.weights.numberShare);
    }
  }

  /** Returns -1 when there are too many. */
  private addTerm(share: i32): i32 {
    return this.shares.length < MAX_TERMS ? this.shares.push(share) - 1 : -1;
  }

  private addLiteral(word: Word): void {
    const isLone = word.length === 1 && isUnspaced(word.at(0));
    if (isLone && !isHan(word.at(0))) return;
    for (let i = 0; i < this.probes.length; i++) if (this.probes[i].word.equals(word)) return;
    // A word of the title says which page is meant, not where on it to look.
    const share = this.isQuestion && this.resembles(word, this.title) ? this.weights.titleShare : 100;
    const term = this.addTerm(isLone ? share >> 1 : share);
    if (term >= 0) this.probes.push(new Probe(term, Sense.Literal, word, null));
  }

  private addIntent(words: Word[], phrases: Word[][]): void {
    const term = mentions(words, phrases) ? this.addTerm(this.weights.intentShare) : -1;
    for (let i = 0; i < phrases.length && term >= 0; i++) {
      // A phrase's last two words are enough to tell it.
      const last = phrases[i].length - 1;
      this.probes.push(new Probe(term, Sense.Intent, phrases[i][last], last > 0 ? phrases[i][last - 1] : null));
    }
  }

  private resembles(word: Word, words: Word[]): bool {
    const enough = this.weights.inflectionShare;
    for (let i = 0; i < words.length; i++) if (likeness(word, words[i], enough) >= enough) return true;
    return false;
  }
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

/** A phrase's words may lie apart, as in "create a new account" and "sign me in". */
function mentions(words: Word[], phrases: Word[][]): bool {
  for (let p = 0; p < phrases.length; p++) {
    const phrase = phrases[p];
    for (let start = 0; start + phrase.length <= words.length; start++) {
      let length = 0;
      const end = min(words.length, start + phrase.length + PHRASE_GAP);
      for (let at = start; at < end && length < phrase.length; at++) {
        if (words[at].equals(phrase[length])) length++;
        else if (length === 0) break;
      }
      if (length === phrase.length) return true;
    }
  }
  return false;
}
