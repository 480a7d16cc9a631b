// Words an extraction within its budget.

import type { JsonObject } from "../../base/values/json.ts";
import { escapeInline, escapeLineStart, escapeText, quote } from "../../base/values/label.ts";
import { DEFAULT_BUDGET, type Observation, type Tokenizer } from "../observe/index.ts";
import { csvLine } from "./csv.ts";
import type { ExtractRequest } from "./request.ts";

/** How many rows of a saved file are shown. */
const SAMPLE_ROWS = 3;

export type Extracted = {
  state: string;
  engine?: string;
  columns: string[];
  rows: string[][];
  pages: number;
  /** Where the rows were saved. */
  file?: string;
  /** The cursor that the reply will carry if rows or pages are left. */
  cursor: string;
  hasNextPage: boolean;
  /** Why it stopped early, if it did. */
  problem?: string;
};

/** Returns the reply with as many rows as fit, and how many of the rows the caller then has. */
export function fitRows(
  all: Extracted,
  { budget = DEFAULT_BUDGET, format }: ExtractRequest,
  tokenizer: Tokenizer,
): { reply: Observation; given: number } {
  const room = budget - (tokenizer.margin?.(budget) ?? 0);
  const encode = (shown: number): Observation => (format === "json" ? asJson : asText)(all, shown);
  const fits = (shown: number): boolean =>
    tokenizer.count(format === "json" ? JSON.stringify(encode(shown)) : (encode(shown).text as string)) <= room;
  // One row always comes, so that reading on ends. Each costs a token at least.
  let high = Math.min(all.rows.length, all.file ? SAMPLE_ROWS : budget);
  let low = all.file ? 0 : Math.min(high, 1);
  if (fits(high)) low = high;
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(middle)) low = middle;
    else high = middle - 1;
  }
  return { reply: encode(low), given: all.file ? all.rows.length : low };
}

type Summary = { count: number; cursor?: string; notes: string[] };

function summaryOf({ rows, file, cursor, hasNextPage, problem }: Extracted, shown: number): Summary {
  const count = file ? rows.length : shown;
  const left = [count < rows.length && `${rows.length - count} more rows`, hasNextPage && "a next page"].filter(
    Boolean,
  );
  const how = file ? "pages and another file" : "and with pages or file for more at once";
  const cut = `Not all: there ${count < rows.length ? "are" : "is"} ${left.join(" and ")}. Extract again with this cursor, ${how}.`;
  return {
    count,
    ...(left.length > 0 && { cursor }),
    notes: [...(left.length > 0 ? [cut] : []), ...(problem ? [problem] : [])],
  };
}

function asText(all: Extracted, shown: number): Observation {
  const { state, engine, columns, rows, pages, file } = all;
  const { count, cursor, notes } = summaryOf(all, shown);
  const fields = Object.entries({ state, engine, rows: count, pages, cursor });
  const lines = [
    fields.flatMap(([key, value]) => (value === undefined ? [] : `${key}=${value}`)).join(" "),
    ...(file ? [`did: saved ${quote(file)}${shown < count ? ", which begins" : ""}`] : []),
    ...notes.map((note) => `note: ${escapeInline(note)}`),
    ...[columns, ...rows.slice(0, shown)].map((cells) => escapeLineStart(escapeText(csvLine(cells)))),
  ];
  return { state, ...(cursor && { cursor }), text: lines.join("\n").toWellFormed() };
}

function asJson(all: Extracted, shown: number): Observation {
  const { state, engine, columns, rows, pages, file } = all;
  const { count, cursor, notes } = summaryOf(all, shown);
  const fields = { columns, count, cursor, engine, file, notices: notes, pages, rows: rows.slice(0, shown), state };
  const said: JsonObject = Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
  return said as Observation;
}
