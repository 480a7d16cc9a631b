// A name for a picture that takes a click, from what its markup calls it.

import { attribute, type Document, type Element, lastIndexIn, tokensOf } from "../contract/dom.ts";
import { clipText, SHORT_NAME, tidy } from "./text.ts";

const ICON_CLASS =
  /(?:^|\s)(?:(?:[a-z]+-)?[a-z]*icons?|fa|bi|mdi|lucide|feather|ti|ri|ph|pi)-{1,2}(?!(?:solid|regular|brands|fw|blank|background|space|lg|sm|xs|only|button|wrapper|\d\w*)(?:\s|$))([a-z][\w-]*)/;
/** Classes that say how a thing looks or what sort it is, and not what it does. */
const GENERIC =
  /^(?:icon|svg|btn|button|ui|active|small|large|left|right|clickable|fa[srb]?|(?:css|sc|ui-state|ui-corner)-.*|.*[\d:[].*)$/;
/** A library's mark, as in `ql-bold`. */
const PREFIX = /^(?:btn|(?!go|no|to|up)[a-z]{2})[-_](?=[a-z]{3})/;
const MAX_PARTS = 8;

export function nameByIcon(element: Element, { elements }: Document): string {
  const parts = elements.slice(element.index, Math.min(lastIndexIn(element) + 1, element.index + MAX_PARTS));
  for (const clue of [statedName, iconClass, fileName, plainName]) {
    const name = parts.map(clue).find(Boolean);
    if (name) return clipText(tidy(name.replace(PREFIX, "").replace(/[-_]+/g, " ")), SHORT_NAME);
  }
  return "icon";
}

const statedName = (part: Element): string | undefined =>
  ["aria-label", "title", "alt", "data-icon", "data-action", "data-value", "data-testid"]
    .map((name) => attribute(part, name))
    .find(Boolean);

/** The word in the class of an icon font or sprite, as in `fa-trash`. */
export const iconClass = (part: Element): string | undefined => ICON_CLASS.exec(attribute(part, "class") ?? "")?.[1];

function fileName(part: Element): string | undefined {
  if (part.tag === "use")
    return attribute(part, "href")
      ?.split("#")[1]
      ?.replace(/^icon-/, "");
  return part.tag === "img" ? /([^/]+)\.\w+(?:[?#]|$)/.exec(attribute(part, "src") ?? "")?.[1] : undefined;
}

const plainName = (part: Element): string | undefined =>
  [attribute(part, "id") ?? "", ...tokensOf(attribute(part, "class") ?? "")].find(
    (word) => word && !GENERIC.test(word),
  );
