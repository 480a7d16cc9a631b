import { TextRun } from "./text-run.ts";
import type { UnitNode } from "./unit-node.ts";

/** Adds text to `out` with its lines and spaces as they are. */
export function readLines(text: string, out: UnitNode[] = []): UnitNode[] {
  const line = new TextRun();
  line.preformatted = true;
  line.addText(text.replace(/^\n+/, ""));
  line.drain(out, "main");
  return out;
}
