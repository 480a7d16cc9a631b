// A report, as the top of the page.

import type { Json } from "../../../host-shared/base/values/json.ts";
import { printable } from "../../../host-shared/base/values/printable.ts";
import {
  failedStepsText,
  formatReport,
  LEVEL_NAMES,
  otherFailures,
  REASONS,
  uncheckedParts,
} from "../../../host-shared/proof/verify/format-report.ts";
import { checkpointText, excerptText, keyText } from "../../../host-shared/proof/verify/pin-wording.ts";
import {
  type Counts,
  type Failure,
  isExcerpt,
  type Level,
  type Report,
} from "../../../host-shared/proof/verify/report.ts";
import { type DomChild, facts, h } from "../../ui/dom.ts";
import type { Findings } from "./inspector.ts";

export const LEVELS: Record<Level, { name: string; counts: string; claim: string }> = {
  integrity: { name: LEVEL_NAMES.integrity, counts: "steps", claim: "Do hashes, links and signatures hold?" },
  replay: { name: LEVEL_NAMES.replay, counts: "steps", claim: "Does each step, run again, end the same?" },
  rederivation: {
    name: LEVEL_NAMES.rederivation,
    counts: "web observations",
    claim: "Did the agent see what the pages held?",
  },
};

const PIN_TONES: Record<string, string> = { pinned: "good", "not pinned": "warn" };
const MARKS = { good: "✓", warn: "!", bad: "✕" };

const number = (value: number): string => value.toLocaleString("en");
const uncheckedIn = ({ unchecked }: Counts): number => Object.values(unchecked).reduce((sum, each) => sum + each, 0);

export function verdictView(
  { report }: Findings,
  fileName: string,
  pinForm: DomChild,
  showStep: (step?: number) => DomChild,
): HTMLElement {
  const { failure, levels, notices, stoppedAt } = report;
  const tone = failure ? "bad" : uncheckedParts(report).length > 0 ? "warn" : "good";
  const remarks = [
    failedStepsText(report),
    stoppedAt !== undefined && `Nothing from step ${stoppedAt} on is verified.`,
  ];
  const [headline] = formatReport(report).split("\n", 1);
  return h(
    "section",
    { class: "card verdict", "aria-labelledby": "outcome" },
    h(
      "header",
      { class: tone },
      h("span", { class: "mark", "aria-hidden": "true" }, MARKS[tone]),
      h("div", {}, h("h2", { id: "outcome", tabindex: -1 }, headline), h("p", {}, fileName)),
    ),
    failure &&
      h(
        "div",
        { class: "fault" },
        [failure, ...otherFailures(report)].map((each) => [failureView(each), showStep(each.step)]),
        remarks.map((remark) => remark && h("p", {}, remark)),
      ),
    notices.map((notice) => h("p", { class: "callout warn" }, printable(notice))),
    h(
      "div",
      { class: "levels" },
      (Object.keys(LEVELS) as Level[]).map((level) => levelView(level, levels[level])),
    ),
    h(
      "div",
      { class: "trust" },
      h("div", {}, h("h3", { class: "label" }, "Signer"), signerView(report), pinForm),
      h(
        "div",
        {},
        h("h3", { class: "label" }, "Not proven"),
        h(
          "ul",
          {},
          notProven(report).map((line) => h("li", {}, line)),
        ),
      ),
    ),
  );
}

export function failureView({ level, step, message, difference }: Failure): DomChild {
  const shown = (value?: Json): DomChild => h("code", {}, printable(JSON.stringify(value) ?? "nothing"));
  const name = level === "pins" || level === "strict" ? "Pins" : LEVELS[level].name;
  return [
    h("p", {}, h("b", {}, name, step === undefined ? ": " : `, step ${step}: `), printable(message)),
    difference &&
      facts([
        ["Where", h("code", {}, printable(difference.path))],
        ["Recorded", shown(difference.recorded)],
        [level === "integrity" ? "Expected" : "Replayed", shown(difference.replayed)],
      ]),
  ];
}

function levelView(level: Level, counts: Counts): HTMLElement {
  const { name, claim, counts: things } = LEVELS[level];
  const figure = (value: number, word: string, tone: string): DomChild =>
    h("li", { class: value > 0 && tone }, h("b", {}, number(value)), " ", word);
  return h(
    "div",
    { role: "group", "aria-label": name },
    h("h3", {}, name, " ", h("span", { class: "muted" }, `of ${things}`)),
    h(
      "ul",
      { class: "figures" },
      figure(counts.passed, "passed", "good"),
      figure(counts.failed, "failed", "bad"),
      figure(uncheckedIn(counts), "unchecked", "warn"),
    ),
    Object.entries(counts.unchecked).map(([why, count]) =>
      h("p", { class: "flag warn" }, `${number(count)} unchecked: ${REASONS[why] ?? why}`),
    ),
    h("p", { class: "muted" }, claim),
  );
}

function signerView(report: Report): DomChild {
  const { publicKey, pinned, checkpoints } = report;
  if (publicKey === undefined) return h("p", {}, "No step has a good signature.");
  const tag = (text: string): DomChild => h("span", { class: `tag ${PIN_TONES[text] ?? "bad"}` }, text);
  const after = !pinned.length && pinned.through !== undefined && ` after step ${pinned.through}`;
  return facts([
    ["Key", [tag(keyText(report)), " ", h("code", {}, printable(publicKey))]],
    isExcerpt(report)
      ? ["Excerpt", excerptText(report)]
      : ["Length", [tag(pinned.length ? "pinned" : "not pinned"), after]],
    ...checkpoints.map((checkpoint): [string, DomChild] => ["Checkpoint", checkpointText(checkpoint)]),
  ]);
}

function notProven(report: Report): string[] {
  const { pinned, stoppedAt, from, steps } = report;
  return [
    stoppedAt !== undefined && "Anything from the break in the chain on.",
    !pinned.key && "Who holds the key.",
    isExcerpt(report)
      ? "Anything about the steps outside this excerpt."
      : !pinned.length && "That no steps were cut from the end, or written again.",
    isExcerpt(report) && pinned.through !== from + steps - 1 && "That these steps were not written again.",
    "The times and agents’ names, which are only asserted.",
    "That a server really sent the recorded bytes.",
  ].filter((line) => line !== false);
}
