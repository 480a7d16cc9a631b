import { URL } from "../../base/text/url.ts";
import { percentDecoded } from "../../base/values/percent-decoded.ts";
import { attribute } from "../contract/dom.ts";
import type { Page } from "../contract/page.ts";

/** The first unit at or after the element that a URL's fragment indicates (HTML §7.4.6.4), or else the page itself. */
export function placeOf(url: string, { units }: Page): number {
  const tree = units.find(({ source }) => source)?.source?.document;
  const fragment = new URL(url).hash.slice(1);
  if (!tree || !fragment) return 0;
  const [target] = [fragment, percentDecoded(fragment)].flatMap(
    (id) => tree.ids.get(id) ?? tree.elements.find((each) => each.tag === "a" && attribute(each, "name") === id) ?? [],
  );
  if (!target) return 0;
  // An anchor is often inside the heading that it marks.
  const holder = units.findIndex(({ role, source }) => role === "heading" && source?.element === target.parent);
  if (holder >= 0) return holder;
  return Math.max(
    units.findIndex(({ source }) => source?.document === tree && source.element.index >= target.index),
    0,
  );
}
