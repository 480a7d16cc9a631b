// The directionality of a field (HTML §3.2.6.4), which `dirname` sends.

import { propertyRanges } from "../../../base/text/unicode.ts";
import { attribute, type Element, isText, type Node } from "../../contract/dom.ts";
import { keyword } from "./control-types.ts";

type Direction = "ltr" | "rtl";

/** The blocks that Unicode keeps for right-to-left scripts, and the right-to-left mark. */
const RIGHT_TO_LEFT = /[\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufeff\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;
const STRONG = new RegExp(`[${propertyRanges("L")}\u200e\u200f]`, "u");

function firstStrong(text: string): Direction | undefined {
  const strong = STRONG.exec(text)?.[0];
  return strong === undefined ? undefined : RIGHT_TO_LEFT.test(strong) ? "rtl" : "ltr";
}

function statedDirection(element: Element): Direction | "auto" | undefined {
  const dir = keyword(element, "dir");
  if (dir === "ltr" || dir === "rtl" || dir === "auto") return dir;
  return element.tag === "bdi" ? "auto" : undefined;
}

function directionOfContent(node: Node): Direction | undefined {
  if (isText(node)) return firstStrong(node.text);
  for (const child of node.children) {
    if (!isText(child) && (statedDirection(child) || child.tag === "style" || child.tag === "textarea")) continue;
    const direction = directionOfContent(child);
    if (direction) return direction;
  }
  return undefined;
}

/** The tree never changes, and thousands of fields may share one `dir=auto` ancestor. */
const automatic = new WeakMap<Element, Direction>();

/** A stated direction is sent as the page spelt it. */
export function directionOf(field: Element, value: string): string {
  const own = statedDirection(field);
  if (own) return own === "auto" ? (firstStrong(value) ?? "ltr") : (attribute(field, "dir") as string);
  if (keyword(field, "type") === "tel") return "ltr";
  for (let element = field.parent; element; element = element.parent) {
    const stated = statedDirection(element);
    if (stated === undefined) continue;
    if (stated !== "auto") return attribute(element, "dir") as string;
    const direction = automatic.get(element) ?? directionOfContent(element) ?? "ltr";
    automatic.set(element, direction);
    return direction;
  }
  return "ltr";
}
