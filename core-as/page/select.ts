import { Bytes } from "../kernel/bytes";
import { Blocks, Kind, Trait, Zone } from "./blocks";
import { Goal } from "./goal";
import { rank } from "./rank";
import { relevance } from "./relevance";
import { Weights } from "./weights";

enum Verdict {
  OverBudget,
  Chosen,
  Irrelevant,
}

// Filling passes over a block that does not fit only while more than this fraction of the room is left. Text that is read
// in order suffers more from the gap.
const SLACK_WITH_GOAL = 48;
const SLACK_IN_ORDER = 16;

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

  fill(order: StaticArray<i32>, limit: i32, slack: i32): void {
    for (let i = 0; i < order.length; i++) {
      if (!this.isOpen(order[i]) || this.take(order[i], limit)) continue;
      // The best block is worth having even where its context will not fit.
      if (this.isEmpty && this.takeAlone(order[i], limit)) continue;
      if (limit - this.spent <= slack) return;
    }
  }
}

/** A heading, a form or table of the content, or the landmark that opens another zone. */
function isSignpost(blocks: Blocks, index: i32): bool {
  const block = blocks.at(index);
  if (block.kind !== Kind.Container) return block.kind === Kind.Heading;
  return block.cost > 0 && (i32(block.zone) <= Zone.Content || index === 0 || blocks.at(index - 1).zone !== block.zone);
}

/** A verdict for each block. */
export function select(
  blocks: Blocks,
  goalText: Bytes,
  title: Bytes,
  room: i32,
  ceiling: i32,
  wantsOutline: bool,
  weights: Weights,
): StaticArray<u8> {
  const selection = new Selection(blocks);
  let total: i64 = 0;
  for (let i = 0; i < blocks.count; i++) total += blocks.at(i).cost;
  for (let i = 0; i < blocks.count; i++) {
    if (total <= room || blocks.at(i).has(Trait.Essential)) selection.takeAlone(i, ceiling);
  }
  if (total <= room) return selection.verdicts;

  const goal = new Goal(goalText, title, weights);
  const matches = relevance(blocks, goal, weights);
  const order = rank(blocks, goal, matches, weights);
  if (wantsOutline && goal.isEmpty) {
    selection.fill(order, room - (room / 100) * weights.outlineShare, room);
    for (let i = 0; i < order.length; i++) if (isSignpost(blocks, order[i])) selection.takeAlone(order[i], room);
  }
  selection.fill(order, room, room / (goal.isEmpty ? SLACK_IN_ORDER : SLACK_WITH_GOAL));
  for (let i = 0; i < order.length && selection.isEmpty; i++) selection.takeAlone(order[i], i32.MAX_VALUE);

  for (let i = 0; i < blocks.count && !goal.isEmpty; i++) {
    if (selection.isOpen(i) && matches[i] === 0) selection.verdicts[i] = u8(Verdict.Irrelevant);
  }
  return selection.verdicts;
}
