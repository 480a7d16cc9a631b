import * as z from "zod/mini";
import { count, timeText } from "../../../../../host-shared/base/values/wording.ts";
import type { Display } from "../../../../../host-shared/catalog/envelope.ts";
import { tableOr } from "../../../../../host-shared/catalog/envelope.ts";
import { described, nothing, optional } from "../../../../../host-shared/catalog/fields.ts";
import { administration, type HandlerContext, type ToolResult, tool } from "../../../../../host-shared/catalog/tool.ts";
import { MEANINGS } from "../../../../../host-shared/features/mail/reply-modes.ts";
import {
  type RoundView,
  roundView,
  type StatusView,
  statusLines,
} from "../../../../../host-shared/features/mail/reply-views.ts";
import type { Step } from "../../../../../host-shared/runtime/pipeline/step.ts";
import { needsProvider } from "../../providers/tools/needs.ts";
import type { ReplyRuntime } from "../runtime.ts";
import { armInput, modeInput, roundId } from "../schemas.ts";
import type { RepliesHost } from "../switch.ts";

const DEFAULT_LIMIT = 20;

const reading = { ...administration, risk: "read", replay: "safe" } as const;
const ofStatus = { output: statusLines, show: showStatus };
const ofRound = { output: roundView, show: showRound, trust: "untrusted" } as const;

function showStatus({ mode, terms, unsent, unknown, sentInLastDay }: StatusView): Display {
  const modeRow = ["Mode", `${mode}: ${MEANINGS[mode]}`];
  if (!terms) return [{ rows: [["Replies", "off. To arm them: counterfoil reply arm SENDER..."], modeRow] }];
  const rows = [
    ["Replies", `armed since ${timeText(terms.time)}`],
    modeRow,
    ["Senders", terms.senders.join(", ")],
    ["Accounts", terms.accounts.join(", ")],
    ["Drafts by", terms.agent === undefined ? "the model" : `agent ${terms.agent}, which needs the evidence grant`],
    ["Pace", `${terms.quietMs / 1000} s of quiet, and ${terms.cooldownMs / 1000} s between replies to a sender`],
    ["Sent", `${sentInLastDay} of at most ${terms.dailyCap} in the last 24 hours`],
    ["Open", `${count(unsent, "round")} unsent, ${count(unknown, "send")} of unknown outcome`],
  ];
  return [{ rows }];
}

/** The text is indented, so that nothing in it can pose as a line of ours. */
function showRound({
  id,
  status,
  to,
  account,
  citation,
  step,
  note,
  problem,
  digest,
  subject,
  text,
}: RoundView): Display {
  const facts = { To: to, Account: account, Answers: citation, Subject: subject, Digest: digest, Problem: problem };
  return [
    { tone: "strong", text: `${id}: ${status} in step ${step}${note ? ` (${note})` : ""}` },
    { rows: Object.entries(facts).filter((row): row is [string, string] => row[1] !== undefined) },
    ...(text === undefined ? [] : ["", text.replace(/^/gm, "  ")]),
  ];
}

async function decide(
  { host }: HandlerContext<RepliesHost>,
  take: (runtime: ReplyRuntime) => Promise<Step>,
): Promise<ToolResult<StatusView>> {
  const runtime = await host.replies.load();
  const { receipt } = await take(runtime);
  return { data: runtime.status(), receipt };
}

export const operatorTools = [
  tool({
    ...reading,
    ...ofStatus,
    id: "reply.status",
    summary: "Say whether automatic replies are armed, in which mode, and on what terms.",
    cli: { route: "reply status", isDefault: true },
    input: nothing,
    handle: async (_, { host }: HandlerContext<RepliesHost>) => ({ data: (await host.replies.load()).status() }),
  }),
  tool({
    ...administration,
    ...ofStatus,
    id: "reply.arm",
    summary: "Draft replies to new mail from these senders. It replaces earlier terms, and never leaves the mode live.",
    cli: {
      route: "reply arm",
      args: ["senders:sender"],
      examples: ["reply arm sales@example.org @example.net --quiet 2m", "reply arm @example.org --by-agent scribe"],
    },
    input: armInput,
    needs: needsProvider<RepliesHost>("send"),
    handle: (input, context: HandlerContext<RepliesHost>) =>
      decide(context, (runtime) => runtime.arm(input, context.options)),
  }),
  tool({
    ...administration,
    ...ofStatus,
    id: "reply.disarm",
    summary: "Turn automatic replies off, and drop every unsent draft.",
    cli: { route: "reply disarm" },
    input: nothing,
    handle: (_, context: HandlerContext<RepliesHost>) => decide(context, (runtime) => runtime.disarm(context.options)),
  }),
  tool({
    ...administration,
    ...ofStatus,
    id: "reply.mode",
    summary: "Choose whether drafts are only kept (shadow), wait for approval (review), or are sent (live).",
    cli: { route: "reply mode", args: ["mode"], examples: ["reply mode shadow"] },
    input: modeInput,
    handle: (input, context: HandlerContext<RepliesHost>) =>
      decide(context, (runtime) => runtime.changeMode(input, context.options)),
  }),
  tool({
    ...reading,
    id: "reply.list",
    summary: "List the newest rounds, and what each waits for.",
    cli: { route: "reply list" },
    input: z.strictObject({ limit: optional(z.int().check(z.gte(1)), `How many (default: ${DEFAULT_LIMIT})`) }),
    output: z.object({ rounds: z.array(roundView) }),
    trust: "untrusted",
    async handle({ limit = DEFAULT_LIMIT }, { host }: HandlerContext<RepliesHost>) {
      return { data: { rounds: await (await host.replies.load()).list(limit) } };
    },
    show: ({ rounds }) =>
      tableOr(
        "No mail has called for a reply.",
        ["ID", "STATUS", "TO", "COLLECTED", "NOTE"],
        rounds.map(({ id, status, to, collected, note, problem }) => [
          id,
          status,
          to,
          timeText(collected),
          problem ?? note ?? "",
        ]),
      ),
  }),
  tool({
    ...reading,
    ...ofRound,
    id: "reply.show",
    summary: "Show a round, with its draft's exact text and digest.",
    cli: { route: "reply show", args: ["round"], examples: ["reply show r12"] },
    input: z.strictObject({ round: roundId }),
    handle: async ({ round }, { host }: HandlerContext<RepliesHost>) => ({
      data: await (await host.replies.load()).show(round),
    }),
  }),
  tool({
    ...administration,
    ...ofRound,
    id: "reply.edit",
    summary: "Give an unsent or failed round your own text. That draft needs an approval of its own.",
    cli: { route: "reply edit", args: ["round", "text"], examples: ['reply edit r12 "Tuesday suits us."'] },
    input: z.strictObject({ round: roundId, text: described(z.string(), "The whole reply") }),
    async handle({ round, text }, { host, options }: HandlerContext<RepliesHost>) {
      const runtime = await host.replies.load();
      const { receipt } = await runtime.edit(round, text, options);
      return { data: await runtime.show(round), receipt };
    },
  }),
  tool({
    ...administration,
    ...ofRound,
    id: "reply.reconcile",
    summary: "Look now for proof of a send whose outcome is unknown. It sends nothing.",
    cli: { route: "reply reconcile", args: ["round"] },
    risk: "external",
    needs: needsProvider<RepliesHost>("reconcile"),
    input: z.strictObject({ round: roundId }),
    async handle({ round }, { host, options }: HandlerContext<RepliesHost>) {
      const runtime = await host.replies.load();
      const { receipt } = await runtime.reconcile(round, options);
      return { data: await runtime.show(round), receipt };
    },
  }),
];
