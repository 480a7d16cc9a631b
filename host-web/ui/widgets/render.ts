import { isObject } from "../../../host-shared/base/values/json.ts";
import type { Region } from "../../../host-shared/base/values/widgets.ts";
import type { Step } from "../../../host-shared/runtime/pipeline/step.ts";
import { type DomChild, fill, h } from "../dom.ts";
import { chart } from "./chart.ts";
import type { WidgetData } from "./fields.ts";
import { type FormIntent, form } from "./form.ts";
import { isRepeatSubmit, keepingFocus } from "./interaction.ts";
import { hasNextPage, isShown, nextPage, unshown } from "./remainder.ts";
import { adoptStyles } from "./styles.ts";
import { arrayOf, lineOf, member, pointerTo, valueAt } from "./values.ts";
import { card, list, panel, table, timelineView } from "./views.ts";

export type { FormIntent };

/** With its `entry`, a list that goes on can ask for its next page. */
export type Drawable = Pick<Step<unknown>, "result" | "widgets" | "layout"> & Partial<Pick<Step, "entry">>;

export type RenderOptions = {
  /** Called when a form is submitted, unless its `counterfoil-intent` event was cancelled. The form shows a rejection. */
  onIntent?(intent: FormIntent): unknown;
  /** Of each widget's title. The default is 2. */
  headingLevel?: 2 | 3 | 4 | 5 | 6;
};

/** In reading order. */
const REGIONS: Region[] = ["workspace", "sidebar", "dock", "statusbar"];
const VIEWS: Record<string, (shown: WidgetData) => DomChild> = {
  card,
  table,
  list,
  chart,
  timeline: timelineView,
  panel,
};
const MAX_PER_REGION = 12;

/**
 * Replaces all that `element` holds with a step's widgets. A step that has none shows its result as a panel.
 * @example render(main, await vault.run("notes.list"), { onIntent: ({ action, payload }) => vault.run(action, payload) });
 */
export function render(
  element: Element,
  { result, widgets, layout, entry }: Drawable,
  { onIntent, headingLevel = 2 }: RenderOptions = {},
): void {
  const issue = (detail: FormIntent): unknown => {
    if (isRepeatSubmit(element)) return undefined;
    const event = new CustomEvent("counterfoil-intent", { detail, bubbles: true, composed: true, cancelable: true });
    return element.dispatchEvent(event) && onIntent?.(detail);
  };
  const draw = (widget: Record<string, unknown>): HTMLElement => {
    const named = lineOf(widget.type);
    const type = named === "form" || Object.hasOwn(VIEWS, named) ? named : "panel";
    const title = lineOf(widget.title).trim() || "Result";
    const value = valueAt(result, widget.source);
    const isElsewhere = (field: string): boolean =>
      isShown(member(value, field), pointerTo(String(widget.source), field), sources);
    const shown = { title, fields: widget.fields, value, isElsewhere };
    const body = type === "form" ? form(widget, issue) : VIEWS[type]?.(shown);
    const heading = h(`h${headingLevel}`, { class: "cf-title" }, title);
    return h("section", { class: "cf-widget", "data-widget": type }, heading, body);
  };
  const region = (name: Region, placed: Record<string, unknown>[]): DomChild => {
    const left = placed.length - MAX_PER_REGION;
    const note = left > 0 && h("p", { class: "cf-widget" }, `${left} more widgets are not shown.`);
    return placed.length > 0 && h("div", { "data-region": name }, placed.slice(0, MAX_PER_REGION).map(draw), note);
  };
  const widgetsIn = (name: Region): Record<string, unknown>[] =>
    arrayOf(member(layout?.regions, name))
      .map((index) => typeof index === "number" && arrayOf(widgets)[index])
      .filter(isObject);

  const sources = REGIONS.flatMap((name) => widgetsIn(name).slice(0, MAX_PER_REGION))
    .flatMap(({ type, source }) => (type !== "form" && typeof source === "string" ? source : []))
    .concat(hasNextPage(result) ? "/cursor" : []);
  const regions = REGIONS.map((name) => region(name, widgetsIn(name)));
  const hasWidgets = regions.some(Boolean);
  const screen = hasWidgets ? regions : [region("workspace", [{ type: "panel", source: "" }])];
  const rest = [nextPage(result, entry, issue), hasWidgets && unshown(result, sources)];
  // What is left of the result goes below the workspace and the sidebar, and above the forms.
  screen.splice(2, 0, rest.some(Boolean) && h("div", { class: "cf-rest" }, rest));
  adoptStyles(element);
  const attributes = { class: "cf-screen", "data-layout": lineOf(layout?.kind), tabindex: -1 };
  keepingFocus(element, () => fill(element, h("div", attributes, screen)));
}
