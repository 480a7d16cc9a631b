// What a call to a service says: what was done on a page, what came back, and what the caller was shown.

import { errorOf } from "../errors/failure.ts";
import { isObject } from "../history/entries.ts";
import type { History } from "../ports.ts";
import type { Effect } from "../protocol/entry.ts";
import type { Json, JsonObject } from "../protocol/json.ts";
import type { Happening } from "./event.ts";
import { at, itemsOf, type Loose, quote, readJson, some, word } from "./loose-json.ts";

/** Errors that mean "you may not", as opposed to "it went wrong". */
const REFUSAL = /^(permission_required|approval_required|capability_undeclared|\w+_denied)$/;
/** Any other call to a service counts as a change, so that the filter errs towards showing it. */
const READING = /^web\.|^network\.request$|\.(get|list|read|search|status)$/;

export function messageOf(fault: Loose): string {
  const [code, data] = [at(fault, "code"), at(fault, "data")];
  return errorOf({ code: word(code), data: isObject(data) ? (data as JsonObject) : {} }).message;
}

export function faultEvent(subject: string, code: string, why: string, change: boolean): Happening {
  return { kind: REFUSAL.test(code) ? "refused" : "failed", text: `${subject}: ${word(code)} ${why}`, change };
}

/** The first line of a fault's words. They may come from a dApp or a page, so they are quoted. */
export const reasonOf = (fault: Loose): string => quote(messageOf(fault).split("\n", 1)[0], 240);

export const changesAnything = ({ action, request, operations }: Effect): boolean =>
  operations.length > 0 ||
  !READING.test(action) ||
  itemsOf(at(request, "actions")).some((each) => at(each, "do") === "download");

export function sayAction(action: Json, limit = 80): string {
  const part = (field: string, words: string, say = quote): string =>
    at(action, field) === undefined ? "" : ` ${words}${say(at(action, field), limit)}`;
  const target = `${part("ref", "", word)}${part("name", "")}${part("in", "in ")}${part("url", "", word)}`;
  const text = `${part("value", "with ")}${part("secret", "with the secret ")}${part("old", "")}${part("new", "by ")}`;
  return `${word(at(action, "do"))}${target}${text}${part("options", "")}${part("key", "", word)}${part("file", "file ")}`;
}

/** The HTTP exchanges behind an answer, each as a line such as `200 from POST https://example.org/save`. */
export function exchangesOf(answer: Loose): { text: string; method: Loose }[] {
  return itemsOf(at(answer, "trace", "wire")).flatMap((call) => {
    const { method, url } = { method: at(call, "asked", "method"), url: at(call, "asked", "url") };
    // A request that was refused, or that never connected, is in the answer's error.
    if (url === undefined || at(call, "answer") === undefined) return [];
    const [landing, saved] = [at(call, "answer", "url") ?? url, at(call, "answer", "path")];
    const ending =
      saved !== undefined ? `, saved as ${quote(saved, 200)}` : landing === url ? "" : `, at ${word(landing)}`;
    return { text: `${word(at(call, "answer", "status"))} from ${word(method)} ${word(url)}${ending}`, method };
  });
}

/** An observation's first line names its page. */
function sayObservation(result: Loose): string {
  const text = at(result, "text");
  if (typeof text !== "string") return `${quote(at(result, "title"))} ${word(at(result, "url"))}`;
  return quote(text.split("\n", 1)[0], 200);
}

export async function effectEvents(effect: Effect, history: History): Promise<Happening[]> {
  const { action, request, error, reused } = effect;
  if (reused) return [];
  const change = changesAnything(effect);
  const blob = await readJson(history, effect.answer);
  const answer = at(blob, "json");
  const lost = "unreadable" in blob ? `(the answer is ${blob.unreadable})` : undefined;
  const isWeb = action.startsWith("web.");
  const subject = `${word(action)}${at(request, "url") === undefined ? "" : ` ${word(at(request, "url"))}`}`;
  const events: Happening[] = [];

  if (isWeb && at(request, "actions"))
    events.push({ kind: "did", text: some(at(request, "actions"), sayAction, 12), change });
  if (!isWeb) events.push({ kind: "called", text: `${word(action)} ${quote(request, 200)}`, change });
  for (const { text } of exchangesOf(answer)) events.push({ kind: "got back", text, change });

  if (error !== undefined) events.push(faultEvent(subject, word(error), lost ?? reasonOf(at(answer, "error")), change));
  else if (isWeb) {
    const goal = at(request, "goal") === undefined ? "" : `, looking for ${quote(at(request, "goal"))}`;
    events.push({
      kind: "saw",
      text: `${lost ? `${subject} ${lost}` : sayObservation(at(answer, "result"))}${goal}`,
      change: false,
    });
  } else if (exchangesOf(answer).length === 0) {
    events.push({ kind: "got back", text: lost ?? quote(at(answer, "result"), 200), change });
  }
  return events;
}
