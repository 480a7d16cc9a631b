// Which fields a widget shows. The planner sees only the first item's plain fields, so the rest are found here.

import { isObject } from "../../../host-shared/base/values/json.ts";
import { type DomChild, fill, h } from "../dom.ts";
import { arrayOf, fieldLabelOf, member } from "./values.ts";

/** A widget's title and fields, and the part of the result that it points to. */
export type WidgetData = {
  title: string;
  fields: unknown;
  value: unknown;
  /** Returns true for a member of `value` that another part of the screen shows. */
  isElsewhere(field: string): boolean;
};

/** The most that the planner names by itself. */
const PLANNED_FIELDS = 12;
const FIELDS_AT_ONCE = 32;
const NAMES_LISTED = 5;

/** Every field, the named ones first, and how many to show unasked. Only an author's own choice holds any back. */
export function fieldsOf(
  { fields, value, isElsewhere }: WidgetData,
  items: unknown[],
): { all: string[]; first: number } {
  const named = new Set(arrayOf(fields).filter((field) => typeof field === "string"));
  const found = new Set(items.flatMap((item) => (isObject(item) ? Object.keys(item) : [])));
  // Sorted, as they are in the log.
  const others = [...found].filter((key) => !named.has(key) && (Array.isArray(value) || !isElsewhere(key))).sort();
  const isPlain = (key: string): boolean => !["object", "undefined"].includes(typeof member(items[0], key));
  const isChosen = named.size > 0 && named.size !== PLANNED_FIELDS && others.some(isPlain);
  const all = [...named, ...others];
  return { all, first: Math.min(isChosen ? named.size : all.length, FIELDS_AT_ONCE) };
}

export const someLabels = (fields: string[]): string =>
  fields.slice(0, NAMES_LISTED).map(fieldLabelOf).join(", ") + (fields.length > NAMES_LISTED ? ", …" : "");

/** Draws the items with their first fields, above a button that names the rest and adds them. */
export function withFields(shown: WidgetData, items: unknown[], draw: (fields: string[]) => DomChild): DomChild {
  const { all, first } = fieldsOf(shown, items);
  if (first === all.length) return draw(all);
  const holder = h("div", { tabindex: -1 });
  const show = (count: number): void => {
    const left = all.slice(count);
    const onclick = (): void => {
      show(count + FIELDS_AT_ONCE);
      holder.focus({ preventScroll: true });
    };
    const words = `${left.length} more ${left.length === 1 ? "field" : "fields"}: ${someLabels(left)}`;
    const more = left.length > 0 && h("button", { type: "button", class: "cf-more", onclick }, words);
    fill(holder, draw(all.slice(0, count)), more);
  };
  show(first);
  return holder;
}
