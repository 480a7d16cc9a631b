// What a call to a service says: what was done on a page, what came back, and what the caller was shown.

import { errorOf } from "../../base/errors/failure.ts";
import type { History } from "../../base/ports.ts";
import type { Effect } from "../../base/values/entry.ts";
import { isObject, type Json } from "../../base/values/json.ts";
import type { EventKind, Happening } from "./event.ts";
import { at, itemsOf, type Loose, phrase, quoteValue, readJson, some, word } from "./loose-json.ts";
import { type ObservationSummary, summariseObservation } from "./observation-summary.ts";
import { approvalIdOf, toolIn } from "./step-context.ts";
import type { Wording } from "./wording.ts";

/** Errors that mean "you may not", as opposed to "it went wrong". */
const REFUSAL = /^(permission_required|approval_required|capability_undeclared|\w+_denied)$/;
/** Any other call to a service counts as a change, so that the filter errs towards showing it. */
const READING = /^web\.|^network\.request$|\.(get|list|read|search|status)$/;

export const LONGEST_TARGET = 2000;

export function messageOf(fault: Loose): string {
  const [code, data] = [at(fault, "code"), at(fault, "data")];
  return errorOf({ code: word(code), data: isObject(data) ? data : {} }).message;
}

/** A step that ends by asking for an approval waits, and has not failed. */
export function faultEvent(subject: string, code: string, fault: Loose, change: boolean, lost?: string): Happening {
  const approval = approvalIdOf(at(fault, "data", "id"));
  if (code === "approval_required" && (approval || lost)) {
    return { kind: "waited", text: `for approval${phrase(" ", approval)}: ${subject}`, change, approval };
  }
  const text = `${subject}: ${word(code)} ${lost ?? reasonOf(fault)}`;
  return { kind: REFUSAL.test(code) ? "refused" : "failed", text, change, failed: true };
}

/** The first line of a fault's words. They may come from a dApp or a page, so they are quoted. */
const reasonOf = (fault: Loose): string => quoteValue(messageOf(fault).split("\n", 1)[0], 240);

export const changesAnything = ({ action, request, operations }: Effect, wordings: Wording[]): boolean =>
  operations.length > 0 ||
  !(READING.test(action) || wordings.some((wording) => wording.onlyReads?.(action))) ||
  itemsOf(at(request, "actions")).some((each) => at(each, "do") === "download");

export function sayAction(action: Json, limit = 80): string {
  const part = (field: string, words = "", say = quoteValue): string =>
    phrase(` ${words}`, at(action, field), (value) => say(value, limit));
  const target = [part("ref", "", word), part("name"), part("in", "in "), part("url", "", word)];
  const text = [part("value", "with "), part("secret", "with the secret "), part("old"), part("new", "by ")];
  return [
    word(at(action, "do")),
    ...target,
    ...text,
    part("options"),
    part("key", "", word),
    part("file", "file "),
  ].join("");
}

/** A batch's actions, with each ref replaced by its target's label where the step sealed one. */
export function labelled(actions: Loose, answer: Loose): Json[] {
  const done = itemsOf(at(answer, "trace", "actions"));
  return itemsOf(actions).map((action, index) => {
    const name = at(
      done.find((each) => at(each, "at") === index),
      "target",
      "name",
    );
    if (!name || !isObject(action) || action.ref === undefined) return action;
    const { ref: _, ...rest } = action;
    return { ...rest, name };
  });
}

/** The HTTP exchanges behind an answer, each with a line such as `200 from POST https://example.org/save`. */
export function exchangesOf(answer: Loose): Pick<Happening, "text" | "target" | "status" | "failed">[] {
  return itemsOf(at(answer, "trace", "wire")).flatMap((call) => {
    const [method, url] = [at(call, "asked", "method"), at(call, "asked", "url")];
    // A request that was refused, or that never connected, is in the answer's error.
    if (url === undefined || at(call, "answer") === undefined) return [];
    const [landing, saved] = [at(call, "answer", "url") ?? url, at(call, "answer", "path")];
    const ending =
      saved !== undefined ? `, saved as ${quoteValue(saved, 200)}` : landing === url ? "" : `, at ${word(landing)}`;
    const status = at(call, "answer", "status");
    const text = `${word(status)} from ${word(method)} ${word(url)}${ending}`;
    if (typeof status !== "number") return { text, target: word(url, LONGEST_TARGET) };
    return { text, target: word(url, LONGEST_TARGET), status, failed: status >= 400 || undefined };
  });
}

export async function effectEvents(effect: Effect, history: History, wordings: Wording[]): Promise<Happening[]> {
  const { action, request, error, reused } = effect;
  if (reused) return [];
  const blob = await readJson(history, effect.answer);
  const answer = at(blob, "json");
  const lost = "unreadable" in blob ? `(the answer is ${blob.unreadable})` : undefined;
  for (const wording of wordings) {
    const own = wording.events?.(effect, answer, lost);
    if (own) return own.map((event) => ({ target: word(toolIn(request) ?? action), ...event }));
  }

  const change = changesAnything(effect, wordings);
  const seen = action.startsWith("web.") ? summariseObservation(at(answer, "result")) : undefined;
  const exchanges = exchangesOf(answer);
  const events: Happening[] = [];
  const place = at(request, "url") ?? seen?.url ?? at(answer, "error", "data", "url") ?? toolIn(request) ?? action;
  const { target = word(place, LONGEST_TARGET), status } = exchanges[0] ?? {};
  const add = (kind: EventKind, text: string, more: Partial<Happening> = {}): unknown =>
    events.push({ kind, text, change: change && kind !== "saw", target, status, ...more });

  const actions = at(request, "actions");
  if (!seen) add("called", `${word(action)} ${quoteValue(request, 200)}`);
  else if (actions)
    add(error !== undefined || seen.hasFailure ? "tried" : "did", some(labelled(actions, answer), sayAction, 12), {
      failed: (error === undefined && seen.hasFailure) || undefined,
    });
  for (const exchange of exchanges) add("got back", exchange.text, exchange);

  const subject = `${word(action)}${phrase(" ", at(request, "url"))}`;
  if (error !== undefined)
    events.push({ target, ...faultEvent(subject, word(error), at(answer, "error"), change, lost) });
  else if (seen) {
    const sight = lost ? `${subject} ${lost}` : sayObservation(seen, exchanges.length === 0);
    add("saw", `${sight}${phrase(", looking for ", at(request, "goal"), quoteValue)}`, {
      said: sayAlerts(seen) || undefined,
    });
  } else if (exchanges.length === 0) add("got back", lost ?? quoteValue(at(answer, "result"), 200));
  return events;
}

const sayAlerts = ({ alerts }: ObservationSummary): string => some(alerts, (alert) => quoteValue(alert, 120), 3);

function sayObservation(seen: ObservationSummary, withAddress: boolean): string {
  const { title, url, isDiff, alerts } = seen;
  const part = isDiff ? "what changed on the page" : "more of the page";
  const name = title ? quoteValue(title) : "a page with no title";
  const page = url === undefined ? part : `${name}${withAddress ? ` at ${word(url)}` : ""}`;
  return alerts.length > 0 ? `${page}, which said ${sayAlerts(seen)}` : page;
}
