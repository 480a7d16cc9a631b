// Fits one reply into a budget: prices the blocks, has the component choose among them, and checks the result.

import { placementsOf } from "./changes.ts";
import { MAX_BUDGET, type Tokenizer } from "./contract.ts";
import { type PageCore, packTexts, type RankedBlock, type Weights } from "./core.ts";
import type { Encoder, Frame, RefOf, UnitView } from "./encoder.ts";
import { condense } from "./frame.ts";
import { type Block, divide, forEachUnit, rejoin, textsIn, unitsIn } from "./layout.ts";
import { leadInsOf } from "./lead-ins.ts";
import { isEssential, unitAt } from "./page-version.ts";

/** What is still to be shown of a page, a scope or a diff. */
export type RemainingBlocks = {
  view: UnitView;
  blocks: readonly Block[];
  goal: string;
  /** Set once a cursor holds it. */
  isResumed?: boolean;
  /** Units that are new or different since the state before. */
  changed?: ReadonlyMap<number, unknown>;
  /** In a diff: the units that the agent knows, and those of them that it has yet to hear have moved. */
  known?: Uint8Array;
  moved?: readonly number[];
};

export type RenderTools = {
  core: PageCore;
  weights: Weights;
  tokenizer: Tokenizer;
  encoder: Encoder;
  /** Stands in for real refs, so that none is handed out for a unit that is then left out. */
  sampleRef: RefOf;
  /** Labels of links that the session saw on earlier pages. */
  familiar: ReadonlySet<string>;
};

export type SelectedBlocks = { frame: Frame; chosen: Block[]; rest: Block[] };

/** Costs cross to the component in sixteenths of a token. */
const SCALE = 16;
const CHOSEN = 1;
const IRRELEVANT = 2;
/** A block that takes more of the room is divided, so that a goal can pick from it and little room is left over. */
const LARGEST_SHARE = 1 / 8;
const SMALLEST_ROOM = 16;
/** Below this budget an outline would cost too much of the content. */
const SMALLEST_OUTLINED = 300;
/** The share of the budget that the frame may take before its texts are shortened. */
const FRAME_SHARE = 0.45;

// Blocks outlive a reply in its cursor, and reading on must not price them all again.
const prices = new WeakMap<readonly Block[], { encoder: Encoder; ref: string; costs: number[] }>();

export function costOf(frame: Frame, blocks: readonly Block[], view: UnitView, means: RenderTools): number {
  const { encoder, tokenizer, sampleRef } = means;
  return tokenizer.count(encoder.sent(encoder.encode(frame, blocks, view, sampleRef)));
}

/** `draft` has the cursor that the reply will carry if it leaves anything out. */
export function fitReply(
  reading: RemainingBlocks,
  draft: Frame,
  allowed: number,
  means: RenderTools,
  glance?: number,
): SelectedBlocks {
  const budget = allowed - (means.tokenizer.margin?.(allowed) ?? 0);
  const { view } = reading;
  const size = view.units.length;
  const frameCost = (frame: Frame): number =>
    costOf({ ...frame, overBudget: size, irrelevant: reading.goal ? size : 0 }, [], view, means);
  const frame = condense(draft, (shorter) => frameCost(shorter) <= budget * FRAME_SHARE);
  let room = Math.min(budget - frameCost(frame), glance ?? budget);

  const largest = Math.min(room, Math.max(room * LARGEST_SHARE, means.encoder.grain));
  const { blocks, costs } = priced(reading, Math.max(SMALLEST_ROOM, largest), means);
  const candidates = rankedBlocks(reading, blocks, costs, means.familiar);
  const total = candidates.reduce((sum, { cost }) => sum + cost, 0) / SCALE;
  // A reply that holds everything needs no cursor and no counts.
  const whole = { ...frame, cursor: undefined };
  if (!glance && total > room && total <= budget - costOf(whole, [], view, means)) room = Math.ceil(total) + 1;
  let words: Uint8Array | undefined;

  // Prices are of blocks alone. Together they may cost a little more, and then the choice is made again in less room.
  for (let attempt = 1; ; attempt++) {
    words ??= total > room ? packTexts(blocks.map((block) => wordsOf(block, view))) : undefined;
    const request = {
      blocks: candidates,
      words: words ?? new Uint8Array(blocks.length),
      goal: reading.goal,
      title: unitAt(view.units, 0).name,
      room: Math.max(0, Math.floor(room * SCALE)),
      ceiling: MAX_BUDGET * SCALE,
      outline: frame.page !== undefined && frame.found === undefined && budget >= SMALLEST_OUTLINED,
      advance: reading.isResumed === true,
      weights: means.weights,
    };
    const { verdicts, weak } = means.core.call(blocks.length, (rules) => rules.select(request));
    const reply = replyOf(reading, { ...frame, isWeak: weak && !reading.isResumed && !view.marks }, blocks, verdicts);
    const excess = costOf(reply.frame, reply.chosen, view, means) - budget;
    if (excess > 0 && room > 0) room -= excess * attempt + 1;
    else {
      const restCosts = costs.filter((_, at) => verdicts[at] !== CHOSEN);
      prices.set(reply.rest, { encoder: means.encoder, ref: means.sampleRef(-1), costs: restCosts });
      return { ...reply, frame: { ...reply.frame, isExceeded: budget + excess > allowed } };
    }
  }
}

/** The reading's blocks, divided until none costs more than the limit, with their costs. */
function priced(
  { blocks, view }: RemainingBlocks,
  limit: number,
  means: RenderTools,
): { blocks: Block[]; costs: number[] } {
  const { encoder, tokenizer, sampleRef } = means;
  const known = prices.get(blocks);
  const knownCosts = known?.encoder === encoder && known.ref === sampleRef(-1) ? known.costs : [];
  const result = { blocks: [] as Block[], costs: [] as number[] };
  const add = (block: Block, cost = tokenizer.count(encoder.sample(block, view, sampleRef))): void => {
    const pieces = cost > limit ? divide(block, Math.ceil((cost * 1.2) / limit), view.units) : [];
    if (pieces.length > 1) for (const piece of pieces) add(piece);
    else {
      result.blocks.push(block);
      result.costs.push(cost);
    }
  };
  blocks.forEach((block, at) => void add(block, knownCosts[at]));
  return result;
}

function rankedBlocks(
  reading: RemainingBlocks,
  blocks: Block[],
  costs: number[],
  familiar: ReadonlySet<string>,
): RankedBlock[] {
  const { units } = reading.view;
  const firstBlock = new Int32Array(units.length).fill(-1);
  for (let at = blocks.length - 1; at >= 0; at--)
    for (const index of (blocks[at] as Block).units) firstBlock[index] = at;

  const leadIns = reading.goal ? leadInsOf(units) : undefined;

  return blocks.map((block, at) => {
    const first = unitAt(units, block.units[0] as number);
    const last = unitAt(units, block.units.at(-1) as number);
    const isRest = Boolean(block.window?.[0]);
    const needs = firstBlock[block.needs] ?? -1;
    let essential = false;
    let changed = false;
    for (const index of block.units) {
      const unit = unitAt(units, index);
      essential ||= isEssential(unit) && (!isRest || unit.role === "alert");
      changed ||= reading.changed?.has(index) === true;
    }
    return {
      cost: Math.ceil((costs[at] as number) * SCALE),
      heading: firstBlock[block.heading] ?? -1,
      // Only what comes earlier can be needed, which rules out cycles.
      needs: needs < at ? needs : -1,
      submit: firstBlock[block.submit] ?? -1,
      leadIn: firstBlock[leadIns?.[block.units[0] as number] ?? -1] ?? -1,
      kind: block.kind,
      zone: first.zone,
      traits: {
        essential,
        changed,
        familiar: block.kind === "link" && first.zone !== "main" && familiar.has(last.name),
        required: !isRest && first.states.includes("required"),
        idle: first.states.includes("inert") || first.states.includes("disabled"),
        continued: isRest || first.kind === "continued" || (block.kind === "row" && first.role !== "row"),
      },
    };
  });
}

/** What a goal is compared with. A control's type counts, so that "search" finds a search box whatever its label. */
function wordsOf(block: Block, { units }: UnitView): string {
  let words = "";
  for (const index of block.units) {
    const unit = unitAt(units, index);
    const { name, description, value } = textsIn(unit, block.window);
    if (name) words += `${name} `;
    if (description) words += `${description} `;
    if (value) words += `${value} `;
    if (unit.role === "textbox") words += `${unit.zone === "search" ? "search" : (unit.kind ?? "")} `;
  }
  return words;
}

function replyOf(reading: RemainingBlocks, frame: Frame, blocks: Block[], verdicts: Uint8Array): SelectedBlocks {
  const { view, known, moved = [] } = reading;
  const chosen: Block[] = [];
  const rest: Block[] = [];
  const left = { overBudget: 0, irrelevant: 0 };
  let counted = -1;
  blocks.forEach((block, at) => {
    if (verdicts[at] === CHOSEN) chosen.push(block);
    else {
      rest.push(block);
      forEachUnit(block, view.units, view.structure, (index, window) => {
        if (index === counted || (view.marks && !view.marks.has(index))) return;
        if (window) counted = index;
        left[verdicts[at] === IRRELEVANT ? "irrelevant" : "overBudget"]++;
      });
    }
  });
  const placed = known ? unitsIn(chosen, view).filter((index) => !known[index]) : [];
  const placements = known ? placementsOf([...moved, ...placed], known) : [];
  const cursor = rest.length > 0 ? frame.cursor : undefined;
  return { frame: { ...frame, ...left, cursor, placements }, chosen: rejoin(chosen), rest };
}
