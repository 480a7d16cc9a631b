// Scripts reuse an element for another row, and draw the same row with new elements. Its words tell which has happened.

import { type Element, isText, lastIndexIn, type Node } from "./dom.ts";
import { elementOf, type Handle, type Snapshot } from "./snapshot.ts";

const NO_ROWS = new Set(["body", "main", "dialog"]);
const MAX_ROW_ELEMENTS = 200;

/** Returns a function that gives the key of an element's row: the first text near it that the page has only once. */
export function rowKeysOf(snapshot: Snapshot): (handle: Handle | undefined) => string {
  const counts = new Map<string, number>();
  for (const { children } of snapshot.frames.flatMap(({ document }) => document.elements)) {
    for (const child of children) {
      const text = isText(child) && child.text.trim();
      // A small number is more often a count that changes than a name.
      if (text && !/^\d\d?$/.test(text)) counts.set(text, (counts.get(text) ?? 0) + 1);
    }
  }
  const firsts = new Map<Node, string>();
  function firstIn(node: Node): string {
    if (isText(node)) return counts.get(node.text.trim()) === 1 ? node.text.trim() : "";
    const first = firsts.get(node) ?? firstAmong(node.children);
    firsts.set(node, first);
    return first;
  }
  function firstAmong(nodes: readonly Node[], except?: Node): string {
    for (const node of nodes) {
      // A row's own buttons may read the same in every row, and be unique only while there is one row.
      const first = node === except || node.tag === "button" ? "" : firstIn(node);
      if (first) return first;
    }
    return "";
  }
  return (handle) => {
    for (let at: Element | null | undefined = elementOf(snapshot, handle); at?.parent; at = at.parent) {
      if (NO_ROWS.has(at.parent.tag) || lastIndexIn(at.parent) - at.parent.index > MAX_ROW_ELEMENTS) break;
      const key = firstAmong(at.parent.children, at);
      if (key || at.parent.tag === "li" || at.parent.tag === "tr") return key;
    }
    return "";
  };
}
