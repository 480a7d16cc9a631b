import type { Cause } from "../contract/page.ts";
import { isField, type Page, type Unit } from "../contract/page.ts";
import { type Nature, type PageCore, packTexts } from "./core.ts";
import { keepToElements, type Marked, rowsOf } from "./elements.ts";

/** A page as it was in one state. The arrays run parallel to its units. */
export type PageVersion = {
  readonly state: string;
  readonly cause: Cause;
  /** Without its snapshot, which would keep a whole document alive once another has replaced it. */
  readonly page: Omit<Page, "snapshot">;
  /** A unit keeps its id for as long as it is recognised. States that differ only by edits share this array. */
  readonly ids: Uint32Array;
  /** The number in each unit's ref, or 0 until one is needed. Shared like `ids`. */
  readonly refs: Float64Array;
  /** Each unit as the agent last saw it, if it has. */
  readonly told: (Unit | undefined)[];
  /** The key of each control's row, where scripts run. */
  readonly rows: Marked["rows"];
  readonly nextId: number;
};

export const unitAt = (units: readonly Unit[], index: number): Unit => units[index] as Unit;

const detached = ({ url, status, units, notices }: Page): PageVersion["page"] => ({ url, status, units, notices });

export function firstVersion(state: string, page: Page, cause: Cause): PageVersion {
  const count = page.units.length;
  const ids = new Uint32Array(count);
  for (let index = 0; index < count; index++) ids[index] = index;
  return {
    state,
    cause,
    page: detached(page),
    ids,
    refs: new Float64Array(count),
    told: new Array(count),
    rows: rowsOf(page),
    nextId: count,
  };
}

/** The version that follows another of the same page. */
export function nextVersion(core: PageCore, last: PageVersion, state: string, page: Page, cause: Cause): PageVersion {
  if (cause === "edit") return { ...last, state, cause, page: detached(page), told: last.told.slice() };

  const size = last.page.units.length + page.units.length;
  const origins = [...core.call(size, (rules) => rules.align(outlineOf(last.page), outlineOf(page)))];
  const next = firstVersion(state, page, cause);
  keepToElements(origins, { units: last.page.units, rows: last.rows }, { units: page.units, rows: next.rows });
  let { nextId } = last;
  origins.forEach((origin, index) => {
    next.ids[index] = last.ids[origin] ?? nextId++;
    next.refs[index] = last.refs[origin] ?? 0;
    next.told[index] = last.told[origin];
  });
  return { ...next, nextId };
}

function outlineOf({ units }: PageVersion["page"]): { nodes: { parent: number; nature: Nature }[]; texts: Uint8Array } {
  const texts: string[] = [];
  const nodes = units.map((unit) => {
    const { role, kind, name, destination, identity = destination } = unit;
    texts.push(role === "region" ? (kind ?? role) : role, name, (role === "link" ? destination : identity) ?? "");
    return { parent: unit.parent, nature: natureOf(unit) };
  });
  return { nodes, texts: packTexts(texts) };
}

function natureOf(unit: Unit): Nature {
  if (unit.role === "row" || unit.role === "listitem") return "item";
  if (unit.role === "form" || unit.role === "region") return "group";
  return isControlUnit(unit) || unit.role === "option" ? "active" : "passive";
}

export const isControlUnit = (unit: Unit): boolean => unit.role === "link" || unit.role === "button" || isField(unit);

/** What a reply never leaves out. */
export const isEssential = ({ role, states }: Unit): boolean => role === "alert" || states.includes("invalid");
