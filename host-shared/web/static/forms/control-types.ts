// The types of controls, and which attributes apply to each (HTML §4.10.5, the table of input types).

import { lowerCase } from "../../../base/text/unicode.ts";
import { attribute, type Element } from "../../contract/dom.ts";

const words = (list: string): ReadonlySet<string> => new Set(list.split(" "));

/** Single-line fields that take free text, and so `pattern`, `minlength` and `maxlength`. */
export const TEXT_TYPES = words("text search tel url email password");
const TEMPORAL_TYPES = words("date month week time datetime-local");
export const SUBMIT_TYPES = words("submit image");
export const BUTTON_TYPES = words("submit image reset button");
export const CHECKABLE_TYPES = words("checkbox radio");

const INPUT_TYPES = new Set([
  ...TEXT_TYPES,
  ...TEMPORAL_TYPES,
  ...BUTTON_TYPES,
  ...CHECKABLE_TYPES,
  ...words("hidden number range color file"),
]);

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
