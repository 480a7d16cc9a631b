// A report, as the top of the page.

import type { Json } from "../../host-shared/protocol/json.ts";
import { printable } from "../../host-shared/protocol/printable.ts";
import { formatReport, LEVEL_NAMES, REASONS } from "../../host-shared/verify/format-report.ts";
import type { Counts, Failure, Level, Report } from "../../host-shared/verify/report.ts";
import { type Child, facts, h } from "../ui/dom.ts";
import type { Findings } from "./examiner.ts";

export const LEVELS: Record<Level, { name: string; counts: string; claim: string }> = {
  integrity: { name: LEVEL_NAMES.integrity, counts: "steps", claim: "Do hashes, links and signatures hold?" },
  replay: { name: LEVEL_NAMES.replay, counts: "steps", claim: "Does each step, run again, end the same?" },
  rederivation: {
    name: LEVEL_NAMES.rederivation,
    counts: "web observations",
    claim: "Did the agent see what the pages held?",
  },
};

const MARKS = { good: "✓", warn: "!", bad: "✕" };

const number = (value: number): string => value.toLocaleString("en");
const uncheckedIn = ({ unchecked }: Counts): number => Object.values(unchecked).reduce((sum, each) => sum + each, 0);

export function verdictView(
  { report, held }: Findings,
  fileName: string,
  pinForm: Child,
  showStep: Child,
): HTMLElement {
  const { failure, levels, notices } = report;
  const tone = failure ? "bad" : Object.values(levels).some(uncheckedIn) ? "warn" : "good";
  const unreached = held - report.steps - 1;
  const stopped = levels.integrity.failed > 0 && unreached > 0;
  const [headline] = formatReport(report).split("\n", 1);
  return h(
    "section",
    { class: "sheet verdict", "aria-labelledby": "outcome" },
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
        failureView(failure),
        stopped && h("p", {}, `The check stopped there. Later steps, which are in no count: ${number(unreached)}.`),
        showStep,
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

export function failureView({ level, message, difference }: Failure): Child {
  const shown = (value?: Json): Child => h("code", {}, printable(JSON.stringify(value) ?? "nothing"));
  return [
    h("p", {}, h("b", {}, level === "pins" ? "Pins" : LEVELS[level].name, ": "), printable(message)),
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
  const figure = (value: number, word: string, tone: string): Child =>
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

function signerView({ publicKey, pinned, exportedAt, source }: Report): Child {
  if (publicKey === undefined) return h("p", {}, "No step has a good signature.");
  const tag = (isPinned: boolean): Child =>
    h("span", { class: `tag ${isPinned ? "good" : "warn"}` }, isPinned ? "pinned" : "not pinned");
  const excerpt = source !== "export" && exportedAt !== undefined;
  return facts([
    ["Key", [tag(pinned.key), " ", h("code", {}, printable(publicKey))]],
    [
      "Length",
      [
        tag(pinned.length),
        !pinned.length && pinned.through !== undefined && ` after step ${pinned.through}`,
        excerpt && ` An excerpt from a vault of ${number(exportedAt + 1)} steps.`,
      ],
    ],
  ]);
}

function notProven({ pinned, levels }: Report): string[] {
  return [
    levels.integrity.failed > 0 && "Anything from the failure on.",
    !pinned.key && "Who holds the key.",
    !pinned.length && "That no steps were cut from the end, or written again.",
    "The times and agents’ names, which are only asserted.",
    "That a server really sent the recorded bytes.",
  ].filter((line) => line !== false);
}
