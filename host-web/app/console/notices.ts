import { printable, printableLines } from "../../../host-shared/base/values/printable.ts";
import { type DomChild, h } from "../../ui/dom.ts";
import type { Refusal } from "./session.ts";

/** A dApp chooses its own words for an error, so they are escaped. */
export function failureNotice(error: unknown): HTMLElement {
  const { code = "internal_error", message, step } = error as Refusal;
  const tone = code === "approval_required" || code === "connection_lost" ? "warn" : "bad";
  const about = h("p", {}, h("code", {}, printable(code)), step !== undefined && ` in step ${step}`);
  return h(
    "div",
    { class: `callout ${tone}`, role: "alert" },
    h("p", { class: "lines" }, printableLines(message)),
    about,
  );
}

export const emptyNotice = (title: string, ...words: DomChild[]): HTMLElement =>
  h("div", { class: "empty" }, h("strong", {}, title), h("p", { class: "muted" }, words));

const calendar = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
export const until = (time: number): string => `until ${calendar.format(time)}`;
