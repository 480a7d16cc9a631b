// What the caller's pins show and what an excerpt leaves out, in the words of both the text report and the page.

import { count } from "../../base/values/wording.ts";
import type { CheckpointFinding, Report } from "./report.ts";

const FINDINGS: Record<CheckpointFinding, string> = {
  holds: "holds",
  failed: "FAILED",
  leads_in: "unchecked: the excerpt follows from that step. It pins the key and what came before, and no step here",
  before: "unchecked: it lies before the excerpt. It pins the key, and no step here",
  after: "unchecked: it lies after the excerpt. It pins the key, and cannot show that these steps lead to it",
  not_reached: "unchecked: the check stopped before it could be compared",
};

export const checkpointText = ({ step, finding }: Report["checkpoints"][number]): string =>
  `step ${step} ${FINDINGS[finding]}`;

export function keyText({ pinned, failures }: Report): string {
  if (failures.some(({ code }) => code === "key_mismatch")) return "WRONG KEY";
  return pinned.key ? "pinned" : "not pinned";
}

/** Call for a range or a proof. */
export function excerptText({ from, steps, exportedAt, checkpoints }: Report): string {
  const known = checkpoints.filter(({ finding }) => finding !== "failed").map(({ step }) => step);
  const newest = Math.max(exportedAt ?? 0, from + steps - 1, ...known);
  return newest + 1 > steps
    ? `other steps exist, and are not in this file: the vault has had at least ${count(newest + 1, "step")}`
    : "other steps may exist, and are not in this file";
}

/** A cut history can be packed as a range from step 0, and nothing in the file tells the two apart. */
export function cutWarning({ source, from, steps, checkpoints }: Report): string[] {
  const later = checkpoints.findLast(({ finding }) => finding === "after");
  if (!later || from > 0 || source !== "range") return [];
  return [
    `This is not the whole history: it ends at step ${steps - 1}, and your checkpoint names step ${later.step}. ` +
      "A history that was cut or rewritten would look the same. Ask for an export of the whole vault.",
  ];
}
