// What introduces each list and table.

import type { Unit } from "../contract/page.ts";

/** For each unit in a list or table, the caption, heading or words that introduce it, and otherwise -1. */
export function leadInsOf(units: readonly Unit[]): Int32Array {
  const leadIns = new Int32Array(units.length).fill(-1);
  /** The row or list item that each unit lies in, or else its list or table, or -1. */
  const items = new Int32Array(units.length).fill(-1);
  let lastWords = -1;
  units.forEach(({ role, name, parent, span, zone }, index) => {
    const isList = role === "list" || role === "table";
    const item = items[parent] ?? -1;
    // The end of one list, or of one row, says nothing of the next.
    const isIntroduced = units[lastWords]?.zone === zone && items[lastWords] === item;
    const outer = leadIns[parent] ?? -1;
    leadIns[index] = isList && name ? index : isList && isIntroduced ? lastWords : outer;
    items[index] = isList || role === "row" || role === "listitem" ? index : item;
    if (name && !span && index > 0 && role !== "image") lastWords = index;
  });
  return leadIns;
}
