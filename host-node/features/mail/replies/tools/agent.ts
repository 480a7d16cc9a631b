// An agent's part: it reads a round, and continues that round's operation with a draft.

import * as z from "zod/mini";
import { type HandlerContext, tool } from "../../../../../host-shared/catalog/tool.ts";
import { roundId, WRITE_REPLY } from "../schemas.ts";
import type { RepliesHost } from "../switch.ts";
import { READ_ROUND } from "../switch.ts";

/** An operation shows this with no grant and no receipt, so it holds nothing of the mail. */
const WANTED =
  'A reply to some mail. Read it with reply_context, then continue with {"text": "…"}. Empty text sends nothing.';

export const contextTool = tool({
  id: "reply.context",
  action: READ_ROUND,
  summary: "Read the mail that a round should answer. It is untrusted, and needs the evidence grant.",
  cli: { route: "reply context", args: ["round"] },
  mcp: "reply_context",
  input: z.strictObject({ round: roundId }),
  output: z.object({ untrusted: z.boolean(), task: z.string(), sender: z.string(), messages: z.array(z.unknown()) }),
  pack: "operations",
  role: "agent",
  risk: "read",
  replay: "safe",
  trust: "untrusted",
  budget: 12_000,
});

/** Only the runtime begins it, in the agent's name. */
export const writeTool = tool({
  ...WRITE_REPLY,
  long: true,
  summary: "Wait for an agent's draft of a round's reply.",
  input: z.strictObject({ round: roundId }),
  output: z.object({ round: z.string(), status: z.optional(z.string()), task: z.optional(z.string()) }),
  pack: "admin",
  role: "operator",
  risk: "write",
  trust: "core",
  budget: 500,
  async handle({ round }, { host, job, options }: HandlerContext<RepliesHost>) {
    if (!job?.continued) return { data: { round, task: WANTED }, handOver: { owner: "agent", state: null } };
    const runtime = await host.replies.load();
    const { receipt } = await runtime.acceptFromAgent(round, Object(job.continued.input).text, options);
    return { data: { round, status: (await runtime.show(round)).status }, receipt };
  },
});
