// A history as plain events. It reads what the entries say; whether they are true is the verifier's question.

import { failure } from "../../base/errors/failure.ts";
import { readLog, type StepRange, timeOf } from "../../base/log-entries.ts";
import type { Awaitable, History } from "../../base/ports.ts";
import type { Entry } from "../../base/values/entry.ts";
import { isCount } from "../../base/values/json.ts";
import { maskPlaceholders } from "../../base/values/placeholder.ts";
import { printable } from "../../base/values/printable.ts";
import { isSystemWrite } from "../../runtime/kernel/state.ts";
import { serviceEffect } from "../../runtime/pipeline/step.ts";
import { changesAnything, effectEvents, faultEvent, reasonOf } from "./effect-events.ts";
import type { AuditEvent, Happening } from "./event.ts";
import { at, quoteValue, word } from "./loose-json.ts";
import { dayOf, type Period, parsePeriod } from "./period.ts";
import { type Approvers, askerOf, nameOfActor, noteApprover, systemEvent } from "./system-events.ts";
import type { Wording } from "./wording.ts";

export type TimelineFilter = StepRange & {
  /** Times as typed: `2027-01-05`, `2027-01-05T14:30Z`, `yesterday`, `last tuesday`, `2h`. Both ends are included. */
  since?: string;
  until?: string;
  /** One whole day, or month. */
  on?: string;
  /** A name, or `operator`. Decisions on that actor's requests are included. */
  actor?: string;
  changesOnly?: boolean;
};

/** Steps that fail `only` are left out. */
export type Selection = TimelineFilter & { only?: (entry: Entry) => boolean };

/** Streams the events that pass a filter, oldest first. A bad filter throws at once. */
export function timelineOf(
  history: History,
  wordings: Awaitable<Wording[]>,
  filter: Selection,
  now: number,
): AsyncGenerator<AuditEvent> {
  for (const path of ["from", "to"] as const) {
    if (!isCount(filter[path] ?? 0)) throw failure("invalid_input", { path, problem: "must be a step's number" });
  }
  if ((filter.from ?? 0) > (filter.to ?? Number.POSITIVE_INFINITY)) {
    throw failure("invalid_input", { path: "to", problem: "must not be before from" });
  }
  return eventsWithin(history, wordings, filter, periodOf(filter, now));
}

export function periodOf({ since, until, on }: TimelineFilter, now: number): Period {
  let start = since === undefined ? 0 : parsePeriod(since, "since", now).start;
  let end = until === undefined ? Number.POSITIVE_INFINITY : parsePeriod(until, "until", now).end;
  if (start > end) throw failure("invalid_input", { path: "until", problem: "must not be before since" });
  if (on !== undefined) {
    const named = parsePeriod(on, "on", now);
    const day = named.start === named.end ? dayOf(named.start) : named;
    [start, end] = [Math.max(start, day.start), Math.min(end, day.end)];
  }
  return { start, end };
}

async function* eventsWithin(
  history: History,
  loading: Awaitable<Wording[]>,
  filter: Selection,
  period: Period,
): AsyncGenerator<AuditEvent> {
  const wordings = await loading;
  const approvers: Approvers = new Map();
  const wanted = filter.actor?.trim().toLowerCase();
  // An agent may have called itself `operator`. The timeline shows it, and finds it, as `agent operator`.
  const isWanted = (actor: unknown): boolean =>
    [at(actor, "role"), nameOfActor(actor), wanted !== "operator" && at(actor, "name")].some(
      (name) => typeof name === "string" && name.toLowerCase() === wanted,
    );

  for await (const entry of readLog(history, filter)) {
    noteApprover(entry, approvers);
    // The clock can have been set back, so a step past the period does not end it.
    const time = timeOf(entry);
    if (time < period.start || time >= period.end || filter.only?.(entry) === false) continue;
    if (wanted !== undefined && !isWanted(entry.input.actor) && !isWanted(askerOf(entry))) continue;
    if (filter.changesOnly && !mayChange(entry, wordings)) continue;
    for (const event of await eventsOf(entry, history, wordings, approvers))
      if (event.change || !filter.changesOnly) yield event;
  }
}

/** Judged from the entry alone, so that no blob is read for a step that is left out. */
const mayChange = ({ receipt, input, outcome }: Entry, wordings: Wording[]): boolean =>
  receipt.intent.startsWith("system.") ||
  !outcome.writes.every(isSystemWrite) ||
  input.effects.some((effect) => changesAnything(effect, wordings));

export async function eventsOf(
  entry: Entry,
  history: History,
  wordings: Wording[],
  approvers: Approvers = new Map(),
): Promise<AuditEvent[]> {
  const { receipt, input } = entry;
  const origin = {
    step: receipt.sequence,
    time: new Date(timeOf(entry)).toISOString(),
    role: printable(word(input.actor.role)),
    actor: printable(nameOfActor(input.actor)),
    action: printable(word(receipt.intent)),
  };
  const happenings = await happeningsOf(entry, history, wordings, approvers);
  return happenings.map(({ kind, text, change }) => ({
    ...origin,
    kind,
    text: printable(maskPlaceholders(text)),
    change,
  }));
}

async function happeningsOf(
  entry: Entry,
  history: History,
  wordings: Wording[],
  approvers: Approvers,
): Promise<Happening[]> {
  const { receipt, input, outcome } = entry;
  const ofEffects: Happening[] = [];
  for (const effect of input.effects)
    for (const event of await effectEvents(effect, history, wordings)) ofEffects.push(event);
  if (serviceEffect(entry) && ofEffects.length > 0) return ofEffects;

  const call = `${word(receipt.intent)} ${quoteValue(input.payload, 160)}`;
  if ("error" in outcome) {
    const change = input.effects.some((effect) => changesAnything(effect, wordings));
    return [...ofEffects, faultEvent(call, outcome.error.code, reasonOf(outcome.error), change)];
  }
  const system = receipt.intent.startsWith("system.")
    ? await systemEvent(entry, history, wordings, approvers)
    : undefined;
  if (system) return [system];
  return [
    ...ofEffects,
    { kind: "ran", text: `${call} -> ${quoteValue(outcome.result, 160)}`, change: mayChange(entry, wordings) },
  ];
}
