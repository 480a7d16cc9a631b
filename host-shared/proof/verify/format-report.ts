import type { Json } from "../../base/values/json.ts";
import { printable } from "../../base/values/printable.ts";
import { count } from "../../base/values/wording.ts";
import { checkpointText, excerptText, keyText } from "./pin-wording.ts";
import { allCounts, type Counts, type Failure, isExcerpt, type Level, type Report } from "./report.ts";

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
  prune_claimed: "blobs gone, and the file cannot back its claim that they were pruned",
  missing: "blobs missing",
  damaged: "a blob is damaged",
  after_break: "the chain broke before them",
  reused: "repeats an answer that was not derived here",
  no_blobs: "a bare log has no blobs",
  dense: "too large to run again safely",
  aborted: "run aborted",
  runtime: "made by another version",
  engine: "made by the web engine of an earlier release",
  unknown_engine: "made by an unknown web engine: that of a later release, or of none",
  tokenizer: "made with a plugged-in tokenizer",
  no_answer: "the web engine gave no answer",
  session: "an earlier step of its session was not checked",
  quick: "quick check",
  unsigned: "no good signature follows",
};

/** These say that the check could not be finished, and not that the history is false. */
const INCONCLUSIVE = new Set(["blob_missing", "unchecked", "unsupported", "vault_unavailable"]);
const FAILURES_EXPLAINED = 5;
const RUNS_LISTED = 50;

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
    otherFailureRows(report),
    source === "unknown" ? [] : [...levelRows(report), ...pinRows(report)],
    notices,
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map((line) => printable(line)).join("\n"))
    .join("\n\n");
}

/** Says what was left unchecked, a phrase for each reason. It is empty if everything was checked. */
export function uncheckedParts(report: Report): string[] {
  const { checkpoints, quick } = report;
  const counted = allCounts(report).flatMap(({ level, noun, counts }) =>
    Object.entries(counts.unchecked).map(
      ([why, total]) => `${LEVEL_NAMES[level].toLowerCase()} of ${count(total, noun)} (${REASONS[why] ?? why})`,
    ),
  );
  const open = checkpoints.filter(({ finding }) => finding !== "holds" && finding !== "failed");
  return [
    ...counted,
    ...(quick ? ["blobs and web observations (quick check)"] : []),
    ...open.map(({ step }) => `the checkpoint of step ${step} (it pins no step here)`),
  ];
}

/** The failures to explain after the first: the next few, and every one of a pin, however many steps failed. */
export function otherFailures({ failure, failures }: Report): Failure[] {
  return failures.filter((each, at) => each !== failure && (at < FAILURES_EXPLAINED || each.level === "pins"));
}

/** Lists the steps that failed, as in "3, 7 to 9", if there are more than a report explains. */
export function failedStepsText({ failures }: Report): string | undefined {
  const steps = new Set(failures.flatMap(({ level, step }) => (level === "pins" ? [] : (step ?? []))));
  if (failures.length <= FAILURES_EXPLAINED || steps.size === 0) return undefined;
  const runs: [number, number][] = [];
  for (const step of steps) {
    const run = runs.at(-1);
    if (run?.[1] === step - 1) run[1] = step;
    else runs.push([step, step]);
  }
  const listed = runs.slice(0, RUNS_LISTED).map(([from, to]) => (from === to ? from : `${from} to ${to}`));
  return `${count(steps.size, "step")} in all: ${listed.join(", ")}${runs.length > RUNS_LISTED ? " and more" : ""}`;
}

function headline(report: Report): string {
  const { failure, source, from, steps, quick } = report;
  if (failure) {
    const verdict = report.failures.every(({ code }) => INCONCLUSIVE.has(code)) ? "INCOMPLETE" : "FAILED";
    return failure.step === undefined ? verdict : `${verdict} at step ${failure.step}`;
  }
  const span = steps === 1 ? `step ${from}` : `${count(steps, "step")} (${from} to ${from + steps - 1})`;
  const isPartial = uncheckedParts(report).length > 0;
  const verdict = quick ? "Passed the quick check" : isPartial ? "Verified in part" : "Verified";
  return `${verdict}: ${span} ${SOURCES[source]}`;
}

function otherFailureRows(report: Report): string[] {
  const rows = otherFailures(report).flatMap((failure) => [
    failure.step === undefined ? "Also" : `Also at step ${failure.step}`,
    ...explanation(failure),
  ]);
  return rows.concat(failedStepsText(report) ?? []);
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

function levelRows({ levels, apart = {}, quick, stoppedAt }: Report): string[] {
  const stopped = stoppedAt === undefined ? "" : `; nothing from step ${stoppedAt} on is verified`;
  const scope = quick ? " (hashes, links and the newest signature only)" : "";
  return [
    row(LEVEL_NAMES.integrity, `${tally(levels.integrity, "step")}${scope}${stopped}`),
    row(LEVEL_NAMES.replay, quick ? "skipped" : tally(levels.replay, "step")),
    row(LEVEL_NAMES.rederivation, quick ? "skipped" : tally(levels.rederivation, "web observation")),
    ...Object.entries(apart).map(([noun, counts]) => row("", tally(counts, noun))),
  ];
}

function tally({ passed, failed, unchecked }: Counts, noun: string): string {
  const parts = Object.entries(unchecked).map(([why, count]) => `${number(count)} unchecked (${REASONS[why] ?? why})`);
  if (failed > 0) parts.push(`${number(failed)} failed`);
  return passed === 0 && parts.length === 0 ? `no ${noun}s` : [`${count(passed, noun)} passed`, ...parts].join(", ");
}

function pinRows(report: Report): string[] {
  const { publicKey, pinned, checkpoints, ok } = report;
  if (publicKey === undefined) return [];
  const rows = [row("Key", `${publicKey} (${keyText(report)})`)];
  // One checkpoint that holds for a whole history needs no more than the row of its length.
  if (!ok || checkpoints.length > 1 || isExcerpt(report)) {
    rows.push(...checkpoints.map((checkpoint) => row("Checkpoint", checkpointText(checkpoint))));
  }
  if (isExcerpt(report)) return [...rows, row("Excerpt", excerptText(report))];
  if (!ok) return rows;
  const length = pinned.length
    ? "pinned by the checkpoint"
    : pinned.through !== undefined
      ? `pinned through step ${pinned.through}, and not after it`
      : "not pinned: only a checkpoint that you hold shows that no steps were cut";
  return [...rows, row("Length", length)];
}
