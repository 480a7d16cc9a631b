import { printable, printableLines } from "../../../host-shared/base/values/printable.ts";
import { type DomChild, facts, h } from "../../ui/dom.ts";
import { fieldLabelOf, textOf } from "../../ui/widgets/values.ts";
import type { Refusal } from "./session.ts";

/** A dApp chooses its own words for an error, so they are escaped. */
export function failureNotice(error: unknown): HTMLElement {
  const { code = "internal_error", message, step } = error as Refusal;
  const tone = code === "approval_required" || code === "connection_lost" ? "warn" : "bad";
  const about = h("p", {}, h("code", {}, printable(code)), step !== undefined && ` in step ${step}`);
  return h("div", { class: `callout ${tone}`, role: "alert" }, messageView(message), about);
}

/** An error that has no words of its own has its data as its message, and a page's JSON may end one that has. */
function messageView(message: string): DomChild {
  const start = message.lastIndexOf("\n") + 1;
  const words = (text: string): DomChild => text !== "" && h("p", { class: "lines" }, printableLines(text));
  try {
    const members = message[start] === "{" ? Object.entries(JSON.parse(message.slice(start))) : undefined;
    if (!members) return words(message);
    const details = facts(members.map(([name, value]) => [fieldLabelOf(name), textOf(value, 400, name)]));
    return [words(message.slice(0, start).trim() || "It was refused, with no explanation."), details];
  } catch {
    return words(message);
  }
}

export const emptyNotice = (title: string, ...words: DomChild[]): HTMLElement =>
  h("div", { class: "empty" }, h("strong", {}, title), h("p", { class: "muted" }, words));

const calendar = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
export const until = (time: number): string => `until ${calendar.format(time)}`;
