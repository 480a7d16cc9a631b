// BM25 over blocks, in integers. A term that a block lacks still counts in part where its surroundings hold it.

import { Blocks, Kind, Trait, Zone } from "./blocks";
import { isUnspaced } from "./fold";
import { Goal, Probe, Sense } from "./goal";
import { EXACT, isDigit, likeness, mayLieInside } from "./likeness";
import { Weights } from "./weights";
import { Word, Words } from "./words";

const BEST_MATCH = 1000;
/** Blocks count as at least this many words long on average, so that a page of links does not punish its prose. */
const USUAL_LENGTH = 24;
const NEIGHBOURS = 3;
/** How much of a section its heading vouches for, as a cost. */
const SECTION_OPENING = 24 << 4;
/** What a lead-in passes to its list halves over this cost, and then ends. */
const LIST_OPENING = 500 << 4;
/** A lead-in that matches less would fill the budget with a list that was not asked for. */
const LEAD_IN_MATCH = 600;
const STARTS: u32 = 32;

/** The base-2 logarithm in sixteenths, linear between powers of two. */
function log2(value: i32): i32 {
  const whole = 31 - clz(max(value, 1));
  return (whole << 4) + i32(((i64(max(value, 1)) << 4) >> whole) & 15);
}

/** Where the goal's terms occur. */
class Occurrences {
  /** For each block and term, in hundredths of an exact occurrence, up to 255. */
  private amounts: StaticArray<u8>;
  /** For each block, the terms that closely follow the term before them, as in the goal. */
  readonly phrased: StaticArray<u64>;
  readonly lengths: StaticArray<i32>;
  readonly blocksWith: StaticArray<i32>;
  /** The probes that a word could match, by its first character's low bits. */
  private probesByStart: Probe[][] = [];
  private previous: Word = new Word();
  private termCount: i32;

  constructor(
    blocks: Blocks,
    private goal: Goal,
    private inflected: i32,
  ) {
    const termCount = goal.shares.length;
    this.termCount = termCount;
    this.amounts = new StaticArray<u8>(blocks.count * termCount);
    this.phrased = new StaticArray<u64>(blocks.count);
    this.lengths = new StaticArray<i32>(blocks.count);
    this.blocksWith = new StaticArray<i32>(termCount);
    for (let start: u32 = 0; start < STARTS; start++) this.probesByStart.push(probesFor(start, goal.probes));
    const words = new Words(blocks.words);
    for (let block = 0; block < blocks.count; block++) this.read(block, words, blocks.at(block).isControl);
  }

  @inline
  amount(block: i32, term: i32): i32 {
    return block < 0 ? 0 : unchecked(this.amounts[block * this.termCount + term]);
  }

  private read(block: i32, words: Words, isControl: bool): void {
    const word = words.word;
    let last: u64 = 0;
    let beforeLast: u64 = 0;
    this.previous.length = 0;
    while (words.next()) {
      this.lengths[block]++;
      if (this.goal.numberTerm >= 0 && isDigit(word.at(0))) this.add(block, this.goal.numberTerm, EXACT);
      const probes = this.probesByStart[word.at(0) % STARTS];
      let found: u64 = 0;
      for (let i = 0; i < probes.length; i++) {
        const probe = unchecked(probes[i]);
        const amount = this.measure(probe, word, isControl);
        if (amount === 0) continue;
        this.add(block, probe.term, amount);
        if (probe.sense === Sense.Literal) found |= u64(1) << probe.term;
      }
      this.phrased[block] |= found & ((last | beforeLast) << 1);
      beforeLast = last;
      last = found;
      if (isControl) this.previous.copy(word);
    }
  }

  private measure(probe: Probe, word: Word, isControl: bool): i32 {
    if (probe.sense === Sense.Intent) {
      const after = probe.after;
      return isControl && probe.word.equals(word) && (after === null || after.equals(this.previous)) ? EXACT : 0;
    }
    if (word.at(0) !== probe.word.at(0) && word.length <= probe.word.length) return 0;
    return likeness(probe.word, word, this.inflected);
  }

  private add(block: i32, term: i32, amount: i32): void {
    const known = this.amount(block, term);
    if (known === 0) this.blocksWith[term]++;
    this.amounts[block * this.termCount + term] = u8(min(255, known + amount));
  }
}

function probesFor(start: u32, probes: Probe[]): Probe[] {
  const possible: Probe[] = [];
  for (let i = 0; i < probes.length; i++) {
    const probe = probes[i];
    const isAnywhere = probe.sense === Sense.Literal && mayLieInside(probe.word);
    if (isAnywhere || probe.word.at(0) % STARTS === start) possible.push(probe);
  }
  return possible;
}

export class Relevance {
  constructor(
    /** Each block's match for the goal, from 0 to `BEST_MATCH`. */
    public scores: StaticArray<i32>,
    /** Whether even the best block matches little of the goal. */
    public isWeak: bool,
  ) {}
}

export function relevance(blocks: Blocks, goal: Goal, weights: Weights): Relevance {
  const scores = new StaticArray<i32>(blocks.count);
  if (goal.isEmpty) return new Relevance(scores, false);
  const found = new Occurrences(blocks, goal, weights.inflectionShare);

  // What a block would score if it held each of the goal's own words once.
  let whole: i64 = 0;
  for (let t = 0; t < goal.shares.length; t++) {
    const holders = max(1, found.blocksWith[t]);
    const rarity = ((log2(2 * blocks.count + 2) - log2(2 * holders + 1)) * goal.shares[t]) / 100 + 1;
    // Most pairs of unspaced characters straddle two words, so the lack of one says little.
    const isStray = t < goal.literalCount && found.blocksWith[t] === 0 && isUnspaced(goal.probes[t].word.at(0));
    if (t < goal.literalCount) whole += (rarity * EXACT) >> (isStray ? 2 : 0);
    if (found.blocksWith[t] === 0) continue;
    for (let i = 0; i < blocks.count; i++) {
      let strength = saturated(found.amount(i, t), found.lengths[i]);
      if (found.phrased[i] & (u64(1) << t)) strength += weights.phraseShare;
      scores[i] += rarity * max(strength, borrowed(blocks, found, i, t, weights));
    }
  }
  shareWithinSections(blocks, scores, weights);
  shareWithinForms(blocks, scores, weights);

  let best = 1;
  for (let i = 0; i < blocks.count; i++) best = max(best, scores[i]);
  for (let i = 0; i < blocks.count; i++) scores[i] = i32((i64(scores[i]) * BEST_MATCH) / best);
  shareWithinLists(blocks, scores, weights);
  discountSideMatter(blocks, goal, scores, weights);
  return new Relevance(scores, i64(best) * 100 < whole * weights.weakShare);
}

/** Teasers and other articles share a few of a page's words. Beside a better match in the main content they count less. */
function discountSideMatter(blocks: Blocks, goal: Goal, scores: StaticArray<i32>, weights: Weights): void {
  let best = 0;
  for (let i = 0; i < blocks.count; i++) if (blocks.at(i).zone === Zone.Main) best = max(best, scores[i]);
  for (let i = 0; i < blocks.count; i++) {
    const block = blocks.at(i);
    const isSide = block.zone !== Zone.Main && block.zone !== Zone.Dialog && (goal.isQuestion || !block.isControl);
    if (isSide && scores[i] * 3 < best * 2) scores[i] = (scores[i] * weights.sideShare) / 100;
  }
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

/** A heading or a named group that matches promises what comes next, so it lifts the first few blocks after it. */
function shareWithinSections(blocks: Blocks, scores: StaticArray<i32>, weights: Weights): void {
  let promise = 0;
  let spent = 0;
  for (let i = 0; i < blocks.count; i++) {
    const block = blocks.at(i);
    if (block.kind === Kind.Heading || (block.kind === Kind.Container && block.cost > 0)) {
      promise = (scores[i] * weights.sectionShare) / 100;
      spent = 0;
    } else if (spent < SECTION_OPENING) {
      scores[i] = max(scores[i], promise);
      spent += block.cost;
    }
  }
}

/** Rows seldom repeat the words that introduce them, so a lead-in lifts its list or table, and those nested in it. */
function shareWithinLists(blocks: Blocks, scores: StaticArray<i32>, weights: Weights): void {
  const spent = new StaticArray<i32>(blocks.count);
  for (let i = 0; i < blocks.count; i++) {
    const leadIn = blocks.at(i).leadIn;
    if (leadIn < 0 || scores[leadIn] < LEAD_IN_MATCH || spent[leadIn] >= LIST_OPENING) continue;
    const share = weights.listShare - (weights.listShare * spent[leadIn]) / (2 * LIST_OPENING);
    const promise = i32((i64(scores[leadIn]) * share) / 100);
    // Among the rows, those with words of the goal still come first.
    scores[i] = max(scores[i], min(BEST_MATCH, promise + (min(scores[i], promise) >> 3)));
    spent[leadIn] += blocks.at(i).cost;
  }
}

/** A form is filled as a whole, so its best match lifts its other fields, by less the more of them there are. */
function shareWithinForms(blocks: Blocks, scores: StaticArray<i32>, weights: Weights): void {
  const best = new StaticArray<i32>(blocks.count);
  const fields = new StaticArray<i32>(blocks.count);
  for (let i = 0; i < blocks.count; i++) {
    const submit = blocks.at(i).submit;
    if (submit < 0 || blocks.at(i).kind !== Kind.Field) continue;
    best[submit] = max(best[submit], max(scores[i], scores[submit]));
    fields[submit]++;
  }
  for (let i = 0; i < blocks.count; i++) {
    const block = blocks.at(i);
    if (block.submit < 0 || block.kind !== Kind.Field) continue;
    const lift = i32((i64(best[block.submit]) * weights.formShare * 4) / (100 * max(4, fields[block.submit])));
    scores[i] = max(scores[i], lift);
  }
}
