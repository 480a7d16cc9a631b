import { Block, Blocks, Kind, Trait, Zone } from "./blocks";
import { Goal } from "./goal";

import { ABSENT, Table } from "./table";
import { hashesOf } from "./texts";
import { Weights } from "./weights";

/** This many links in a row, outside any landmark, are a menu. */
const MENU_LINKS = 5;
/** The lead's bonus fades over this many paragraphs, each of at least `PARAGRAPH_COST`. */
const LEAD_PARAGRAPHS = 4;
export const PARAGRAPH_COST = 25 << 4;

/** The blocks' indexes, most useful first. Ties go to the earlier block, which is also the order of new refs. */
export function rank(blocks: Blocks, goal: Goal, matches: StaticArray<i32>, weights: Weights): StaticArray<i32> {
  const hashes = hashesOf(blocks.words, blocks.count);
  const said = new Table(blocks.count);
  const inMenu = menus(blocks);
  const keys = new StaticArray<i64>(blocks.count);
  let leads = LEAD_PARAGRAPHS;

  for (let i = 0; i < blocks.count; i++) {
    const block = blocks.at(i);
    let score = matches[i] + (inMenu[i] ? weights.navigation : worthOfZone(block.zone, weights));
    if (block.has(Trait.Changed)) score += weights.changed;
    if (block.has(Trait.Familiar)) score += weights.familiar;
    if (block.has(Trait.Required)) score += weights.required;
    if (block.has(Trait.Idle)) score += weights.idle;
    if (isOverflow(block)) score += weights.overflow;

    // Without a goal the main content is read in order, so its blocks must score alike.
    const isContent = i32(block.zone) <= Zone.Content && !inMenu[i];
    const isRepeat = hashes[i] !== 0 && said.get(hashes[i]) !== ABSENT;
    if (isRepeat && (!goal.isEmpty || !isContent)) score += weights.repeated;
    said.set(hashes[i], i);

    if (!goal.isEmpty) {
      score += worthOfKind(block, goal, matches[i], weights);
      const isParagraph = isContent && block.kind === Kind.Prose && block.cost >= PARAGRAPH_COST;
      if (isParagraph && leads > 0) score += (weights.lead * leads--) / LEAD_PARAGRAPHS;
    }
    keys[i] = (i64(-score) << 32) | i;
  }

  keys.sort();
  const order = new StaticArray<i32>(blocks.count);
  for (let i = 0; i < blocks.count; i++) order[i] = i32(keys[i]);
  return order;
}

function worthOfZone(zone: Zone, weights: Weights): i32 {
  if (zone === Zone.Main) return weights.main;
  if (zone <= Zone.Search) return 0;
  return zone === Zone.Aside ? weights.aside : weights.navigation;
}

/** A question wants prose and rows. A task wants fields, and the links and buttons that match it. */
function worthOfKind(block: Block, goal: Goal, match: i32, weights: Weights): i32 {
  if (goal.isQuestion) return block.kind === Kind.Prose || block.kind === Kind.Row ? weights.prose : 0;
  if (!block.isControl) return 0;
  return match > 0 || block.kind === Kind.Field ? weights.control : weights.control >> 2;
}

/** The rest of a long value or of a long list of options. */
function isOverflow(block: Block): bool {
  return block.kind === Kind.Options || (block.kind === Kind.Field && block.has(Trait.Continued));
}

function menus(blocks: Blocks): StaticArray<bool> {
  const inMenu = new StaticArray<bool>(blocks.count);
  let start = 0;
  let links = 0;
  for (let i = 0; i <= blocks.count; i++) {
    if (i < blocks.count && blocks.at(i).zone === Zone.Content) {
      const kind = blocks.at(i).kind;
      if (kind === Kind.Link) links++;
      if (kind === Kind.Link || kind === Kind.Container || kind === Kind.Image) continue;
    }
    if (links >= MENU_LINKS) inMenu.fill(true, start, i);
    start = i + 1;
    links = 0;
  }
  return inMenu;
}
