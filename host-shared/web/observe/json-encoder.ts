// The format for programs. Keys are added in sorted order, so that the text that is priced is the text that is sent.

import type { JsonObject } from "../../base/values/json.ts";
import type { JsonObservation } from "./contract.ts";
import type { Encoder, Frame, RefOf, UnitView } from "./encoder.ts";
import { type Block, forEachUnit, lengthOf, textsIn, type Window } from "./layout.ts";
import { unitAt } from "./page-version.ts";

export const jsonEncoder: Encoder = {
  grain: 320,
  echoesOptions: true,
  needsRefs: true,
  // Between units, `"},{"` is one token.
  sample: (block, view, refOf) => JSON.stringify(entriesOf([block], view, refOf)).slice(3, -1),

  encode(frame, blocks, view, refOf): JsonObservation {
    const { page, report, removed, placements, overBudget, irrelevant } = frame;
    const pageEntry = page && { name: page.title.toWellFormed(), ref: refOf(0), role: "page" };
    const units = entriesOf(blocks, view, refOf);
    return withoutEmpty({
      actions: report.map(reportEntry),
      budgetExceeded: frame.isExceeded,
      cursor: frame.cursor,
      engine: frame.engine,
      estimator: page?.estimator,
      found: frame.found,
      notices: page?.notices.map((notice) => notice.toWellFormed()),
      omitted: overBudget + irrelevant > 0 && { irrelevant, overBudget },
      order: placements.map(({ after, units }) => ({ after: refOf(after), refs: units.map(refOf) })),
      removed: removed.flatMap(({ ref, words, isImplied }) => (isImplied ? [] : (ref ?? words.toWellFormed()))),
      reset: frame.reset,
      since: frame.since,
      state: frame.state,
      status: frame.status,
      units: pageEntry ? [pageEntry, ...units] : units,
      url: page?.url.toWellFormed(),
      weakMatch: frame.isWeak,
    }) as JsonObservation;
  },

  sent: (observation) => JSON.stringify(observation),
};

function reportEntry({ code, count, detail, do: action, outcome }: Frame["report"][number]): JsonObject {
  return withoutEmpty({ code, count, detail: detail?.toWellFormed(), do: action, outcome });
}

function withoutEmpty(fields: Record<string, unknown>): JsonObject {
  const isSaid = ([key, value]: [string, unknown]): boolean =>
    Array.isArray(value) ? value.length > 0 || key === "units" : Boolean(value) || (key === "found" && value === 0);
  return Object.fromEntries(Object.entries(fields).filter(isSaid)) as JsonObject;
}

function entriesOf(blocks: readonly Block[], view: UnitView, refOf: RefOf): JsonObject[] {
  const entries: JsonObject[] = [];
  for (const block of blocks) {
    forEachUnit(block, view.units, view.structure, (index, window) => {
      if (!view.marks || view.marks.has(index)) entries.push(entryOf(index, window, view, refOf));
    });
  }
  return entries;
}

function entryOf(index: number, window: Window | undefined, view: UnitView, refOf: RefOf): JsonObject {
  const unit = unitAt(view.units, index);
  const mark = view.marks?.get(index);
  const { name, description, value } = textsIn(unit, window);
  const entry: JsonObject = {};
  if (mark?.isAbridged) entry.abridged = true;
  if (view.isDetailed && unit.actions.length > 0) entry.actions = [...unit.actions];
  if (description) entry.description = description.toWellFormed();
  if (view.isDetailed && unit.destination) entry.destination = unit.destination.toWellFormed();
  if (unit.kind) entry.kind = unit.kind;
  if (unit.level) entry.level = unit.level;
  if (name) entry.name = name.toWellFormed();
  if (unit.ordinal !== undefined) entry.ordinal = unit.ordinal;
  if (unit.parent > 0 && (!mark || mark.change === "added")) entry.parent = refOf(unit.parent);
  if (window && window[1] - window[0] < lengthOf(unit)) entry.part = [...window, lengthOf(unit)];
  entry.ref = refOf(index);
  entry.role = unit.role;
  if (unit.states.length > 0) entry.states = [...unit.states];
  if (value !== undefined) entry.value = value.toWellFormed();
  return entry;
}
