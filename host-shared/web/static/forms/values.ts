// What a field makes of the text that a page or a user gives it: each type's value sanitization algorithm
// (HTML §4.10.5.1).

import { colord, extend } from "colord";
import names from "colord/plugins/names";
import { failure } from "../../../base/errors/failure.ts";
import { URL } from "../../../base/text/url.ts";
import { hasPlaceholder } from "../../../base/values/placeholder.ts";
import { attribute, countAttribute, type Element, hasAttribute, textContent } from "../../contract/dom.ts";
import { CHECKABLE_TYPES, TEXT_TYPES, typeOf } from "./control-types.ts";
import { NUMERIC_TYPES, type NumericType, numericRangeOf, tidyNumber } from "./numeric.ts";

extend([names]);

const isSpace = (character: string | undefined): boolean => character !== undefined && "\t\n\f\r ".includes(character);

/** Strips ASCII whitespace only, and in linear time, which a regular expression anchored at the end does not. */
export function strip(text: string): string {
  let [start, end] = [0, text.length];
  while (isSpace(text[start])) start++;
  while (end > start && isSpace(text[end - 1])) end--;
  return text.slice(start, end);
}

export function defaultValueOf(control: Element): string {
  if (control.tag === "textarea") return sanitize(control, textContent(control));
  return sanitize(control, attribute(control, "value") ?? (CHECKABLE_TYPES.has(typeOf(control)) ? "on" : ""));
}

/** The addresses in an email field. */
export const addressesIn = (control: Element, value: string): string[] =>
  hasAttribute(control, "multiple") ? value.split(",") : [value];

function sanitize(control: Element, text: string): string {
  const type = typeOf(control);
  if (type === "textarea") return text.replace(/\r\n?/g, "\n");
  if (type === "color") return parseColor(text) ?? "#000000";
  if (TEXT_TYPES.has(type)) {
    const line = text.replace(/[\r\n]/g, "");
    if (type === "email") return addressesIn(control, line).map(strip).map(withAsciiDomain).join(",");
    return type === "url" ? strip(line) : line;
  }
  const numeric = NUMERIC_TYPES[type];
  // A placeholder stands for a code or a card's number that the page supplied.
  if (!numeric || (type === "number" && hasPlaceholder(text))) return text;
  const number = numeric.parse(text);
  if (type === "range") return String(nearestInRange(control, numeric, number));
  if (number === undefined) return "";
  return type === "datetime-local" ? normalizeDateTime(text) : text;
}

/** Any CSS colour, as opaque `#rrggbb`. */
function parseColor(text: string): string | undefined {
  const color = colord(text.length < 100 ? strip(text) : "");
  return color.isValid() ? color.alpha(1).toHex() : undefined;
}

/** The shortest form: a `T`, and no seconds or fraction that are zero. */
const normalizeDateTime = (text: string): string =>
  text
    .replace(/^0+(?=\d{4})/, "")
    .replace(" ", "T")
    .replace(/\.(\d*?)0*$/, (_, fraction) => (fraction ? `.${fraction}` : ""))
    .replace(/(T\d\d:\d\d):00$/, "$1");

/** A slider always holds a value that is in range and on a step, by default the middle (§4.10.5.1.13). */
function nearestInRange(control: Element, type: NumericType, wanted: number | undefined): number {
  const { min = 0, max: statedMax = 100, step, base } = numericRangeOf(control, type);
  const max = Math.max(min, statedMax);
  const clamped = Math.min(max, Math.max(min, wanted ?? tidyNumber(min / 2 + max / 2)));
  if (step === undefined) return clamped;
  const steps = Math.round(tidyNumber((clamped - base) / step));
  const candidates = [steps, steps - 1, steps + 1].map((count) => tidyNumber(base + count * step));
  return candidates.find((value) => value >= min && value <= max) ?? clamped;
}

/** The value that typing leaves in a field. Text that a browser would not let in is refused, never dropped. */
export function typedValue(control: Element, text: string): { value: string; cutAt?: number } {
  const type = typeOf(control);
  if (type !== "textarea" && !TEXT_TYPES.has(type)) return { value: pickedValue(control, type, text.trim()) };
  const typed = type === "textarea" ? sanitize(control, text) : asOneLine(text);
  const limit = countAttribute(control, "maxlength") ?? Number.POSITIVE_INFINITY;
  const isCut = typed.length > limit;
  const kept = isCut ? typed.slice(0, limit).replace(/[\ud800-\udbff]$/, "") : typed;
  return { value: type === "email" ? sanitize(control, kept) : kept, ...(isCut && { cutAt: limit }) };
}

/** As browsers paste into a single line: breaks at the end go, and the others become spaces. */
function asOneLine(text: string): string {
  const lines = text.split(/\r\n|[\r\n]/);
  while (lines.at(-1) === "") lines.pop();
  return lines.join(" ");
}

/** §4.10.5.1.5: a user types an international domain, and the value holds its punycode. */
function withAsciiDomain(address: string): string {
  const [, local, domain] = /^([^@]*)@([-.\w\u0080-\uffff]{1,253})$/.exec(address) ?? [];
  if (!domain || !/[\u0080-\uffff]/.test(domain) || !URL.canParse(`http://${domain}`)) return address;
  return `${local}@${new URL(`http://${domain}`).hostname}`;
}

function pickedValue(control: Element, type: string, typed: string): string {
  const text = type === "number" ? typed.replace(/^\+(?=[\d.])|(?<=\d)\.$/g, "") : typed;
  const value = sanitize(control, text);
  const numeric = NUMERIC_TYPES[type];
  const refuse = (format: string): Error => failure("invalid_value", { problem: `takes ${format}` });
  if (type === "color" && !parseColor(text)) throw refuse("a colour as #rrggbb");
  if (numeric && text !== "" && numeric.parse(text) === undefined) throw refuse(numeric.format);
  if (numeric && type === "range" && Number(value) !== numeric.parse(text)) {
    const { min = 0, max = 100, step } = numericRangeOf(control, numeric);
    throw refuse(`a number from ${min} to ${max}${step ? ` in steps of ${step}` : ""}; the nearest is ${value}`);
  }
  return value;
}
