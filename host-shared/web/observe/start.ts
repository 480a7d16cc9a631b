// How a reading begins: with the page or a part of it, or with what has changed since an earlier state.

import { abridge, changesBetween, type PageDiff, placementsOf } from "./changes.ts";
import type { Frame, ResetReason, UnitView } from "./encoder.ts";
import { findIn } from "./find.ts";
import { type Block, blockOf, layOut, type Structure, scopeEnd, unitsIn } from "./layout.ts";
import { type PageVersion, unitAt } from "./page-version.ts";
import { costOf, type RemainingBlocks, type RenderTools } from "./reply.ts";

export type Scope = {
  current: PageVersion;
  structure: Structure;
  /** The unit to read within: 0 for the page. */
  from: number;
  goal: string;
  /** The frame that every reply to this request would have. */
  blank: Frame;
  means: RenderTools;
};

export type Start = { reading: RemainingBlocks; frame: Frame };

/** A diff that touches more than this share of the page, or whose frame takes this share of the budget, is a reset. */
const REWRITTEN_SHARE = 0.6;
/** So few changes are a diff however small the page. */
const FEW_CHANGES = 8;

export function startInFull(scope: Scope, reset?: ResetReason, changed?: RemainingBlocks["changed"]): Start {
  const { current, structure, from, goal, blank } = scope;
  const { units, status } = current.page;
  const blocks = layOut(units, structure, from || 1, scopeEnd(units, structure, from));
  return {
    reading: { view: viewOf(scope), goal, changed, blocks },
    frame: { ...blank, reset, status, page: pageOf(scope) },
  };
}

export function startFinding(text: string, scope: Scope): Start {
  const { reading, frame } = startInFull(scope);
  const { blocks, count } = findIn(reading.blocks, reading.view.units, scope.structure, text);
  return { reading: { ...reading, blocks }, frame: { ...frame, found: count } };
}

export function startSince(base: PageVersion, scope: Scope, budget: number): Start {
  const { current, structure, from, goal, blank, means } = scope;
  const { units, status, url } = current.page;
  const changes = changesBetween(means.core, base, current, means.encoder.needsRefs);
  const { marks, known, moved, removed, isEdit } = changes;
  // After a submit, a goal wants the next controls as well as the news.
  if (current.cause === "navigation" && goal && !isEdit) return startInFull(scope, "navigation", marks);

  // What comes first is placed after the page, so that must be known.
  const lacksAnchor = means.encoder.needsRefs && !known[0];
  const page = marks.delete(0) || lacksAnchor || url !== base.page.url ? pageOf(scope) : undefined;
  const to = scopeEnd(units, structure, from);
  for (const index of marks.keys()) if (index < from || index >= to) marks.delete(index);
  const frame = { ...blank, since: base.state, page, removed, placements: placementsOf(moved, known) };
  const view = { ...viewOf(scope), marks };
  if (isEdit) return { reading: { ...editedControls(changes, base, view, means), goal, known, moved }, frame };

  const isRewritten =
    marks.size > Math.max(FEW_CHANGES, units.length * REWRITTEN_SHARE) ||
    costOf({ ...frame, report: [] }, [], view, means) > budget * REWRITTEN_SHARE;
  if (isRewritten) return startInFull(scope, "rewritten", marks);
  const blocks = layOut(units, structure, from || 1, to).filter((block) => unitsIn([block], view).length > 0);
  return { reading: { view, blocks, goal, known, moved }, frame: { ...frame, status } };
}

function viewOf({ current, structure, from }: Scope): UnitView {
  return { units: current.page.units, structure, isDetailed: from > 0 };
}

function pageOf({ current: { page }, means }: Scope): Frame["page"] {
  return { title: unitAt(page.units, 0).name, url: page.url, notices: page.notices, estimator: means.tokenizer.name };
}

/** Each changed control alone and in brief, whatever row it lies in. */
function editedControls(
  { marks }: PageDiff,
  base: PageVersion,
  view: UnitView,
  means: RenderTools,
): { view: UnitView; blocks: Block[] } {
  const units = view.units.slice();
  for (const [index, mark] of marks) {
    units[index] = abridge(unitAt(units, index), unitAt(base.page.units, index), means.tokenizer);
    mark.isAbridged = units[index] !== view.units[index];
  }
  const shown = [...marks.keys()].filter(
    (index) => means.encoder.echoesOptions || unitAt(units, index).role !== "option",
  );
  return { view: { ...view, units }, blocks: shown.map((index) => blockOf(units, view.structure, index)) };
}
