// A history as plain events. It reads what the entries say; whether they are true is the verifier's question.

import { failure } from "../../base/errors/failure.ts";
import { parseEntry, type StepRange, timeOf } from "../../base/log-entries.ts";
import type { Awaitable, Span } from "../../base/ports.ts";
import type { Entry } from "../../base/values/entry.ts";
import { isCount } from "../../base/values/json.ts";
import type { AuditEvent } from "./event.ts";
import { at } from "./loose-json.ts";
import { dayOf, type Period, parsePeriod } from "./period.ts";
import { type Order, type Placed, type Scannable, scanLog } from "./scan.ts";
import { literal, looseText, NAMES_BLOBS, TextSearch } from "./search.ts";
import { approvalIdOf, askingStepOf, Decisions } from "./step-context.ts";
import { eventsOf, mayChange } from "./step-events.ts";
import { endsStory } from "./story.ts";
import { askerOf, nameOfActor } from "./system-events.ts";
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
  /** Text that a step saw, sent or got back, in any case. */
  search?: string;
  /** A host, or any part of an address. */
  site?: string;
  /** An action or a server's tool, or the part before a dot: `wallet.send`, `web_act`, `wallet`. */
  tool?: string;
  /** Errors, refusals and statuses of 400 or more. */
  failuresOnly?: boolean;
  /** The story of one approval, such as `a13`. */
  approval?: string;
  /** The default is oldest first, and for a search newest first. */
  order?: Order;
};

/** Steps that fail `only` are left out. If only one agent's can pass it, naming that `agent` saves reading the others. */
export type Selection = TimelineFilter & { only?: (entry: Entry) => boolean; agent?: string; signal?: AbortSignal };

/** A step that passed. One with no events only tells that the reading has come up to it. */
export type FoundStep = { step: number; events: AuditEvent[] };

/** This many steps have their blobs read at once. */
const AT_ONCE = 32;

export const orderOf = ({ order, search }: TimelineFilter): Order =>
  order ?? (search === undefined ? "oldest" : "newest");

/** Streams the events that pass a filter. A bad filter throws at once. */
export function timelineOf(
  history: Scannable,
  wordings: Awaitable<Wording[]>,
  filter: Selection,
  now: number,
): AsyncGenerator<AuditEvent> {
  const steps = stepsOf(history, wordings, filter, now);
  return (async function* () {
    for await (const { events } of steps) yield* events;
  })();
}

export function stepsOf(
  history: Scannable,
  wordings: Awaitable<Wording[]>,
  filter: Selection,
  now: number,
): AsyncGenerator<FoundStep> {
  for (const path of ["from", "to"] as const) {
    if (!isCount(filter[path] ?? 0)) throw failure("invalid_input", { path, problem: "must be a step's number" });
  }
  if ((filter.from ?? 0) > (filter.to ?? Number.POSITIVE_INFINITY)) {
    throw failure("invalid_input", { path: "to", problem: "must not be before from" });
  }
  for (const path of ["search", "site", "tool"] as const) {
    if (filter[path]?.trim() === "") throw failure("invalid_input", { path, problem: "must not be empty" });
  }
  if (filter.approval !== undefined && !approvalIdOf(filter.approval)) {
    throw failure("invalid_input", { path: "approval", problem: "must be an approval's id, such as a13" });
  }
  return stepsWithin(history, wordings, filter, periodOf(filter, now));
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

async function* stepsWithin(
  history: Scannable,
  loading: Awaitable<Wording[]>,
  filter: Selection,
  period: Period,
): AsyncGenerator<FoundStep> {
  const wordings = await loading;
  const { approval, agent, to } = filter;
  const decisions = new Decisions(history);
  const search = filter.search === undefined ? undefined : new TextSearch(history, filter.search);
  const sieves = [...sievesOf(filter), ...(search ? [search.sieve] : [])];
  const isCandidate = ({ bytes }: Placed): boolean => {
    const text = sieves.length > 0 ? looseText(bytes) : "";
    return sieves.every((sieve) => sieve.test(text));
  };
  const examine = async ({ step, bytes }: Placed): Promise<FoundStep> => {
    const entry = parseEntry(bytes);
    const passes = entryPasses(entry, filter, period, wordings) && (!search || (await search.matches(entry)));
    return { step, events: passes ? keptOf(await eventsOf(entry, history, wordings, decisions), filter) : [] };
  };
  // The clock can have been set back, so a step outside the period says nothing of its neighbours.
  const mayHold = ({ latest, agents }: Span): boolean =>
    latest >= period.start && (agent === undefined || agents?.includes(agent) !== false);
  const from = Math.max(filter.from ?? 0, approval ? askingStepOf(approval) : 0);
  const order = orderOf(filter);

  for await (const batch of scanLog(history, { from, to, order, mayHold })) {
    yield { step: (batch[0] as Placed).step, events: [] };
    const candidates = batch.filter(isCandidate);
    for (let start = 0; start < candidates.length; start += AT_ONCE) {
      filter.signal?.throwIfAborted();
      for (const settled of await Promise.allSettled(candidates.slice(start, start + AT_ONCE).map(examine))) {
        if (settled.status === "rejected") throw settled.reason;
        if (settled.value.events.length > 0) yield settled.value;
        if (approval && order === "oldest" && settled.value.events.some(endsStory)) return;
      }
      const next = candidates[start + AT_ONCE];
      if (next) yield { step: next.step, events: [] };
    }
  }
}

/** Patterns that an entry's JSON must hold to stand a chance. */
function sievesOf({ actor, site, tool, failuresOnly, approval }: Selection): RegExp[] {
  const wordOf = (text: string): string => literal(text.match(/[a-z\d]+/gi)?.at(-1) ?? "");
  const patterns = [
    actor && wordOf(actor),
    site && `https?://|${NAMES_BLOBS}`,
    tool && `${wordOf(tool)}|${NAMES_BLOBS}`,
    failuresOnly && `"error":|"status":|${NAMES_BLOBS}`,
    approval && `${approval}"|"operation/|approval_required`,
  ];
  return patterns.flatMap((pattern) => (pattern ? new RegExp(pattern, "i") : []));
}

function entryPasses(entry: Entry, filter: Selection, { start, end }: Period, wordings: Wording[]): boolean {
  const time = timeOf(entry);
  if (time < start || time >= end || filter.only?.(entry) === false) return false;
  if (filter.changesOnly && !mayChange(entry, wordings)) return false;
  const wanted = filter.actor?.trim().toLowerCase();
  // An agent may have called itself `operator`. The timeline shows it, and finds it, as `agent operator`.
  const isWanted = (actor: unknown): boolean =>
    [at(actor, "role"), nameOfActor(actor), wanted !== "operator" && at(actor, "name")].some(
      (name) => typeof name === "string" && name.toLowerCase() === wanted,
    );
  return wanted === undefined || isWanted(entry.input.actor) || isWanted(askerOf(entry));
}

/** A step passes by its site, its tool or a failure as a whole. */
function keptOf(events: AuditEvent[], { site, tool, failuresOnly, changesOnly, approval }: Selection): AuditEvent[] {
  // MCP writes `web_act` for `web.act`.
  const dotted = (name: string): string => `${name.trim().toLowerCase().replaceAll("_", ".")}.`;
  const isAtSite = ({ target = "" }: AuditEvent): boolean =>
    /^https?:/.test(target) && target.toLowerCase().includes(site?.trim().toLowerCase() ?? "");
  const isByTool = ({ action, target = "" }: AuditEvent): boolean =>
    [action, target].some((name) => dotted(name).startsWith(dotted(tool ?? "")));
  if ((site && !events.some(isAtSite)) || (tool && !events.some(isByTool))) return [];
  if (failuresOnly && !events.some(({ failed }) => failed)) return [];
  return events.filter((event) => (event.change || !changesOnly) && (!approval || event.approval === approval));
}
