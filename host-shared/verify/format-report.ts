import { count } from "../catalog/wording.ts";
import type { Json } from "../protocol/json.ts";
import { printable } from "../protocol/printable.ts";
import type { Counts, Failure, Level, Report } from "./report.ts";

export const LEVEL_NAMES: Record<Level, string> = {
  integrity: "Integrity",
  replay: "Replay",
  rederivation: "Re-derivation",
};

const SOURCES: Record<Report["source"], string> = {
  vault: "in the vault",
  log: "in a bare log",
  export: "in an export",
  range: "in an export of a range",
  proof: "by its proof",
  unknown: "",
};

export const REASONS: Record<string, string> = {
  pruned: "blobs pruned",
  missing: "blobs missing",
  no_blobs: "a bare log has no blobs",
  dense: "too large to run again safely",
  aborted: "run aborted",
  runtime: "made by another version",
  engine: "made by another version",
  tokenizer: "made with a plugged-in tokenizer",
  no_answer: "the web engine gave no answer",
  session: "an earlier step of its session was not checked",
  quick: "quick check",
  unsigned: "no good signature follows",
};

const number = (value: number): string => value.toLocaleString("en");
const row = (name: string, text: string): string => `  ${name.padEnd(14)} ${text}`;

/**
 * A report as plain text, whose first line is the verdict. Nothing from the log can steer a terminal or pose as a line.
 * @example console.log(formatReport(await verify("audit.cfx")));
 */
export function formatReport(report: Report): string {
  const { failure, notices, source } = report;
  const sections = [
    [headline(report), ...(failure ? explanation(failure) : [])],
    source === "unknown" ? [] : [...levelRows(report), ...pinRows(report)],
    notices,
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map((line) => printable(line)).join("\n"))
    .join("\n\n");
}

function headline({ failure, source, from, steps, quick, levels }: Report): string {
  if (failure) {
    const verdict = failure.code === "blob_missing" ? "INCOMPLETE" : "FAILED";
    return failure.step === undefined ? verdict : `${verdict} at step ${failure.step}`;
  }
  const span = steps === 1 ? `step ${from}` : `${count(steps, "step")} (${from} to ${from + steps - 1})`;
  const isPartial = Object.values(levels).some(({ unchecked }) => Object.keys(unchecked).length > 0);
  const verdict = quick ? "Passed the quick check" : isPartial ? "Verified in part" : "Verified";
  return `${verdict}: ${span} ${SOURCES[source]}`;
}

function explanation({ level, message, difference }: Failure): string[] {
  if (!difference) return [`  ${message}`];
  const shown = (value?: Json): string => JSON.stringify(value) ?? "nothing";
  return [
    `  ${message}`,
    `  ${difference.path}`,
    `    recorded  ${shown(difference.recorded)}`,
    `    ${level === "integrity" ? "expected" : "replayed"}  ${shown(difference.replayed)}`,
  ];
}

function levelRows({ levels, quick, failure }: Report): string[] {
  const stopped = levels.integrity.failed > 0 && failure?.step !== undefined ? "; nothing after it was checked" : "";
  const scope = quick ? " (hashes, links and the newest signature only)" : "";
  return [
    row(LEVEL_NAMES.integrity, `${tally(levels.integrity, "step")}${scope}${stopped}`),
    row(LEVEL_NAMES.replay, quick ? "skipped" : tally(levels.replay, "step")),
    row(LEVEL_NAMES.rederivation, quick ? "skipped" : tally(levels.rederivation, "web observation")),
  ];
}

function tally({ passed, failed, unchecked }: Counts, noun: string): string {
  const parts = Object.entries(unchecked).map(([why, count]) => `${number(count)} unchecked (${REASONS[why] ?? why})`);
  if (failed > 0) parts.push(`${number(failed)} failed`);
  return passed === 0 && parts.length === 0 ? `no ${noun}s` : [`${count(passed, noun)} passed`, ...parts].join(", ");
}

function pinRows({ publicKey, pinned, source, exportedAt, ok }: Report): string[] {
  if (publicKey === undefined) return [];
  const key = row("Key", `${publicKey} (${pinned.key ? "pinned" : "not pinned"})`);
  if (!ok) return [key];
  const excerpt = (source === "range" || source === "proof") && exportedAt !== undefined;
  const length = pinned.length
    ? "pinned by the checkpoint"
    : pinned.through !== undefined
      ? `pinned through step ${pinned.through}, and not after it`
      : excerpt
        ? `not pinned: an excerpt from a vault of ${count(exportedAt + 1, "step")}`
        : "not pinned: only a checkpoint that you hold shows that no steps were cut";
  return [key, row("Length", length)];
}
