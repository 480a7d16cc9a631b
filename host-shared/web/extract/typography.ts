// What a browser shows by placing, striking or numbering text, or as a bar, written out where the bare words would say something else.

import { attribute, type Element, isText } from "../contract/dom.ts";
import { isBlock, setOf } from "./markup.ts";

type Marks = readonly [before: string, after: string];

const STRUCK = setOf("del s strike");
/** The sign between the two parts of a formula. */
const OPERATORS = new Map([
  ["mfrac", "/"],
  ["msup", "^"],
  ["msub", "_"],
]);

/** The marks around an inline element that has text, given the text just before it. */
export function marksAround(element: Element, before: string): Marks | undefined {
  const { tag, parent, children } = element;
  if (STRUCK.has(tag)) return children.some((child) => !isText(child) && isBlock(child)) ? undefined : ["~~", "~~"];
  if (tag === "rt") return ["(", ")"];
  if (tag === "sup" || tag === "sub") {
    const first = children[0];
    const joinsNumbers =
      /\d/.test(before.slice(-1)) && first !== undefined && isText(first) && /^[-−+]?\d/.test(first.text);
    return joinsNumbers ? [tag === "sup" ? "^" : "_", ""] : undefined;
  }
  const operator = parent && OPERATORS.get(parent.tag);
  if (!operator) return undefined;
  const sign = element.index === parent.index + 1 ? "" : operator;
  return tag === "mrow" ? [`${sign}(`, ")"] : [sign, ""];
}

/** How full a `progress` or `meter` is. One that has no value is still working. */
export function fullnessOf(bar: Element): string {
  const number = (name: string): number => Number.parseFloat(attribute(bar, name) ?? "");
  const value = number("value");
  if (Number.isNaN(value)) return bar.tag === "progress" ? "in progress" : "0%";
  const min = (bar.tag === "meter" && number("min")) || 0;
  const max = number("max") > min ? number("max") : Math.max(1, min);
  const shown = Math.min(Math.max(value, min), max);
  return min === 0 && (max === 1 || max === 100) ? `${Math.round((shown / max) * 100)}%` : `${shown} of ${max}`;
}

/** The ordinal values of an `ol` element's items (HTML, 4.4.8). */
export function ordinalsOf(list: Element, items: Element[]): Map<Element, number> {
  const integer = (element: Element, name: string): number | undefined => {
    const value = Number.parseInt(attribute(element, name) ?? "", 10);
    return Math.abs(value) < 2 ** 31 ? value | 0 : undefined;
  };
  const step = attribute(list, "reversed") === undefined ? 1 : -1;
  let next = integer(list, "start") ?? (step > 0 ? 1 : items.length);
  const ordinals = new Map<Element, number>();
  for (const item of items) {
    const ordinal = integer(item, "value") ?? next;
    ordinals.set(item, ordinal);
    next = ordinal + step;
  }
  return ordinals;
}
