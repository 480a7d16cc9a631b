import { URL } from "../../base/text/url.ts";
import { percentDecoded } from "../../base/values/percent-decoded.ts";
import { attribute } from "../contract/dom.ts";
import type { Page } from "../contract/page.ts";
import { elementIn, handleOf } from "../contract/snapshot.ts";

/** The first unit at or after the element that a URL's fragment indicates (HTML §7.4.6.4), or else the page itself. */
export function placeOf(url: string, { units, snapshot }: Page): number {
  const [frame] = snapshot.frames;
  const fragment = new URL(url).hash.slice(1);
  if (!frame || !fragment) return 0;
  const tree = frame.document;
  const [target] = [fragment, percentDecoded(fragment)].flatMap(
    (id) => tree.ids.get(id) ?? tree.elements.find((each) => each.tag === "a" && attribute(each, "name") === id) ?? [],
  );
  if (!target) return 0;
  // An anchor is often inside the heading that it marks.
  const parent = target.parent && handleOf(frame, target.parent);
  const holder = units.findIndex(({ role, handle }) => role === "heading" && handle === parent);
  if (holder >= 0) return holder;
  return Math.max(
    units.findIndex(({ handle }) => handle !== undefined && (elementIn(frame, handle)?.index ?? -1) >= target.index),
    0,
  );
}
