// What tags and ARIA roles mean, as far as reading needs it.

import { lowerCase } from "../../base/text/unicode.ts";
import { attribute, countAttribute, type Element } from "../contract/dom.ts";
import type { UnitState } from "../contract/page.ts";

export const setOf = (words: string): ReadonlySet<string> => new Set(words.split(/\s+/));

/** Matches any of some alternatives as a whole word of `hintsOf`. */
export const hintPattern = (words: string): RegExp =>
  new RegExp(`(?<![a-z]|(?<![a-z])(?:has|with|no)[-_])(?:${words})(?![a-z])`);

const BLOCKS = setOf(`address article aside blockquote body br caption center dd details dialog dir div dl dt fieldset
  figcaption figure footer form frameset h1 h2 h3 h4 h5 h6 header hgroup hr html legend li listing main menu nav ol
  optgroup option p plaintext pre search section summary table tbody td text tfoot th thead tr ul xmp`);

export const isBlock = (element: Element): boolean => BLOCKS.has(element.tag);

/** The first role in the `role` attribute, or "". */
export function explicitRole(element: Element): string {
  const role = attribute(element, "role");
  return role ? (lowerCase(role.trim()).split(/\s/, 1)[0] as string) : "";
}

/** 0 for anything but a heading. */
export function headingLevel(element: Element): number {
  const { tag } = element;
  const level = tag.length === 2 && tag >= "h1" && tag <= "h6" ? Number(tag[1]) : 0;
  return explicitRole(element) === "heading" ? countAttribute(element, "aria-level") || level || 2 : level;
}

export function ariaStates(element: Element): UnitState[] {
  const states: UnitState[] = [];
  for (const { name, value } of element.attrs) {
    if (name === "aria-expanded" && value === "true") states.push("expanded");
    if (name === "aria-checked" && value === "true") states.push("checked");
    if (name === "aria-selected" && value === "true") states.push("selected");
    if (name === "aria-disabled" && value === "true") states.push("disabled");
  }
  return states;
}

export const hasAriaLabel = ({ attrs }: Element): boolean =>
  attrs.some(({ name }) => name === "aria-label" || name === "aria-labelledby");

export const isPresentational = (role: string): boolean => role === "presentation" || role === "none";

/** A quick look at an element's id and classes, to spare most elements a closer one. */
export function hasHint(element: Element, pattern: RegExp): boolean {
  for (const { name, value } of element.attrs)
    if ((name === "class" || name === "id") && pattern.test(value)) return true;
  return false;
}

/** An element's id and classes, in lower case, with a hyphen between the words of `camelCase`. */
export function hintsOf(element: Element): string {
  let hints = "";
  for (const { name, value } of element.attrs)
    if (name === "id" || name === "class") hints += ` ${value.slice(0, 300)}`;
  return lowerCase(hints.replace(/([a-z])([A-Z])/g, "$1-$2"));
}
