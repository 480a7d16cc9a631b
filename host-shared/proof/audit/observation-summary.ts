// The gist of a sealed observation, in either of its formats.

import type { Json } from "../../base/values/json.ts";
import { at, itemsOf, type Loose } from "./loose-json.ts";

/** A diff, and a further part of a reading, name no page. */
export type ObservationSummary = { title: Loose; url: Loose; isDiff: boolean; alerts: Json[]; hasFailure: boolean };

export function summariseObservation(observation: Loose): ObservationSummary {
  const text = at(observation, "text");
  return typeof text === "string" ? ofText(text.split("\n")) : ofJson(observation);
}

/** A page's own words are escaped at the start of a line, so they cannot pass for these. */
function ofText(lines: string[]): ObservationSummary {
  const page = lines.find((line) => line.startsWith("page: "))?.split(" ");
  return {
    title: page?.slice(1, -1).join(" "),
    url: page?.at(-1),
    isDiff: (lines[0] as string).includes(" since="),
    alerts: lines.flatMap((line) => /^(?:[+~] )?!!? (.*)/.exec(line)?.[1] ?? []),
    hasFailure: lines.some((line) => line.startsWith("failed: ")),
  };
}

function ofJson(observation: Loose): ObservationSummary {
  const units = itemsOf(at(observation, "units"));
  const namesOf = (role: string): Json[] =>
    units.filter((unit) => at(unit, "role") === role).map((unit) => at(unit, "name") ?? "");
  return {
    title: namesOf("page")[0],
    url: at(observation, "url"),
    isDiff: at(observation, "since") !== undefined,
    alerts: namesOf("alert"),
    hasFailure: itemsOf(at(observation, "actions")).some((report) => at(report, "outcome") === "failed"),
  };
}
