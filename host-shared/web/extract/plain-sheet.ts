/// <reference path="./papaparse.d.ts" />

import Papa from "papaparse/papaparse.min.js";
import { proseOf, tableOf } from "./plain-parts.ts";
import type { UnitNode } from "./unit-node.ts";

/** A larger sheet is read as lines, which costs far less memory. */
const MAX_CELLS = 300_000;
const SAMPLE_ROWS = 50;
/** Where a comma fits as well as another, it is a decimal comma. */
const DELIMITERS = ["\t", ";", ",", "|"];

/** Reads CSV or TSV as a table. Undefined if the text is too large or its quotes are broken. */
export function readSheet(whole: string, given?: string): UnitNode[] | undefined {
  // Excel takes the delimiter from a first line such as `sep=;`.
  const [hint = "", named] = /^sep=([,;|\t])\n/i.exec(whole) ?? [];
  const text = whole.slice(hint.length);
  const delimiter = named ?? given ?? likeliestDelimiter(text);
  if (text.split(new RegExp(`[${delimiter}\n]`), MAX_CELLS + 1).length > MAX_CELLS) return undefined;
  const { data, errors } = Papa.parse(text, { delimiter, newline: "\n" });
  if (errors.length > 0) return undefined;
  const records = data.map((fields) => fields.map(proseOf));
  // A title or a note above the header fills only one cell.
  const filled = records.slice(0, SAMPLE_ROWS).map((cells) => cells.filter((cell) => cell.length > 0).length);
  const header = filled.findIndex((count) => count > 1);
  return tableOf(records, header >= 0 ? header : filled.findIndex(Boolean));
}

/** The one that gives the most rows the same width. The library's own guess is misled by a title or an empty row. */
function likeliestDelimiter(text: string): string {
  const scores = DELIMITERS.map((delimiter) => {
    const rows = Papa.parse(text.slice(0, 65_536), { delimiter, newline: "\n", preview: SAMPLE_ROWS }).data;
    const widths = rows.map(({ length }) => length).filter((width) => width > 1);
    return Math.max(0, ...widths.map((width) => widths.filter((other) => other === width).length));
  });
  const best = Math.max(...scores);
  return best > 0 ? (DELIMITERS[scores.indexOf(best)] as string) : ",";
}
