// Reads a table's units as rows.

import { countAttribute, type Element } from "../contract/dom.ts";
import type { Page, Unit } from "../contract/page.ts";
import { elementOf } from "../contract/snapshot.ts";
import type { Structure } from "../observe/index.ts";
import { type Listing, unusedName, weightOf } from "./listing.ts";
import { isPagingLabel } from "./next-page.ts";

const MAX_COLUMNS = 1000;

type Cell = { text: string; column: number; width: number; height: number; isHeader: boolean };
type Line = { cells: Cell[]; element?: Element; isPaging: boolean };

export function tableAt(page: Page, structure: Structure, table: number): Listing {
  const lines = childrenOf(table, structure)
    .filter((index) => page.units[index]?.role === "row")
    .map((row) => lineAt(page, structure, row))
    .filter(({ isPaging }) => !isPaging);
  const width = lines.reduce((most, { cells }) => Math.max(most, (cells.at(-1)?.column ?? -1) + 1), 0);
  const height = headerHeight(lines, width);
  const grid = gridOf(lines, height);
  const titles = Array.from({ length: width }, (_, column) => titleOf(grid.slice(0, height), column));
  const columns = new Set<string>();
  for (const [at, title] of titles.entries()) {
    columns.add(unusedName(title || `column ${at + 1}`, (name) => columns.has(name)));
  }

  const names = [...columns];
  const spell = ({ cells }: Line): string => cells.map(({ text }) => text).join("\n");
  const headers = new Set(lines.slice(0, height).map(spell));
  const body = [...lines.keys()].filter((at) => at >= height && !headers.has(spell(lines[at] as Line)));
  const rows = body.map((at) => new Map(names.map((name, column) => [name, grid[at]?.[column] ?? ""])));
  return {
    shape: `table ${titles.filter(Boolean).join("\n") || width}`,
    columns: names,
    named: names.filter((_, at) => titles[at]),
    rows,
    // A table is declared to be data, where a list is only guessed to be.
    weight: weightOf(rows) * (height > 0 ? 12 : 4),
    elements: body.flatMap((at) => lines[at]?.element ?? []),
  };
}

function childrenOf(parent: number, structure: Structure): number[] {
  const children: number[] = [];
  for (let index = parent + 1; index < structure.endOf(parent); index = structure.endOf(index)) children.push(index);
  return children;
}

function lineAt({ units, snapshot }: Page, structure: Structure, row: number): Line {
  const cells = childrenOf(row, structure).map((index, at): Cell => {
    const { name, column = at, kind, handle } = units[index] as Unit;
    const element = elementOf(snapshot, handle);
    const span = (attribute: string): number => (element && countAttribute(element, attribute)) ?? 1;
    const isHeader = kind === "header";
    const inside = units.slice(index, structure.endOf(index));
    // The links in a column's header, besides its name, sort it.
    const said = isHeader && name ? inside.filter(({ role }) => role !== "link" && role !== "button") : inside;
    const [width, height] = [span("colspan") || 1, span("rowspan") || Number.POSITIVE_INFINITY];
    return { text: textOf(said), column: Math.min(column, MAX_COLUMNS + at), width, height, isHeader };
  });
  const turnsPage = ({ role, name }: Unit): boolean => (role === "link" || role === "button") && isPagingLabel(name);
  const isAcross = cells.length === 1 && (cells[0] as Cell).width > 1;
  const isPaging = isAcross && units.slice(row, structure.endOf(row)).some(turnsPage);
  return { cells, element: elementOf(snapshot, units[row]?.handle), isPaging };
}

/** What a person reads in these units: a field's value and not its label. */
function textOf(units: readonly Unit[]): string {
  let text = "";
  for (const { role, name, value = "", states, span, kind } of units) {
    if (span || role === "option") continue;
    const tick = states.includes("checked") ? "checked" : "";
    const isBox = role === "checkbox" || role === "radio";
    const words = isBox ? tick : role === "textbox" || role === "select" ? value : name;
    const runsOn = text === "" || (kind === "continued" && text.charCodeAt(text.length - 1) >= 0x2e80);
    if (words) text += runsOn ? words : ` ${words}`;
  }
  return text;
}

/** How many lines head the columns. A lone header below them names a section, and is a row. */
function headerHeight(lines: readonly Line[], width: number): number {
  const heads = ({ cells, element }: Line, at: number): boolean =>
    cells.every(({ isHeader }) => isHeader) &&
    (cells.length > 1 || width === 1 || at === 0 || element?.parent?.tag === "thead");
  const height = lines.findIndex((line, at) => !heads(line, at));
  return height < 0 ? Math.min(lines.length, 1) : height;
}

/** A cell is repeated in each row that it spans. Across columns only a header is, or a sum would count it twice. */
function gridOf(lines: readonly Line[], headerLines: number): string[][] {
  const grid = lines.map((): string[] => []);
  const places = placesOf(lines);
  lines.forEach(({ cells, element }, top) => {
    for (const { text, column, width, height } of cells) {
      const end = column + (top < headerLines ? Math.min(width, MAX_COLUMNS) : 1);
      for (let at = top; at < lines.length && lines[at]?.element?.parent === element?.parent; at++) {
        if ((places[at] as number) - (places[top] as number) >= height) break;
        for (let across = column; across < end; across++) (grid[at] as string[])[across] = text;
      }
    }
  });
  return grid;
}

/** Each line's place in its group of rows. Empty rows have no units, and still use up a span. */
function placesOf(lines: readonly Line[]): number[] {
  const places = new Map<unknown, number>();
  for (const group of new Set(lines.map(({ element }) => element?.parent))) {
    const rows = group?.children.filter(({ tag }) => tag !== "#text") ?? [];
    for (const [at, row] of rows.entries()) places.set(row, at);
  }
  return lines.map(({ element }, at) => places.get(element) ?? at);
}

function titleOf(header: readonly string[][], column: number): string {
  return [...new Set(header.map((line) => line[column]).filter(Boolean))].join(" ");
}
