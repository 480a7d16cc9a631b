import { type DomChild, h } from "../dom.ts";
import { fieldsOf, type WidgetData } from "./fields.ts";
import { arrayOf, fieldLabelOf, member, textOf, widgetItemsOf } from "./values.ts";
import { table } from "./views.ts";

const MAX_GROUPS = 24;
const MAX_SERIES = 4;
const LABEL_CHARACTERS = 80;
/** In pixels. Widths are percentages, so that text keeps its size on a phone. */
const BAR = 10;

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
  const { all, first } = fieldsOf(shown, items);
  const [axis = "", ...rest] = all.slice(0, Math.min(arrayOf(shown.fields).length || first, first));
  const series = rest.filter((field) => groups.some((item) => measureOf(item, field) !== undefined));
  if (series.length === 0 || series.length > MAX_SERIES) return table(shown);

  const values = groups.flatMap((item) => series.map((field) => measureOf(item, field) ?? 0));
  const low = Math.min(0, ...values);
  const span = Math.max(0, ...values) - low || 1;
  const percent = (amount: number): string => `${Math.round((amount / span) * 1000) / 10}%`;
  const marks = groups.map((item) => {
    const name = textOf(member(item, axis), LABEL_CHARACTERS, axis);
    const figures = series.map((field) => measureOf(item, field) ?? "—").join(" · ");
    const bars = series.map((field, index) => {
      const value = measureOf(item, field) ?? 0;
      const box = { x: percent(Math.min(0, value) - low), width: percent(Math.abs(value)), height: BAR };
      return svg("rect", { class: `cf-series-${index}`, y: index * (BAR + 2), rx: 2, ...box });
    });
    // The words are HTML, which wraps where SVG text would overlap.
    const words = h("p", {}, h("bdi", {}, name), h("span", {}, figures));
    return [words, svg("svg", { "aria-hidden": "true", width: "100%", height: series.length * (BAR + 2) }, ...bars)];
  });

  const part = groups.length < items.length ? `, the first ${groups.length} of ${items.length}` : "";
  const caption = `${series.map(fieldLabelOf).join(", ")} by ${fieldLabelOf(axis).toLowerCase()}${part}`;
  const alternative = `Bar chart: ${caption}, from ${Math.min(...values)} to ${Math.max(...values)}`;
  const key = series.map((field, index) => h("span", { class: `cf-series-${index}` }, fieldLabelOf(field)));
  return [
    series.length > 1 && h("p", { class: "cf-key" }, key),
    h("div", { class: "cf-chart", role: "img", "aria-label": alternative }, marks),
    h("details", {}, h("summary", {}, `${caption}: show as a table`), table(shown)),
  ];
}
