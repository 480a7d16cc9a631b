// The units that several formats share.

import { parseReference } from "../../base/text/url.ts";
import { clipText, tidy } from "./text.ts";
import { TextRun } from "./text-run.ts";
import { UnitNode } from "./unit-node.ts";

export function headingOf(content: UnitNode[], level: number): UnitNode {
  const heading = new UnitNode("heading", "", "main");
  const [first] = content;
  heading.level = level;
  return content.length === 1 && first?.role === "link" ? heading.linkedBy(first) : heading.absorb(content);
}

/** Undefined unless the reference leads to a web address. */
export function linkTo(reference: string | undefined, words: string, base: string): UnitNode | undefined {
  const url = reference ? parseReference(reference, base) : null;
  if (!url || !/^https?:$/.test(url.protocol)) return undefined;
  const link = new UnitNode("link", tidy(words) || clipText(url.href), "main");
  link.destination = url.href;
  link.actions = ["follow", "download"];
  return link;
}

export function proseOf(text: string): UnitNode[] {
  const run = new TextRun();
  const out: UnitNode[] = [];
  run.addText(text);
  run.drain(out, "main");
  return out;
}

/** A table of each cell's content. Empty cells and rows are left out, and the other cells keep their columns. */
export function tableOf(records: UnitNode[][][], headerRow: number = 0): UnitNode[] {
  const headers: UnitNode[][] = [];
  const rows = records.flatMap((record, row) => {
    const cells = record.flatMap((content, column) => {
      if (content.length === 0) return [];
      const cell = new UnitNode("cell", "", "main").absorb(content);
      cell.column = column;
      cell.headers = headers[column];
      if (row === headerRow) {
        cell.kind = "header";
        headers[column] = [cell];
      }
      return cell;
    });
    return cells.length > 0 ? new UnitNode("row", "", "main").absorb(cells) : [];
  });
  return rows.length > 0 ? [new UnitNode("table", "", "main").absorb(rows)] : [];
}
