// The widgets that show text: card, table, list, timeline and panel.

import { isObject } from "../../../host-shared/base/values/json.ts";
import { type DomChild, h } from "../dom.ts";
import { type WidgetData, withFields } from "./fields.ts";
import { fieldLabelOf, jsonOf, member, textOf, widgetItemsOf } from "./values.ts";

const ROWS_AT_ONCE = 50;
const CELL_CHARACTERS = 400;
const PANEL_CHARACTERS = 20_000;
const OPENED_CHARACTERS = 200_000;

export const emptyView = (): HTMLElement => h("p", { class: "cf-note" }, "Nothing here yet.");

/** A long value is cut, and opens on request. */
function expandable(textUpTo: (limit: number) => string, limit: number): DomChild {
  const text = textUpTo(limit);
  const shown = h("bdi", {}, text);
  if (text.length < limit) return shown;
  const onclick = (): void => {
    shown.textContent = textUpTo(OPENED_CHARACTERS);
    handFocusTo(shown, more);
  };
  const more = h("button", { type: "button", class: "cf-more", onclick }, "Show more");
  return [shown, more];
}

function handFocusTo(target: HTMLElement, spent: HTMLElement): void {
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  spent.remove();
}

const valueView = (value: unknown, field?: string): DomChild =>
  expandable((limit) => textOf(value, limit, field), CELL_CHARACTERS);

/** Fills `parent` with the first rows, and returns a button for the next if there are any. */
function inBatches(parent: HTMLElement, items: unknown[], row: (item: unknown) => HTMLElement): DomChild {
  const onclick = (): void => {
    const [first] = addBatch();
    if (first && parent.childElementCount === items.length) handFocusTo(first, more);
  };
  const more = h("button", { type: "button", class: "cf-more", onclick });
  const addBatch = (): HTMLElement[] => {
    const rows = items.slice(parent.childElementCount, parent.childElementCount + ROWS_AT_ONCE).map(row);
    parent.append(...rows);
    more.textContent = `Show more (${items.length - parent.childElementCount} left)`;
    return rows;
  };
  return addBatch().length < items.length && more;
}

function pairs(item: unknown, fields: string[], style: string): DomChild {
  const present = fields.filter((field) => member(item, field) !== undefined);
  const pair = (field: string): HTMLElement =>
    h("div", {}, h("dt", {}, fieldLabelOf(field)), h("dd", {}, valueView(member(item, field), field)));
  return present.length > 0 && h("dl", { class: style }, present.map(pair));
}

/** The first field leads, and the others follow it in small print. */
function summary(item: unknown, fields: string[]): DomChild {
  if (!isObject(item)) return valueView(item);
  const [lead, ...rest] = fields;
  return [lead !== undefined && h("div", {}, valueView(member(item, lead), lead)), pairs(item, rest, "cf-aside")];
}

export function card(shown: WidgetData): DomChild {
  const { value } = shown;
  if (!isObject(value)) return h("p", { class: "cf-figure" }, valueView(value));
  return withFields(shown, [value], (fields) => pairs(value, fields, "cf-pairs") || emptyView());
}

export function table(shown: WidgetData): DomChild {
  const items = widgetItemsOf(shown.value);
  if (!items.some(isObject)) return list(shown);
  return withFields(shown, items, (fields) => (fields.length > 0 ? grid(shown.title, items, fields) : list(shown)));
}

function grid(title: string, items: unknown[], fields: string[]): DomChild {
  const columns = fields.map((field) => {
    const sample = items.find((item) => member(item, field) !== undefined);
    return { field, class: typeof member(sample, field) === "number" && "cf-number" };
  });
  const head = columns.map(({ field, ...style }) => h("th", { scope: "col", ...style }, fieldLabelOf(field)));
  const cells = (item: unknown): DomChild =>
    isObject(item)
      ? columns.map(({ field, ...style }) => h("td", style, valueView(member(item, field), field)))
      : h("td", { colspan: fields.length }, valueView(item));
  const body = h("tbody");
  const more = inBatches(body, items, (item) => h("tr", {}, cells(item)));
  const scroller = { class: "cf-scroll", role: "group", "aria-label": title, tabindex: 0 };
  const hint = h("p", { class: "cf-note cf-wide", "aria-hidden": "true" }, "Scroll sideways for more columns →");
  return [h("div", scroller, hint, h("table", {}, h("thead", {}, h("tr", {}, head)), body)), more];
}

export function list(shown: WidgetData): DomChild {
  const items = widgetItemsOf(shown.value);
  if (items.length === 0) return emptyView();
  return withFields(shown, items, (fields) => {
    const rows = h("ul");
    const present = (item: unknown): string[] => fields.filter((field) => member(item, field) !== undefined);
    return [rows, inBatches(rows, items, (item) => h("li", {}, summary(item, present(item))))];
  });
}

export function timelineView(shown: WidgetData): DomChild {
  const items = widgetItemsOf(shown.value);
  if (items.length === 0) return emptyView();
  return withFields(shown, items, ([axis = "", ...rest]) => {
    const when = (item: unknown): DomChild => h("div", { class: "cf-note" }, valueView(member(item, axis), "time"));
    const rows = h("ol");
    return [rows, inBatches(rows, items, (item) => h("li", {}, when(item), summary(item, rest)))];
  });
}

export function panel({ value = null }: Pick<WidgetData, "value">): DomChild {
  if (value === null || (isObject(value) && Object.keys(value).length === 0)) return h("p", {}, "Done.");
  const text = (limit: number): string => textOf(typeof value === "string" ? value : jsonOf(value, limit, "  "), limit);
  return h("pre", {}, expandable(text, PANEL_CHARACTERS));
}
