// Which elements are controls, and which attributes apply to each type (HTML §4.10.5, the table of input types).

import { lowerCase } from "../../../base/text/unicode.ts";
import { attribute, type Element } from "../../contract/dom.ts";

const words = (list: string): ReadonlySet<string> => new Set(list.split(" "));

/** Single-line fields that take free text, and so `pattern`, `minlength` and `maxlength`. */
export const TEXT_TYPES = words("text search tel url email password");
const TEMPORAL_TYPES = words("date month week time datetime-local");
export const SUBMIT_TYPES = words("submit image");
export const BUTTON_TYPES = words("submit image reset button");
export const CHECKABLE_TYPES = words("checkbox radio");

const CONTROL_TAGS = words("input button select textarea");
const INPUT_TYPES = new Set([
  ...TEXT_TYPES,
  ...TEMPORAL_TYPES,
  ...BUTTON_TYPES,
  ...CHECKABLE_TYPES,
  ...words("hidden number range color file"),
]);

/** Whether it is a submittable element (§4.10.2). An `<input>` inside SVG is not. */
export const isControl = (element: Element): boolean =>
  CONTROL_TAGS.has(element.tag) && element.namespace === "http://www.w3.org/1999/xhtml";

/** An enumerated attribute's value. Keywords match in any ASCII case, and are not trimmed. */
export const keyword = (element: Element, name: string): string | undefined =>
  attribute(element, name)?.replace(/[A-Z]+/g, lowerCase);

export function typeOf(control: Element): string {
  if (control.tag !== "input" && control.tag !== "button") return control.tag;
  const type = keyword(control, "type") ?? "";
  if (control.tag === "input") return INPUT_TYPES.has(type) ? type : "text";
  if (type === "submit" || type === "reset" || type === "button") return type;
  // §4.10.6: without a type, a button submits unless it gives a command or opens a select.
  const hasOtherJob = control.attrs.some(({ name }) => name === "command" || name === "commandfor");
  return hasOtherJob || control.parent?.tag === "select" ? "button" : "submit";
}

/** By the rules for parsing non-negative integers (§2.3.4.2), which ignore what follows the digits. */
export function countAttribute(element: Element, name: string): number | undefined {
  const digits = attribute(element, name)?.match(/^[\t\n\f\r ]*(?:\+?(\d+)|-(0+)(?!\d))/);
  const count = Number(digits?.[1] ?? digits?.[2]);
  return count < 2 ** 31 ? count : undefined;
}
