import { Bytes } from "../kernel/bytes";
import { Blocks, Kind, Trait, Zone } from "./blocks";
import { Goal } from "./goal";
import { PARAGRAPH_COST, rank } from "./rank";
import { relevance } from "./relevance";
import { Weights } from "./weights";

enum Verdict {
  OverBudget,
  Chosen,
  Irrelevant,
}

/** The least match that gives a control its place, where the best is 1000. */
const CONTROL_MATCH = 300;
const MENU_ITEM_COST = 10 << 4;
const TASK_WORDS = 5;

class Selection {
  readonly verdicts: StaticArray<u8>;
  spent: i32 = 0;
  isEmpty: bool = true;
  private bundle: i32[] = [];

  constructor(private blocks: Blocks) {
    this.verdicts = new StaticArray<u8>(blocks.count);
  }

  isOpen(index: i32): bool {
    return index >= 0 && this.verdicts[index] === Verdict.OverBudget;
  }

  /** Chooses one block, if the total stays within the limit. */
  takeAlone(index: i32, limit: i32): bool {
    const cost = this.blocks.at(index).cost;
    if (!this.isOpen(index) || cost > limit - this.spent) return false;
    this.verdicts[index] = u8(Verdict.Chosen);
    this.spent += cost;
    if (cost > 0) this.isEmpty = false;
    return true;
  }

  /** Chooses a block with all that it needs, or nothing. */
  take(index: i32, limit: i32): bool {
    const block = this.blocks.at(index);
    if (block.cost > limit - this.spent) return false;
    const bundle = this.bundle;
    bundle.length = 0;
    let cost = 0;
    for (let link = index; link >= 0; link = this.blocks.at(link).needs) cost += this.gather(link);
    cost += this.gather(block.submit);
    if (block.kind === Kind.Prose) cost += this.gather(block.heading);
    if (cost > limit - this.spent) return false;
    for (let i = 0; i < bundle.length; i++) this.takeAlone(bundle[i], limit);
    return true;
  }

  private gather(index: i32): i32 {
    if (!this.isOpen(index) || this.bundle.includes(index)) return 0;
    this.bundle.push(index);
    return this.blocks.at(index).cost;
  }

  /** Takes every block that still fits, best first. */
  fill(order: StaticArray<i32>, limit: i32): void {
    for (let i = 0; i < order.length; i++) if (this.isOpen(order[i])) this.takeSomehow(order[i], limit);
  }

  /** Takes blocks in turn until one does not fit, and returns that one, or -1. */
  readOn(order: StaticArray<i32>, limit: i32): i32 {
    for (let i = 0; i < order.length; i++) {
      if (this.isOpen(order[i]) && !this.takeSomehow(order[i], limit)) return order[i];
    }
    return -1;
  }

  /** The best block is worth having even where what it needs will not fit. */
  takeSomehow(index: i32, limit: i32): bool {
    return this.take(index, limit) || (this.isEmpty && this.takeAlone(index, limit));
  }
}

/** A heading, a form or table of the content, or the landmark that opens another zone. */
function isSignpost(blocks: Blocks, index: i32): bool {
  const block = blocks.at(index);
  if (block.kind !== Kind.Container) return block.kind === Kind.Heading;
  return block.cost > 0 && (i32(block.zone) <= Zone.Content || index === 0 || blocks.at(index - 1).zone !== block.zone);
}

/** The paging, filters and buttons that follow a table too long to show, up to where prose resumes. */
function takeTableControls(blocks: Blocks, selection: Selection, row: i32, room: i32): void {
  for (let i = row; i < blocks.count; i++) {
    const block = blocks.at(i);
    if (block.kind === Kind.Prose && block.cost >= PARAGRAPH_COST) return;
    const isWanted = block.isControl || block.kind === Kind.Prose;
    if (isWanted && block.zone !== Zone.Footer && !block.has(Trait.Familiar)) selection.take(i, room);
  }
}

/** Without a goal, text is read with no gaps, so that one reply carries on where the last stopped. */
function readInOrder(blocks: Blocks, selection: Selection, order: StaticArray<i32>, room: i32, outlineRoom: i32): void {
  let misfit = selection.readOn(order, room - outlineRoom);
  if (outlineRoom > 0 && misfit >= 0) {
    for (let i = 0; i < order.length; i++) if (isSignpost(blocks, order[i])) selection.takeAlone(order[i], room);
    if (blocks.at(misfit).kind === Kind.Row) takeTableControls(blocks, selection, misfit, room);
    misfit = selection.readOn(order, room);
  }
  for (let i = 0; i < order.length && misfit >= 0; i++) {
    const block = blocks.at(order[i]);
    if (block.isControl && block.zone !== blocks.at(misfit).zone && selection.isOpen(order[i]))
      selection.take(order[i], room);
  }
}

/** A short label in a menu matches one word at most, which prose outscores, so a task's best controls go first. */
function takeBestControls(
  blocks: Blocks,
  selection: Selection,
  order: StaticArray<i32>,
  matches: StaticArray<i32>,
  room: i32,
): void {
  for (let i = 0; i < order.length; i++) {
    const isMatch = blocks.at(order[i]).isControl && matches[order[i]] >= CONTROL_MATCH;
    if (isMatch && selection.isOpen(order[i])) selection.take(order[i], room);
  }
}

/** Where the goal's words fail, a caller chooses by the headings, and for a task by the menus too. */
function takeOutline(blocks: Blocks, selection: Selection, order: StaticArray<i32>, goal: Goal, share: i32): void {
  // A long goal describes a passage, even when it is not put as a question.
  const isTask = !goal.isQuestion && goal.literalCount <= TASK_WORDS;
  let limit = selection.spent + share / 2;
  for (let i = 0; i < order.length; i++) {
    const isOwn = i32(blocks.at(order[i]).zone) <= Zone.Content;
    if (isOwn && isSignpost(blocks, order[i])) selection.takeAlone(order[i], limit);
  }
  if (!isTask) return;
  limit += 2 * share;
  for (let i = 0; i < order.length; i++) {
    const block = blocks.at(order[i]);
    const isInMenu = block.isControl && block.zone !== Zone.Main && block.cost <= MENU_ITEM_COST;
    if (isInMenu && selection.isOpen(order[i])) selection.take(order[i], limit);
  }
}

export class Choice {
  constructor(
    /** One for each block. */
    public verdicts: StaticArray<u8>,
    public isWeak: bool,
  ) {}
}

export function select(
  blocks: Blocks,
  goalText: Bytes,
  title: Bytes,
  room: i32,
  ceiling: i32,
  wantsOutline: bool,
  mustAdvance: bool,
  weights: Weights,
): Choice {
  const selection = new Selection(blocks);
  let total: i64 = 0;
  for (let i = 0; i < blocks.count; i++) total += blocks.at(i).cost;
  for (let i = 0; i < blocks.count; i++) {
    if (total <= room || blocks.at(i).has(Trait.Essential)) selection.takeAlone(i, ceiling);
  }
  if (total <= room) return new Choice(selection.verdicts, false);

  const goal = new Goal(goalText, title, weights);
  const found = relevance(blocks, goal, weights);
  const matches = found.scores;
  const order = rank(blocks, goal, matches, weights);
  const outlineRoom = wantsOutline ? (room / 100) * weights.outlineShare : 0;
  if (goal.isEmpty) readInOrder(blocks, selection, order, room, outlineRoom);
  else {
    // The best matches come before all else.
    if (order.length > 0 && selection.isOpen(order[0])) selection.takeSomehow(order[0], room);
    selection.readOn(order, room >> 2);
    if (!goal.isQuestion) takeBestControls(blocks, selection, order, matches, min(room, selection.spent + (room >> 2)));
    if (found.isWeak) takeOutline(blocks, selection, order, goal, min(outlineRoom, (room - selection.spent) / 3));
    selection.fill(order, room);
  }
  for (let i = 0; i < order.length && mustAdvance && selection.isEmpty; i++)
    selection.takeAlone(order[i], i32.MAX_VALUE);

  for (let i = 0; i < blocks.count && !goal.isEmpty; i++) {
    if (selection.isOpen(i) && matches[i] === 0) selection.verdicts[i] = u8(Verdict.Irrelevant);
  }
  return new Choice(selection.verdicts, found.isWeak);
}
