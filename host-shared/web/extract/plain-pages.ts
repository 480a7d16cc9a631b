import { readLines } from "./plain-lines.ts";
import { headingOf, proseOf } from "./plain-parts.ts";
import type { UnitNode } from "./unit-node.ts";

/** Reads a PDF's text, whose pages are parted by form feeds. */
export function readPages(text: string): UnitNode[] {
  const out: UnitNode[] = [];
  text.split("\f").forEach((page, index) => {
    out.push(headingOf(proseOf(`Page ${index + 1}`), 2));
    readLines(page, out);
  });
  return out;
}
