// One step in full: what was asked, sent and seen, read from its entry and its blobs.

import { failure } from "../../base/errors/failure.ts";
import { timeOf } from "../../base/log-entries.ts";
import type { History } from "../../base/ports.ts";
import type { Effect, Entry } from "../../base/values/entry.ts";
import { printable } from "../../base/values/printable.ts";
import { serviceEffect } from "../../runtime/pipeline/step.ts";
import { exchangesOf, messageOf, sayAction } from "./effect-events.ts";
import type { AuditEvent } from "./event.ts";
import { at, itemsOf, type Loose, readJson, toJson, word } from "./loose-json.ts";
import { localOffset, localTime } from "./period.ts";
import { entryAt } from "./step-context.ts";
import { eventsOf } from "./step-events.ts";
import { changeIn, nameOfActor, summaryOf } from "./system-events.ts";
import { describeChange, type Wording } from "./wording.ts";

/** Its lines are whole, where the timeline's are shortened, and safe to print. */
export type Section = { title: string; lines: string[] };

/** The entry as it is in the log, and what it means. */
export type StepAccount = Entry & { events: AuditEvent[]; sections: Section[] };

const WHOLE = Number.POSITIVE_INFINITY;
const NARROW = 100;
const REQUEST_TITLES = new Map([
  ["system.ask", "Asked to send"],
  ["system.dispatched", "Sent"],
]);

const section = (title: string, lines: string[]): Section[] =>
  lines.length > 0 ? [{ title, lines: lines.flatMap((line) => line.split("\n")).map(printable) }] : [];

const pretty = (value: Loose): string => (toJson(value).length > NARROW ? toJson(value, 2) : toJson(value));

/** Returns all that one step asked, did and changed. */
export async function accountOf(history: History, wordings: Wording[], step: number): Promise<StepAccount> {
  const entry = await entryAt(history, step);
  if (!entry) throw failure("not_found", { what: `step ${step} in this history` });
  if (!toJson(entry).startsWith("{")) throw failure("entry_malformed", { what: "is nested too deeply" });
  const { receipt, input, outcome } = entry;
  const isDirect = serviceEffect(entry) !== undefined;

  // A refused step's payload is only what its caller said, and names no blob.
  const requestTitle = "result" in outcome ? REQUEST_TITLES.get(receipt.intent) : undefined;
  const parts: Section[][] = [];
  if (requestTitle) parts.push(section(requestTitle, await requestLines(history, wordings, entry)));
  else if (!isDirect) parts.push(section("Asked", [pretty(input.payload)]));
  for (const effect of input.effects) parts.push(await effectSections(history, wordings, effect));
  if (!isDirect) parts.push(answerSections(outcome, "Result"));

  const writes = outcome.writes.filter(({ space }) => !space.startsWith("@"));
  const sayWrite = ({ key, value }: (typeof writes)[number]): string =>
    `${toJson(key)} ${value === undefined ? "deleted" : `= ${toJson(value)}`}`;
  parts.push(section("Stored", writes.map(sayWrite)));
  return { receipt, input, outcome, events: await eventsOf(entry, history, wordings), sections: parts.flat() };
}

async function effectSections(history: History, wordings: Wording[], effect: Effect): Promise<Section[]> {
  const { action, request, operations, reused } = effect;
  const actions = itemsOf(at(request, "actions"));
  const asked = actions.length > 0 ? { ...(request as object), actions: undefined } : request;
  const sections = section("Asked", [
    `${word(action)} ${pretty(asked)}${reused ? " (answered in the earlier run, and not done again)" : ""}`,
    ...actions.map((each, index) => `${index + 1}. ${sayAction(each, WHOLE)}`),
  ]);
  for (const step of operations) {
    const dispatch = await entryAt(history, step);
    const lines = dispatch ? await requestLines(history, wordings, dispatch) : ["That step is not in this file."];
    sections.push(...section(`Sent in step ${printable(word(step))}`, lines));
  }

  const answer = await readJson(history, effect.answer);
  if ("unreadable" in answer) return [...sections, ...section("Got back", [`The answer is ${answer.unreadable}.`])];
  const exchanges = exchangesOf(answer.json).map(({ text }) => text);
  return [
    ...sections,
    ...section("Got back", exchanges),
    ...answerSections(answer.json, action.startsWith("web.") ? "Saw" : "Answer"),
  ];
}

function answerSections(answer: unknown, title: string): Section[] {
  const [error, result] = [at(answer, "error"), at(answer, "result")];
  if (error !== undefined) return section("Error", [`${word(at(error, "code"))}: ${messageOf(error)}`]);
  const text = title === "Saw" ? at(result, "text") : undefined;
  return section(title, [typeof text === "string" ? text : pretty(result)]);
}

/** The request that a `system.ask` or `system.dispatched` step sealed: changed fields first, then all of it. */
async function requestLines(history: History, wordings: Wording[], entry: Entry): Promise<string[]> {
  const summary = summaryOf(entry.input.payload);
  const detail = await changeIn(entry, history);
  if ("unreadable" in detail) return [summary, `The request is ${detail.unreadable}.`];
  const { change } = detail;
  try {
    const described = describeChange(wordings, change);
    if (described !== undefined) return [described];
  } catch {
    // An export can hold any shape, and then it is shown as it is.
  }
  return [summary, pretty(change)];
}

/**
 * What a page or a caller wrote is always indented, so it cannot pose as a heading.
 * @example console.log(formatStep(await describeStep(history, 12)));
 */
export function formatStep({ receipt, input, events, sections }: StepAccount): string {
  const { sequence, intent, dappId, capabilitiesUsed, receiptHash } = receipt;
  const timestamp = timeOf({ input, receipt });
  const title = `Step ${sequence}: ${word(intent)} by ${nameOfActor(input.actor)}, ${localTime(timestamp)} (${localOffset(timestamp)})`;
  const used = itemsOf(capabilitiesUsed).map((name) => word(name));
  const facts = [
    `hash  ${word(receiptHash)}`,
    ...(dappId === null ? [] : [`dApp  ${word(dappId)}, code ${word(receipt.codeHash)}`]),
    ...(used.length > 0 ? [`used  ${used.join(", ")}`] : []),
  ];
  const heading = { title: printable(title), lines: events.map(({ kind, text }) => `${kind} ${text}`) };
  return [heading, ...sections, ...section("Receipt", facts)]
    .map(({ title, lines }) => [title, ...lines].join("\n  "))
    .join("\n\n");
}
