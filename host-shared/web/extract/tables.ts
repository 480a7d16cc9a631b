import { attribute, countAttribute, type Element, isText } from "../contract/dom.ts";
import type { Zone } from "../contract/page.ts";
import { nameByRow } from "./guesses.ts";
import { explicitRole, isPresentational } from "./markup.ts";
import { Contains, type DocumentMetrics } from "./metrics.ts";
import { NONE, UnitNode } from "./unit-node.ts";

/** Spans are followed this far across, which bounds the work for a row whatever they claim. */
const MAX_SPANNED_COLUMNS = 1000;
const MAX_HEADERS = 4;
/** A cell with more text than this holds a part of the page rather than a datum. */
const MAX_DATUM = 500;

export type TableRow = { element: Element; cells: Element[] };

const isCell = (element: Element): boolean =>
  element.tag === "td" ||
  element.tag === "th" ||
  /^(?:(?:grid)?cell|(?:column|row)header)$/.test(explicitRole(element));
const isHeader = (cell: Element): boolean => cell.tag === "th" || explicitRole(cell).endsWith("header");

/** A table's visible rows, or undefined if it only lays things out and should be read as prose. */
export function dataRows(table: Element, role: string, survey: DocumentMetrics): TableRow[] | undefined {
  if (isPresentational(role)) return undefined;
  const written: TableRow[] = [];
  if (!collectRows(table, written, survey) || written.length === 0) return undefined;
  // HTML 4 had the footer written before the body.
  const isFooter = ({ element }: TableRow): boolean => element.parent?.tag === "tfoot";
  const rows = written.filter((row) => !isFooter(row)).concat(written.filter(isFooter));
  if (role !== "") return rows;
  const hasColumnHeaders = rows.slice(0, 3).some((row) => row.cells.length > 1 && isHeaderRow(row, survey));
  if (hasColumnHeaders && rows.length > 1) return rows;
  const width = rows.reduce((widest, row) => Math.max(widest, row.cells.length), 0);
  const isDeclared = table.children.some((child) => child.tag === "caption" || child.tag === "thead");
  if (isDeclared) return rows;
  const startsWithField = ({ cells: [first] }: TableRow): boolean => first !== undefined && survey.fieldsIn(first) > 0;
  const isForm = survey.fieldsIn(table) > 0 && width <= 2 && !rows.every(startsWithField);
  if (isForm || width < 2) return undefined;
  if (rows.some((row) => row.cells.length > 1 && row.cells.some(isHeader))) return rows;
  const holdsLayout = (cell: Element): boolean =>
    survey.holds(cell, Contains.table | Contains.heading) || survey.textIn(cell) > MAX_DATUM;
  const isLayout = rows.length < 2 || rows.some((row) => row.cells.some(holdsLayout));
  return isLayout ? undefined : rows;
}

/** False if there is content outside the cells, which a grid would lose. */
function collectRows(group: Element, rows: TableRow[], survey: DocumentMetrics, row?: TableRow): boolean {
  return group.children.every((child) => {
    if (isText(child)) return child.text.trim() === "";
    if (survey.visibility.isRemoved(child) || child.tag === "caption") return true;
    if (row && isCell(child)) return row.cells.push(child) > 0;
    if (row || (child.tag !== "tr" && explicitRole(child) !== "row")) {
      const isWrapper = !/^(?:a|img|input|button|select|textarea|iframe)$/.test(child.tag);
      return isWrapper && collectRows(child, rows, survey, row);
    }
    const next = { element: child, cells: [] };
    rows.push(next);
    return collectRows(child, rows, survey, next);
  });
}

function isHeaderRow({ element, cells }: TableRow, survey: DocumentMetrics): boolean {
  if (element.parent?.tag === "thead") return true;
  const headsColumn = (cell: Element): boolean =>
    isHeader(cell) && !/^row/i.test(attribute(cell, "scope") ?? explicitRole(cell));
  // An empty corner is often a plain cell.
  const isCorner = (cell: Element, at: number): boolean => at === 0 && cells.length > 1 && survey.textIn(cell) === 0;
  return cells.length > 0 && cells.every((cell, at) => headsColumn(cell) || isCorner(cell, at));
}

/** The units of a table's rows, with each cell's column and headers. Empty cells are left out. */
export function readRows(
  rows: TableRow[],
  zone: Zone,
  survey: DocumentMetrics,
  read: (cell: Element) => UnitNode[],
): UnitNode[] {
  const grid = new Grid();
  const withId = new Map<Element, UnitNode>();
  const drafts: UnitNode[] = [];
  for (const row of rows) {
    grid.startRow(row, isHeaderRow(row, survey));
    const cells: UnitNode[] = [];
    for (const element of row.cells) {
      const cell = cellOf(new UnitNode("cell", "", zone, survey.sourceOf(element)), read(element), survey);
      const isEmpty = cell.name === "" && cell.children.length === 0;
      grid.place(element, cell);
      if (isEmpty) continue;
      const named = survey.names.referenced(element, "headers").flatMap((header) => withId.get(header) ?? []);
      if (named.length > 0) cell.headers = named.slice(0, 2 * MAX_HEADERS);
      if (attribute(element, "id")) withId.set(element, cell);
      cells.push(cell);
    }
    if (cells.length === 0) continue;
    nameByRow(cells);
    const draft = new UnitNode("row", "", zone, survey.sourceOf(row.element));
    draft.children = cells;
    draft.identity = attribute(row.element, "id");
    drafts.push(draft);
  }
  return drafts;
}

/** A lone link or icon is the cell's text, so that it can head a row or column. */
function cellOf(cell: UnitNode, content: UnitNode[], survey: DocumentMetrics): UnitNode {
  // Sortable headers put icon links beside the one with the words.
  const worded = content.filter(({ role, source }) => role !== "link" || (source && survey.textIn(source.element) > 0));
  const only = content.length === 1 ? content[0] : worded.length === 1 ? worded[0] : undefined;
  if (!only?.name || (only.role !== "link" && only.role !== "image")) return cell.absorb(content);
  if (only.role === "link") cell.linkedBy(only);
  else cell.name = only.name;
  if (content.length > 1) cell.children = cell.children.concat(content.filter((part) => part !== only));
  return cell;
}

/** Places cells as the standard's table model does, a row at a time. */
class Grid {
  private row = -1;
  private column = 0;
  private group: Element | null = null;
  private inHeaderRow = false;
  private rowHeaders: readonly UnitNode[] = NONE;
  private columnHeaders: (readonly UnitNode[] | undefined)[] = [];
  /** By column: the cell that reaches down from an earlier row, if it is a row header, and the row where it ends. */
  private hanging: ({ until: number; header: UnitNode | undefined } | undefined)[] = [];

  startRow({ element, cells }: TableRow, isHeaderRow: boolean): void {
    // A lone header between rows names a section, and leaves the columns their headers.
    const headsColumns = isHeaderRow && (cells.length > 1 || this.row < 0 || element.parent?.tag === "thead");
    if (headsColumns && !this.inHeaderRow && element.parent?.tag !== "tfoot") this.columnHeaders = [];
    if (element.parent !== this.group) this.hanging = [];
    this.group = element.parent;
    this.inHeaderRow = headsColumns;
    this.row++;
    this.column = 0;
    this.rowHeaders = NONE;
  }

  place(element: Element, cell: UnitNode): void {
    for (let above = this.hanging[this.column]; above && above.until > this.row; above = this.hanging[++this.column]) {
      if (above.header) this.headRow(above.header);
    }
    const { column } = this;
    const isHeading = this.inHeaderRow || isHeader(element);
    const header = isHeading && cell.name !== "" ? cell : undefined;
    const above = this.columnHeaders[column] ?? NONE;
    cell.column = column;
    cell.kind = isHeading ? "header" : undefined;
    cell.headers = this.rowHeaders.length > 0 ? above.concat(this.rowHeaders) : above;

    this.column += Math.min(countAttribute(element, "colspan") || 1, MAX_SPANNED_COLUMNS);
    const end = Math.max(column + 1, Math.min(this.column, MAX_SPANNED_COLUMNS));
    const height = countAttribute(element, "rowspan") ?? 1;
    if (height !== 1 && column < MAX_SPANNED_COLUMNS) {
      const until = height === 0 ? Number.POSITIVE_INFINITY : this.row + height;
      const span = { until, header: this.inHeaderRow ? undefined : header };
      for (let at = column; at < end; at++) this.hanging[at] = span;
    }
    if (header && this.inHeaderRow) {
      const headers = [...above.slice(1 - MAX_HEADERS), header];
      for (let at = column; at < end; at++) this.columnHeaders[at] = headers;
    } else if (header) this.headRow(header);
  }

  private headRow(header: UnitNode): void {
    if (this.rowHeaders.at(-1) !== header) this.rowHeaders = [...this.rowHeaders.slice(1 - MAX_HEADERS), header];
  }
}
