// Units for text that is not HTML.

import { lowerCase } from "../../base/text/unicode.ts";
import { URL } from "../../base/text/url.ts";
import { MAX_TEXT, tidy } from "./text.ts";
import { TextRun } from "./text-run.ts";
import { UnitNode } from "./unit-node.ts";

/** A larger sheet is read as lines, which costs far less memory. */
const MAX_CELLS = 300_000;

export function unitsOfText(raw: string, type: string, url: string): UnitNode[] {
  const text = raw.replace(/\r\n?/g, "\n");
  const extension = type === "text/plain" ? lowerCase(/\.(\w+)$/.exec(URL.parse(url)?.pathname ?? "")?.[1] ?? "") : "";
  if (type.endsWith("markdown") || extension === "md") return readMarkdown(text);
  if (type === "text/tab-separated-values") return readSheet(text, "\t") ?? readLines(text);
  if (type.endsWith("/csv") || extension === "csv") return readCsv(text) ?? readLines(text);
  return readLines(text);
}

function readLines(text: string, out: UnitNode[] = []): UnitNode[] {
  const line = new TextRun();
  line.preformatted = true;
  line.addText(text.replace(/^\n+/, ""));
  line.drain(out, "main");
  return out;
}

/** Markdown reads well as it is, so only its headings are picked out, to give the page an outline. */
function readMarkdown(text: string): UnitNode[] {
  const out: UnitNode[] = [];
  let fence = "";
  let from = 0;
  for (const { 0: line, 1: marks = "", 2: rest = "", index } of text.matchAll(
    /^ {0,3}(`{3,}|~{3,}|#{1,6}(?= ))(.*)/gm,
  )) {
    if (!marks.startsWith("#")) fence = fence === "" ? marks : marks.startsWith(fence) ? "" : fence;
    else if (fence === "" && rest.length <= MAX_TEXT) {
      readLines(text.slice(from, index), out);
      const heading = new UnitNode("heading", tidy(rest).replace(/ #+$/, ""), "main");
      heading.level = marks.length;
      out.push(heading);
      from = index + line.length;
    }
  }
  return readLines(text.slice(from), out);
}

/** Spreadsheets in much of Europe save "CSV" with semicolons, and a first line of `sep=;` tells Excel so. */
function readCsv(text: string): UnitNode[] | undefined {
  const [hint, named] = /^sep=([,;|\t])\n/i.exec(text) ?? [];
  if (hint && named) return readSheet(text.slice(hint.length), named);
  const opening = text.slice(0, 4096).replace(/"[^"]*"/g, "");
  const header = /^.*[,;\t].*/m.exec(opening)?.[0] ?? "";
  const count = (mark: string): number => header.split(mark).length;
  const delimiter = [",", ";", "\t"].reduce((best, next) => (count(next) > count(best) ? next : best));
  return readSheet(text, delimiter);
}

/** Reads RFC 4180 records as a table headed by the first. Undefined if the text is too large or its quotes are broken. */
function readSheet(text: string, delimiter: string): UnitNode[] | undefined {
  const field = new RegExp(
    `(?:"([^"]*(?:""[^"]*){0,10000})"|([^"\\n${delimiter}][^\\n${delimiter}]*|))([${delimiter}\\n]|$)`,
    "y",
  );
  const rows: UnitNode[] = [];
  const headers: UnitNode[][] = [];
  let cells: UnitNode[] = [];
  for (let count = 0, column = 0; field.lastIndex < text.length || cells.length > 0; count++) {
    const match = field.exec(text);
    if (!match || count === MAX_CELLS) return undefined;
    const line = new TextRun();
    const content: UnitNode[] = [];
    line.addText(match[1]?.replaceAll('""', '"') ?? match[2] ?? "");
    line.drain(content, "main");
    if (content.length > 0) {
      const cell = new UnitNode("cell", "", "main").absorb(content);
      cell.column = column;
      if (rows.length > 0) cell.headers = headers[column];
      else {
        cell.kind = "header";
        headers[column] = [cell];
      }
      cells.push(cell);
    }
    column = match[3] === delimiter ? column + 1 : 0;
    if (column > 0 || cells.length === 0) continue;
    rows.push(new UnitNode("row", "", "main").absorb(cells));
    cells = [];
  }
  return rows.length > 0 ? [new UnitNode("table", "", "main").absorb(rows)] : [];
}
