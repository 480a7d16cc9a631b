// What a result holds beyond its widgets: members that none points to, and a next page.

import type { Entry } from "../../../host-shared/base/values/entry.ts";
import { isObject } from "../../../host-shared/base/values/json.ts";
import { isSystemWrite } from "../../../host-shared/runtime/kernel/state.ts";
import { type DomChild, h } from "../dom.ts";
import { someLabels } from "./fields.ts";
import { type Issue, intentForm } from "./form.ts";
import { member, pointerTo } from "./values.ts";
import { panel } from "./views.ts";

/** A list that goes on has a `cursor` beside it. */
export const hasNextPage = (result: unknown): boolean =>
  isObject(result) && typeof result.cursor === "string" && Object.values(result).some(Array.isArray);

/** Only a step that changed nothing is offered again. */
export function nextPage(result: unknown, entry: Entry | undefined, issue: Issue): DomChild {
  if (!hasNextPage(result)) return undefined;
  const note = h("p", { class: "cf-note" }, "This is not the whole list. More follow.");
  if (!entry || entry.input.effects.length > 0 || !entry.outcome.writes.every(isSystemWrite)) return note;
  const payload = { ...Object(entry.input.payload), cursor: member(result, "cursor") };
  const button = h("button", { type: "submit" }, "Next page");
  return intentForm("next page", () => ({ action: entry.receipt.intent, payload }), issue, note, button);
}

/** Returns true if all of the value at `pointer` lies within some source. */
export function isShown(value: unknown, pointer: string, sources: string[]): boolean {
  if (sources.includes(pointer)) return true;
  const leadsIn = sources.some((source) => source.startsWith(`${pointer}/`));
  return (
    leadsIn && Object.keys(Object(value)).every((key) => isShown(member(value, key), pointerTo(pointer, key), sources))
  );
}

export function unshown(result: unknown, sources: string[]): DomChild {
  if (result === undefined || result === null || sources.includes("")) return undefined;
  const isLeft = (key: string): boolean => !isShown(member(result, key), pointerTo("", key), sources);
  const left = isObject(result) ? Object.keys(result).sort().filter(isLeft) : undefined;
  if (left?.length === 0) return undefined;
  const value = left ? Object.fromEntries(left.map((key) => [key, member(result, key)])) : result;
  return h(
    "details",
    {},
    h("summary", {}, left ? `Also in the result: ${someLabels(left)}` : "The result"),
    panel({ value }),
  );
}
