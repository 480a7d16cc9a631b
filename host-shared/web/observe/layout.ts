// Groups units into blocks: what is priced, ranked and shown as a whole.

import { isField, type Unit } from "../contract/page.ts";
import type { BlockKind } from "./core.ts";
import type { UnitView } from "./encoder.ts";
import { unitAt } from "./page-version.ts";

/** A part of a unit's name, description and value, as offsets into the three laid end to end. */
export type Window = readonly [from: number, to: number];

/** Numbers that point at units are their indexes, or -1. */
export type Block = {
  /** In reading order, without the links that lie inside their text. */
  units: number[];
  /** Set when it holds only part of its one unit. */
  window?: Window;
  kind: BlockKind;
  heading: number;
  needs: number;
  submit: number;
};

/** A row of more characters than this is offered in several blocks. */
const ROW_LENGTH = 400;
/** A select with more options than this is shown without them, and they are offered in groups of this many. */
export const OPTIONS_AT_ONCE = 12;

export const lengthOf = (unit: Unit): number =>
  unit.name.length + (unit.description?.length ?? 0) + (unit.value?.length ?? 0);

/** The facts about a page's tree that its units hold only one way round. Edits change none of them. */
export class Structure {
  /** The index after each unit's last descendant. */
  readonly ends: Int32Array;
  /** The row that each unit lies in, or -1. */
  readonly rows: Int32Array;
  readonly #inline = new Map<number, number[]>();

  constructor(units: readonly Unit[]) {
    this.ends = new Int32Array(units.length);
    this.rows = new Int32Array(units.length);
    units.forEach(({ role, parent, span }, index) => {
      this.rows[index] = role === "row" ? index : role === "table" ? -1 : (this.rows[parent] ?? -1);
      if (span && !this.#inline.get(parent)?.push(index)) this.#inline.set(parent, [index]);
    });
    for (let index = units.length - 1; index >= 0; index--) {
      const { parent } = unitAt(units, index);
      this.ends[index] ||= index + 1;
      if (parent >= 0) this.ends[parent] ||= this.endOf(index);
    }
  }

  endOf(index: number): number {
    return this.ends[index] as number;
  }

  /** The links inside a unit's text. */
  linksIn(index: number): readonly number[] | undefined {
    return this.#inline.get(index);
  }
}

/** Where the scope that starts at a unit ends: after what it holds, or after a heading's section. */
export function scopeEnd(units: readonly Unit[], structure: Structure, start: number): number {
  const { role, level = 0, zone } = unitAt(units, start);
  let end = structure.endOf(start);
  if (role !== "heading") return end;
  for (let unit = units[end]; unit && unit.zone === zone; unit = units[++end]) {
    if (unit.role === "heading" && (unit.level ?? 0) <= level) break;
  }
  return end;
}

/** The blocks for the units from `start` up to `end`. */
export function layOut(units: readonly Unit[], structure: Structure, start: number, end: number): Block[] {
  const blocks: Block[] = [];
  let heading = -1;
  let open: Block | undefined;
  let length = 0;
  for (let index = start; index < end; index++) {
    const unit = unitAt(units, index);
    if (unit.span && index > start) continue;
    if (open && joins(open, length, index)) open.units.push(index);
    else {
      const zone = units[heading]?.zone;
      open = blockOf(units, structure, index, zone === unit.zone ? heading : -1);
      blocks.push(open);
      length = 0;
    }
    length += lengthOf(unit) + 4;
    if (unit.role === "heading") heading = index;
    if (open.submit < 0) open.submit = submitOf(units, unit);
    if (unit.role === "cell" && open.needs < 0) open.needs = units[unit.headers?.[0] ?? -1]?.parent ?? -1;
  }
  return blocks;

  function joins(block: Block, length: number, index: number): boolean {
    const unit = unitAt(units, index);
    const first = block.units[0] as number;
    const last = block.units.at(-1) as number;
    if (unit.role === "option") {
      if (block.kind === "options") return block.units.length < OPTIONS_AT_ONCE;
      return structure.endOf(unit.parent) - unit.parent - 1 <= OPTIONS_AT_ONCE;
    }
    if (block.kind === "options") return false;
    // A row or an item with no words of its own is nothing without its first child.
    const holder = unitAt(units, last);
    const isBare =
      holder.name === "" && (holder.role === "row" || holder.role === "cell" || holder.role === "listitem");
    if (isBare && unit.parent === last && unit.role !== "table" && unit.role !== "list") {
      if (block.kind === "prose") block.kind = kindOf(unit);
      return true;
    }
    const row = structure.rows[index] as number;
    return row >= 0 && row === structure.rows[first] && length + lengthOf(unit) <= ROW_LENGTH;
  }
}

/** A block of one unit. */
export function blockOf(units: readonly Unit[], structure: Structure, index: number, heading = -1): Block {
  const unit = unitAt(units, index);
  const row = structure.rows[index] as number;
  const isOption = unit.role === "option";
  const kind = row >= 0 && !isOption ? "row" : kindOf(unit);
  return { units: [index], kind, heading, needs: isOption ? unit.parent : row === index ? -1 : row, submit: -1 };
}

function submitOf(units: readonly Unit[], unit: Unit): number {
  return isField(unit) ? (units[unit.form ?? -1]?.submitter ?? -1) : -1;
}

function kindOf(unit: Unit): BlockKind {
  switch (unit.role) {
    case "heading":
    case "link":
    case "button":
    case "image":
      return unit.role;
    case "option":
      return "options";
    case "region":
    case "form":
    case "table":
    case "list":
      return "container";
    default:
      return isField(unit) ? "field" : "prose";
  }
}

/** A unit's texts, as far as they lie in a window. */
export function textsIn(unit: Unit, window?: Window): { name: string; description?: string; value?: string } {
  if (!window) return unit;
  const [from, to] = window;
  const cut = (text: string | undefined, offset: number): string | undefined =>
    text?.slice(Math.max(0, from - offset), Math.max(0, to - offset)) || undefined;
  const { name, description, value } = unit;
  return {
    name: cut(name, 0) ?? "",
    description: cut(description, name.length),
    value: cut(value, name.length + (description?.length ?? 0)),
  };
}

/** Cuts a block into about this many: between its units if it has several, else between words. May return it whole. */
export function divide(block: Block, parts: number, units: readonly Unit[]): Block[] {
  const first = block.units[0] as number;
  const rest = block.kind === "prose" || block.kind === "options" ? block : { ...block, needs: first };
  const pieces: Block[] = [];
  if (block.units.length > 1) {
    const size = Math.ceil(block.units.length / parts);
    for (let at = 0; at < block.units.length; at += size) {
      pieces.push({ ...(at === 0 ? block : rest), units: block.units.slice(at, at + size) });
    }
    return pieces;
  }
  const unit = unitAt(units, first);
  const text = unit.name + (unit.description ?? "") + (unit.value ?? "");
  const [start, end] = block.window ?? [0, text.length];
  const size = Math.max(8, Math.ceil((end - start) / parts));
  if (end - start <= size) return [block];
  for (let from = start, to = from; from < end; from = to) {
    to = end - from <= size ? end : cutBefore(text, from + (size >> 1), from + size);
    pieces.push({ ...(from === start ? block : rest), window: [from, to] });
  }
  return pieces;
}

/** The best place to cut between two offsets: after a line, a sentence or a word, and never inside a character. */
function cutBefore(text: string, earliest: number, latest: number): number {
  const stretch = text.slice(earliest, latest);
  for (const mark of ["\n", ". ", "。", " "]) {
    const at = stretch.lastIndexOf(mark);
    if (at >= 0) return earliest + at + mark.length;
  }
  return (text.charCodeAt(latest) & 0xfc00) === 0xdc00 ? latest - 1 : latest;
}

/** Joins the parts of a unit that follow one another. */
export function rejoin(blocks: readonly Block[]): Block[] {
  const joined: Block[] = [];
  for (const block of blocks) {
    const last = joined.at(-1);
    if (block.window && last?.window?.[1] === block.window[0] && last.units[0] === block.units[0]) {
      joined[joined.length - 1] = { ...last, window: [last.window[0], block.window[1]] };
    } else joined.push(block);
  }
  return joined;
}

/** Calls back with each unit of a block, and after it with the links that start in its text. */
export function forEachUnit(
  block: Block,
  units: readonly Unit[],
  structure: Structure,
  visit: (index: number, window?: Window) => void,
): void {
  const { window } = block;
  for (const index of block.units) {
    visit(index, window);
    for (const link of structure.linksIn(index) ?? []) {
      const start = unitAt(units, link).span?.[0] ?? 0;
      if (!window || (start >= window[0] && start < window[1])) visit(link);
    }
  }
}

/** The units that these blocks tell of. */
export function unitsIn(blocks: readonly Block[], { units, structure, marks }: UnitView): number[] {
  const indexes: number[] = [];
  for (const block of blocks) {
    forEachUnit(block, units, structure, (index) => void ((!marks || marks.has(index)) && indexes.push(index)));
  }
  return indexes;
}
