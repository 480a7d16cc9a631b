import { attribute } from "../dom.ts";
import type { Page } from "../page.ts";

/** The first unit at or after the element that a URL's fragment indicates (HTML §7.4.6.4), or else the page itself. */
export function placeOf(url: string, { units }: Page): number {
  const tree = units.find(({ source }) => source)?.source?.document;
  const fragment = new URL(url).hash.slice(1);
  const [decoded = ""] = new URLSearchParams(`=${fragment.replace(/[+&]/g, encodeURIComponent)}`).values();
  for (const id of fragment && tree ? [fragment, decoded] : []) {
    const target =
      tree?.ids.get(id) ?? tree?.elements.find((each) => each.tag === "a" && attribute(each, "name") === id);
    if (!target) continue;
    // An anchor is often inside the heading that it marks.
    const holder = units.findIndex(({ role, source }) => role === "heading" && source?.element === target.parent);
    const next = units.findIndex(
      ({ source }) => source?.document === tree && (source?.element.index ?? -1) >= target.index,
    );
    return Math.max(holder >= 0 ? holder : next, 0);
  }
  return 0;
}
