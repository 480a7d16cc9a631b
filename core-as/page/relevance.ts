// BM25 over blocks, in integers. A term that a block lacks still counts in part where its surroundings hold it.

import { Blocks, Kind, Trait } from "./blocks";
import { Goal, likeness, Term } from "./goal";
import { Weights } from "./weights";
import { Word, Words } from "./words";

export const BEST_MATCH = 1000;
/** Blocks count as at least this many words long on average, so that a page of links does not punish its prose. */
const USUAL_LENGTH = 24;
const NEIGHBOURS = 2;

/** The base-2 logarithm in sixteenths, linear between powers of two. */
export function log2(value: i32): i32 {
  const whole = 31 - clz(max(value, 1));
  return (whole << 4) + i32(((i64(max(value, 1)) << 4) >> whole) & 15);
}

/** Where the goal's terms occur. */
class Occurrences {
  /** For each block and term, in hundredths of an exact occurrence, up to 255. */
  private amounts: StaticArray<u8>;
  /** For each block, the terms that directly follow the term before them, as in the goal. */
  readonly phrased: StaticArray<u64>;
  readonly lengths: StaticArray<i32>;
  readonly blocksWith: StaticArray<i32>;

  constructor(
    blocks: Blocks,
    private terms: Term[],
    private weights: Weights,
  ) {
    this.amounts = new StaticArray<u8>(blocks.count * terms.length);
    this.phrased = new StaticArray<u64>(blocks.count);
    this.lengths = new StaticArray<i32>(blocks.count);
    this.blocksWith = new StaticArray<i32>(terms.length);
    const words = new Words(blocks.words);
    for (let block = 0; block < blocks.count; block++) this.read(block, words, blocks.at(block).isControl);
  }

  @inline
  amount(block: i32, term: i32): i32 {
    return block < 0 ? 0 : unchecked(this.amounts[block * this.terms.length + term]);
  }

  private read(block: i32, words: Words, isControl: bool): void {
    const terms = this.terms;
    let last: u64 = 0;
    let beforeLast: u64 = 0;
    previousWord.length = 0;
    while (words.next()) {
      this.lengths[block]++;
      let found: u64 = 0;
      for (let t = 0; t < terms.length; t++) {
        const term = unchecked(terms[t]);
        let amount = 0;
        if (!term.isIntent) amount = likeness(term.word, words.word, this.weights);
        else if (isControl && endsPhrase(term, words.word)) amount = 100;
        if (amount === 0) continue;
        found |= u64(1) << t;
        const known = this.amount(block, t);
        if (known === 0) this.blocksWith[t]++;
        this.amounts[block * terms.length + t] = u8(min(255, known + amount));
      }
      this.phrased[block] |= found & ((last | beforeLast) << 1);
      beforeLast = last;
      last = found;
      if (isControl) previousWord.copy(words.word);
    }
  }
}

const previousWord = new Word();

/** Only a phrase's last two words are compared, which is enough to tell it. */
function endsPhrase(intent: Term, word: Word): bool {
  for (let i = 0; i < intent.phrases.length; i++) {
    const phrase = intent.phrases[i];
    const last = phrase.length - 1;
    if (phrase[last].equals(word) && (last === 0 || phrase[last - 1].equals(previousWord))) return true;
  }
  return false;
}

/** Each block's match for the goal, from 0 to `BEST_MATCH`. */
export function relevance(blocks: Blocks, goal: Goal, weights: Weights): StaticArray<i32> {
  const scores = new StaticArray<i32>(blocks.count);
  const terms = goal.terms;
  if (terms.length === 0) return scores;
  const found = new Occurrences(blocks, terms, weights);

  for (let t = 0; t < terms.length; t++) {
    if (found.blocksWith[t] === 0) continue;
    let rarity = log2(2 * blocks.count + 2) - log2(2 * found.blocksWith[t] + 1) + 1;
    if (terms[t].isIntent) rarity = (rarity * weights.synonymShare) / 100;
    else if (terms[t].isLoneCharacter) rarity >>= 1;

    for (let i = 0; i < blocks.count; i++) {
      let strength = saturated(found.amount(i, t), found.lengths[i]);
      if (found.phrased[i] & (u64(1) << t)) strength += weights.phraseShare;
      scores[i] += rarity * max(strength, borrowed(blocks, found, i, t, weights));
    }
  }
  shareWithinForms(blocks, scores, weights);

  let best = 1;
  for (let i = 0; i < blocks.count; i++) best = max(best, scores[i]);
  for (let i = 0; i < blocks.count; i++) scores[i] = i32((i64(scores[i]) * BEST_MATCH) / best);
  return scores;
}

/** BM25's term weight with k1 = 0.8 and b = 0.4, in hundredths. */
function saturated(amount: i32, length: i32): i32 {
  return amount === 0 ? 0 : (amount * 180) / (amount + 48 + (32 * length) / USUAL_LENGTH);
}

/** The share of a term that a block gets from its heading, its table's header, and the blocks around it. */
function borrowed(blocks: Blocks, found: Occurrences, index: i32, term: i32, weights: Weights): i32 {
  const block = blocks.at(index);
  let share = found.amount(block.heading, term) > 0 ? weights.headingShare : 0;
  if (found.amount(block.needs, term) > 0) share = weights.headingShare << i32(block.has(Trait.Continued));
  // Rows are records: one says nothing about the next.
  if (block.kind === Kind.Row) return share;
  for (let other = max(0, index - NEIGHBOURS); other <= min(blocks.count - 1, index + NEIGHBOURS); other++) {
    if (other === index || found.amount(other, term) === 0) continue;
    share = max(share, weights.neighbourShare / abs(other - index));
  }
  return share;
}

/** A form is filled as a whole, so its best match lifts its other fields, by less the more of them there are. */
function shareWithinForms(blocks: Blocks, scores: StaticArray<i32>, weights: Weights): void {
  const best = new StaticArray<i32>(blocks.count);
  const fields = new StaticArray<i32>(blocks.count);
  for (let i = 0; i < blocks.count; i++) {
    const submit = blocks.at(i).submit;
    if (submit < 0) continue;
    best[submit] = max(best[submit], max(scores[i], scores[submit]));
    if (blocks.at(i).kind === Kind.Field) fields[submit]++;
  }
  for (let i = 0; i < blocks.count; i++) {
    const block = blocks.at(i);
    if (block.submit < 0 || block.kind !== Kind.Field) continue;
    const lift = i32((i64(best[block.submit]) * weights.formShare * 4) / (100 * max(4, fields[block.submit])));
    scores[i] = max(scores[i], lift);
  }
}
