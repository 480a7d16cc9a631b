import type { AuditEvent } from "../../../host-shared/proof/audit/event.ts";
import { endsStory } from "../../../host-shared/proof/audit/story.ts";
import { type DomChild, h } from "../dom.ts";
import { eventTag, rankOf, tag } from "./event-tag.ts";

export type Flag = { text: string; tone: "bad" | "warn" };

const calendar = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const numberCell = (step: number): HTMLElement => h("span", { class: "row-number" }, step);

/** A step's row: who, where and when, and below that what came of it. */
export function rowCells(step: number, events: AuditEvent[], flag?: Flag): DomChild {
  const [first] = events;
  const host = /^https?:\/\/([^/?#]+)/.exec(events.findLast(({ target }) => target)?.target ?? "")?.[1];
  return [
    numberCell(step),
    h(
      "span",
      { class: "row-who" },
      first ? [h("b", {}, first.actor), " ", first.action, host && ` · ${host}`] : "Unreadable",
    ),
    h("span", { class: "row-note" }, first && calendar.format(new Date(first.time))),
    h(
      "span",
      { class: "row-what" },
      flag && [h("span", { class: `flag ${flag.tone}` }, flag.text), " "],
      first ? gist(events) : "This step cannot be read.",
    ),
  ];
}

/** The end of an approved change stands for all its steps, so it gives the approver and the site's answer. */
function gist(events: AuditEvent[]): DomChild {
  const chief = events.reduce((best, event) => (rankOf(event) > rankOf(best) ? event : best));
  const last = events.at(-1) ?? chief;
  if (!last.approver || !endsStory(last)) return [eventTag(chief), " ", chief.text];
  const ending = chief.failed && chief.status === undefined ? chief : last;
  const outcome = tag(ending.status ?? ending.kind, chief.failed ? "bad" : "accent");
  return [tag(`approved by ${last.approver}`, "good"), " ", outcome, " ", ending.said ?? ending.text];
}
