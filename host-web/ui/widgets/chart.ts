import { type DomChild, h } from "../dom.ts";
import { cut, fieldLabelOf, fieldsOf, member, textOf, widgetItemsOf } from "./values.ts";
import { table, type WidgetData } from "./views.ts";

const MAX_GROUPS = 24;
const MAX_SERIES = 4;
const LABEL_CHARACTERS = 28;
/** In pixels. Widths are percentages, so that text keeps its size on a phone. */
const ROW = 22;
const BAR = 10;
const GAP = 8;

function svg(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

function measureOf(item: unknown, field: string): number | undefined {
  const value = member(item, field);
  return typeof value === "number" && Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : undefined;
}

/** Bars from zero, a group for each item, with the same data as a table. What cannot be plotted is only a table. */
export function chart(shown: WidgetData): DomChild {
  const items = widgetItemsOf(shown.value);
  const groups = items.slice(0, MAX_GROUPS);
  const [axis = "", ...rest] = fieldsOf(shown.fields, items[0]);
  const series = rest.filter((field) => groups.some((item) => measureOf(item, field) !== undefined));
  if (series.length === 0 || series.length > MAX_SERIES) return table(shown);

  const values = groups.flatMap((item) => series.map((field) => measureOf(item, field) ?? 0));
  const low = Math.min(0, ...values);
  const span = Math.max(0, ...values) - low || 1;
  const percent = (amount: number): string => `${Math.round((amount / span) * 1000) / 10}%`;
  const pitch = ROW + series.length * (BAR + 2) + GAP;
  const marks = groups.flatMap((item, group) => {
    const top = group * pitch;
    const name = cut(textOf(member(item, axis), LABEL_CHARACTERS, axis), LABEL_CHARACTERS);
    const figures = series.map((field) => measureOf(item, field) ?? "—").join(" · ");
    const bars = series.map((field, index) => {
      const value = measureOf(item, field) ?? 0;
      const box = { x: percent(Math.min(0, value) - low), width: percent(Math.abs(value)), height: BAR };
      return svg("rect", { class: `cf-series-${index}`, y: top + ROW + index * (BAR + 2), rx: 2, ...box });
    });
    const y = top + ROW - 6;
    return [svg("text", { y }, name), svg("text", { y, x: "100%", "text-anchor": "end" }, figures), ...bars];
  });

  const part = groups.length < items.length ? `, the first ${groups.length} of ${items.length}` : "";
  const caption = `${series.map(fieldLabelOf).join(", ")} by ${fieldLabelOf(axis).toLowerCase()}${part}`;
  const alternative = `Bar chart: ${caption}, from ${Math.min(...values)} to ${Math.max(...values)}`;
  const key = series.map((field, index) => h("span", { class: `cf-series-${index}` }, fieldLabelOf(field)));
  return [
    series.length > 1 && h("p", { class: "cf-key" }, key),
    svg("svg", { role: "img", "aria-label": alternative, width: "100%", height: groups.length * pitch }, ...marks),
    h("details", {}, h("summary", {}, `${caption}: show as a table`), table(shown)),
  ];
}
