// Where a page's units lie: in which row, form or section.

import type { Role, Unit } from "../page.ts";

const RECORDS = new Set<Role>(["row", "listitem"]);
const CONTAINERS = new Set<Role>([...RECORDS, "form", "table", "list", "region", "page"]);

/** One of many like it, such as a table's row. What a neighbouring record holds is never meant. */
export const isRecord = (unit: Unit): boolean => RECORDS.has(unit.role);

export class Outline {
  readonly units: readonly Unit[];
  /** For each unit, the index after its last descendant. */
  readonly #ends: Int32Array;
  /** For each unit, the last heading at or before it, or -1. */
  readonly #headings: Int32Array;

  constructor(units: readonly Unit[]) {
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

  /** What a unit and its descendants say, leaving out one of them. */
  textOf(index: number, except?: number): string {
    const texts = new Set<string>();
    for (let at = index; at < this.endOf(index); at++) {
      const { role, name, value, span } = this.at(at);
      if (at === except || span || role === "option" || role === "checkbox" || role === "radio") continue;
      texts.add(role === "textbox" || role === "select" ? (value ?? "") : name);
    }
    texts.delete("");
    return [...texts].join(" ");
  }

  /** The words that best tell a unit from its look-alikes, fit to be given as `in`. */
  contextOf(index: number): string {
    for (let at = this.at(index).parent; at > 0; at = this.at(at).parent) {
      const unit = this.at(at);
      const text = isRecord(unit) ? this.textOf(at, index) : CONTAINERS.has(unit.role) ? unit.name : "";
      if (!isRecord(unit) && this.headingOf(index) > at) break;
      if (text && text !== this.at(index).name) return text;
    }
    return this.units[this.headingOf(index)]?.name ?? "";
  }
}
