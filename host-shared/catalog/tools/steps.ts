// The history as the daemon serves it. An agent reads only its own steps.

import * as z from "zod/mini";
import { failure } from "../../base/errors/failure.ts";
import type { Entry } from "../../base/values/entry.ts";
import type { EventPage, StepAccount, TimelineFilter } from "../../proof/audit/index.ts";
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
  search: optional(z.string(), "Text that a step saw, sent or got back"),
  site: optional(z.string(), "A host, or part of a URL"),
  tool: optional(z.string(), "Such as web.act or wallet"),
  failuresOnly: optional(z.boolean(), "Only errors and statuses from 400"),
  approval: optional(z.string(), "The story of one, such as a13"),
  order: optional(z.enum(["oldest", "newest"]), "Which first. Default: oldest, or newest in a search"),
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
  target: z.optional(z.string()),
  status: z.optional(z.number()),
  failed: z.optional(z.boolean()),
  said: z.optional(z.string()),
  approval: z.optional(z.string()),
  approver: z.optional(z.string()),
});

export const stepAccount = z.object({
  receipt: z.looseObject({}),
  input: z.looseObject({}),
  outcome: z.looseObject({}),
  events: z.array(auditEvent),
  sections: z.array(z.object({ title: z.string(), lines: z.array(z.string()) })),
});

/** A reading goes no further than the step that was newest when it began, and its relative times do not move. */
type Place = { from: number; to: number; highWater: number; now: number };

async function ownPage(
  filters: TimelineFilter,
  place: Place,
  limit: number,
  context: HandlerContext,
): Promise<EventPage> {
  const { from, to, highWater, now } = place;
  if (from > highWater) return { events: [] };
  const { history, wordings, actor, options } = context;
  const { pageOf } = await import("../../proof/audit/index.ts");
  const only = ({ input }: Entry): boolean => isVisibleTo(actor, input.actor);
  const agent = actor.role === "operator" ? undefined : actor.name;
  return pageOf(history, wordings, { ...filters, from, to, only, agent, signal: options.signal }, { limit, now });
}

export const stepTools = [
  tool({
    ...common,
    id: "step.list",
    summary: "Read or search your own steps as a timeline: saw, asked, approved, sent, got back.",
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
      const highWater = vault.length - 1;
      const whole = {
        from: given.from ?? 0,
        to: Math.min(given.to ?? highWater, highWater),
        highWater,
        now: Date.now(),
      };
      const { filters, place } =
        cursor === undefined ? { filters: given, place: whole } : cursors.resume<Place>(cursor, binding);
      const { events, rest } = await ownPage(filters, place, limit, context);
      const coverage = { complete: !rest, through: rest?.from === undefined ? place.highWater : rest.from - 1 };
      if (!rest) return { data: { events }, coverage };
      return { data: { events }, coverage, cursor: cursors.issue({ ...binding, filters }, { ...place, ...rest }) };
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
