// The history as the daemon serves it. An agent reads only its own steps.

import * as z from "zod/mini";
import { failure } from "../../base/errors/failure.ts";
import type { Entry } from "../../base/values/entry.ts";
import type { AuditEvent, StepAccount, TimelineFilter } from "../../proof/audit/index.ts";
import { readEntry } from "../../runtime/pipeline/recover.ts";
import { described, optional, sequence } from "../fields.ts";
import { isVisibleTo } from "../operation.ts";
import { type HandlerContext, tool } from "../tool.ts";

const DEFAULT_LIMIT = 30;
const common = { pack: "operations", role: "agent", risk: "read", replay: "safe", trust: "untrusted" } as const;

export const timelineFilter = {
  since: optional(z.string(), 'Such as 2027-01-05, 14:30, "last tuesday" or 2h'),
  until: optional(z.string(), "The same, and included"),
  on: optional(z.string(), "One whole day"),
  actor: optional(z.string(), "An agent's name, or operator"),
  from: optional(sequence, "The first step"),
  to: optional(sequence, "The last step"),
  changesOnly: optional(z.boolean(), "Leave out what only read"),
};

export const auditEvent = z.object({
  step: z.int(),
  time: z.string(),
  role: z.string(),
  actor: z.string(),
  action: z.string(),
  kind: z.string(),
  text: z.string(),
  change: z.boolean(),
});

export const stepAccount = z.object({
  receipt: z.looseObject({}),
  input: z.looseObject({}),
  outcome: z.looseObject({}),
  events: z.array(auditEvent),
  sections: z.array(z.object({ title: z.string(), lines: z.array(z.string()) })),
});

/** A reading goes no further than the step that was newest when it began, and its relative times do not move. */
type Place = { from: number; highWater: number; now: number };

/** Whole steps, until there are `limit` events. `next` is the step at which more begin. */
async function pageOf(
  filters: TimelineFilter,
  place: Place,
  limit: number,
  context: HandlerContext,
): Promise<{ events: AuditEvent[]; next?: number }> {
  const { timelineOf } = await import("../../proof/audit/index.ts");
  const events: AuditEvent[] = [];
  if (place.from > place.highWater) return { events };
  const range = { from: place.from, to: Math.min(filters.to ?? place.highWater, place.highWater) };
  const isReadable = ({ input }: Entry): boolean => {
    context.options.signal.throwIfAborted();
    return isVisibleTo(context.actor, input.actor);
  };
  for await (const event of timelineOf(
    context.history,
    context.wordings,
    { ...filters, ...range, only: isReadable },
    place.now,
  )) {
    if (events.length >= limit && event.step !== events.at(-1)?.step) return { events, next: event.step };
    events.push(event);
  }
  return { events };
}

export const stepTools = [
  tool({
    ...common,
    id: "step.list",
    summary: "Read your own steps as a timeline, oldest first: saw, asked, approved, sent, got back.",
    mcp: "log_read",
    input: z.strictObject({
      ...timelineFilter,
      limit: optional(z.int().check(z.gte(1), z.lte(1000)), `Events in one reply, default ${DEFAULT_LIMIT}`),
      cursor: optional(z.string(), "From a reply: read on"),
    }),
    output: z.object({ events: z.array(auditEvent) }),
    budget: 8000,
    async handle({ cursor, limit = DEFAULT_LIMIT, ...given }, context) {
      const { vault, actor, cursors } = context;
      const binding = { tool: "step.list", actor, filters: given };
      const { filters, place } =
        cursor === undefined
          ? { filters: given, place: { from: given.from ?? 0, highWater: vault.length - 1, now: Date.now() } }
          : cursors.resume<Place>(cursor, binding);
      const { events, next } = await pageOf(filters, place, limit, context);
      const coverage = { complete: next === undefined, through: next === undefined ? place.highWater : next - 1 };
      if (next === undefined) return { data: { events }, coverage };
      return { data: { events }, coverage, cursor: cursors.issue({ ...binding, filters }, { ...place, from: next }) };
    },
  }),
  tool({
    ...common,
    id: "step.show",
    summary: "Read one of your own steps in full: what was asked, sent and seen, and its receipt.",
    mcp: "step_show",
    input: z.strictObject({ step: described(sequence, "The step's number") }),
    output: stepAccount,
    budget: 4000,
    async handle({ step }, { vault, history, wordings, actor }) {
      const found = step < vault.length ? await readEntry(history, step) : undefined;
      if (!found || !isVisibleTo(actor, found.input.actor)) {
        throw failure("not_found", { what: `step ${step} that you can read` });
      }
      const { accountOf } = await import("../../proof/audit/index.ts");
      return { data: (await accountOf(history, wordings, step)) as StepAccount };
    },
    // The sections tell all that the entry holds.
    text: ({ events, sections, receipt }) => JSON.stringify({ receiptHash: receipt.receiptHash, events, sections }),
  }),
];
