// Where a page's units lie: in which row, form or section.

import type { Element } from "../contract/dom.ts";
import type { Page, Role, Unit } from "../contract/page.ts";
import { elementOf, type Snapshot } from "../contract/snapshot.ts";
import { nameFromLabel } from "../observe/index.ts";
import { nameWordsOf, UnitsByName } from "./names.ts";

const RECORDS = new Set<Role>(["row", "listitem"]);
const CONTAINERS = new Set<Role>([...RECORDS, "form", "table", "list", "region", "page"]);
const FIELDS = new Set<Role>(["textbox", "select", "checkbox", "radio"]);

/** One of many like it, such as a table's row. What a neighbouring record holds is never meant. */
export const isRecord = (unit: Unit): boolean => RECORDS.has(unit.role);

/** Where a number is, or would be, in an ascending list. */
export function firstFrom(sorted: ArrayLike<number>, value: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] as number) < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** What a reader sees of a unit. A link's words are in its parent's, and an unlabelled box is named after its row. */
function saidBy({ role, name, value = "", span }: Unit): string {
  if (role === "textbox" || role === "select") return value;
  return span || role === "page" || role === "option" || FIELDS.has(role) ? "" : name;
}

/** A field's label is kept apart from the running text, since it often repeats its row. */
const labelOf = ({ role, name }: Unit): string => (FIELDS.has(role) ? name : "");

/** All of a page's words in one string, which is quick to search, with the offset at which each unit's start. */
type Prose = { text: string; starts: Int32Array };

function proseOf(units: readonly Unit[], textOf: (unit: Unit) => string): Prose {
  let text = " ";
  const starts = Int32Array.from(units, (unit) => {
    const start = text.length;
    const words = nameWordsOf(textOf(unit));
    if (words) text += `${words} `;
    return start;
  });
  return { text, starts };
}

export class Outline {
  readonly units: readonly Unit[];
  readonly #snapshot: Snapshot;
  /** For each unit, the index after its last descendant. */
  readonly #ends: Int32Array;
  /** For each unit, the last heading at or before it, or -1. */
  readonly #headings: Int32Array;
  #names?: UnitsByName;
  #prose?: Prose[];

  constructor({ units, snapshot }: Page) {
    this.#snapshot = snapshot;
    this.units = units;
    this.#ends = Int32Array.from(units, (_, index) => index + 1);
    for (let index = units.length - 1; index > 0; index--) {
      const { parent } = this.at(index);
      this.#ends[parent] = Math.max(this.endOf(parent), this.endOf(index));
    }
    let heading = -1;
    this.#headings = Int32Array.from(units, ({ role }, index) => {
      if (role === "heading") heading = index;
      return heading;
    });
  }

  at(index: number): Unit {
    return this.units[index] as Unit;
  }

  elementAt(index: number): Element | null {
    return elementOf(this.#snapshot, this.at(index).handle) ?? null;
  }

  endOf(index: number): number {
    return this.#ends[index] as number;
  }

  /** The unit itself if it holds others in their own right, or else the nearest that does. */
  containerOf(index: number): number {
    let at = index;
    while (!CONTAINERS.has(this.at(at).role)) at = this.at(at).parent;
    return at;
  }

  /** The heading that a unit comes under, or -1. */
  headingOf(index: number): number {
    return this.#headings[index] as number;
  }

  /** Where a heading's section ends: at the next heading of its rank or higher. */
  sectionEndOf(heading: number): number {
    const { level = 0 } = this.at(heading);
    let end = heading + 1;
    while (end < this.units.length && !(this.at(end).role === "heading" && (this.at(end).level ?? 0) <= level)) end++;
    return end;
  }

  /** The units that hold a text in each way, best first: as their name, and then among their words. */
  *holdersOf(text: string): Generator<readonly number[]> {
    this.#names ??= new UnitsByName(this.units, ({ role }) => role !== "option");
    yield* this.#names.bearing(text);
    const { name, isPrefix } = nameFromLabel(text);
    const words = nameWordsOf(name);
    if (!words) return;
    this.#prose ??= [proseOf(this.units, saidBy), proseOf(this.units, labelOf)];
    yield this.#prose.flatMap((prose) => this.#saying(prose, isPrefix ? ` ${words}` : ` ${words} `));
  }

  /** Words may run on from one unit to the next only inside a record, which then holds them. */
  #saying({ text, starts }: Prose, phrase: string): number[] {
    const unitAt = (offset: number): number => firstFrom(starts, offset + 1) - 1;
    const holders = new Set<number>();
    for (let at = text.indexOf(phrase); at >= 0; at = text.indexOf(phrase, at + 1)) {
      const [first, last] = [unitAt(at + 1), unitAt(at + phrase.trimEnd().length - 1)];
      let container = this.containerOf(first);
      while (last >= this.endOf(container)) container = this.containerOf(this.at(container).parent);
      if (first === last) holders.add(first);
      else if (isRecord(this.at(container))) holders.add(container);
    }
    return [...holders];
  }

  /** The words that best tell a unit from its look-alikes, fit to be given as `in`. */
  contextOf(index: number): string {
    for (let at = this.at(index).parent; at > 0; at = this.at(at).parent) {
      const unit = this.at(at);
      const text = isRecord(unit) ? this.#textOf(at) : CONTAINERS.has(unit.role) ? unit.name : "";
      if (!isRecord(unit) && this.headingOf(index) > at) break;
      if (text && text !== this.at(index).name) return text;
    }
    // The last heading may be inside something that has since ended, such as a sidebar.
    let heading = this.headingOf(index);
    while (heading > 0 && this.endOf(this.containerOf(heading)) <= index) heading = this.headingOf(heading - 1);
    return this.units[heading]?.name ?? "";
  }

  #textOf(record: number): string {
    return this.units.slice(record, this.endOf(record)).map(saidBy).filter(Boolean).join(" ");
  }
}
