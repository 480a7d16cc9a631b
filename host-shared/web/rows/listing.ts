// A table or a repeated list, as rows of text.

import type { Element } from "../contract/dom.ts";

/** A row's texts by the names of their columns, so that pages may differ in which they have. */
export type Row = ReadonlyMap<string, string>;

export type Listing = {
  /** The same for the same listing on another page. */
  shape: string;
  columns: string[];
  /** The columns that the page names. The others are left out if they hold nothing. */
  named: string[];
  rows: Row[];
  /** How much it says, which decides between a page's listings. */
  weight: number;
  /** The elements of its rows, in order. A file that is not HTML has none. */
  elements: Element[];
};

/** Units from `start` up to `end`. With `isChosen` the caller named them, so they count even outside the main content. */
export type Range = { start: number; end: number; isChosen: boolean };

/** A row counts for its text up to a point, so that many short rows outweigh a few long ones. */
export function weightOf(rows: readonly Row[]): number {
  const lengthOf = (row: Row): number => [...row.values()].reduce((sum, text) => sum + text.length, 0);
  return rows.reduce((sum, row) => sum + 10 + Math.min(lengthOf(row), 150), 0);
}

/** The name, or the name with the first number that makes it new. */
export function unusedName(name: string, isUsed: (name: string) => boolean): string {
  let unused = name;
  for (let number = 2; isUsed(unused); number++) unused = `${name} ${number}`;
  return unused;
}
