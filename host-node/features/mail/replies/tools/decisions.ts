import * as z from "zod/mini";
import { CounterfoilError } from "../../../../../host-shared/base/errors/error.ts";
import { optional } from "../../../../../host-shared/catalog/fields.ts";
import type { RoundView } from "../../../../../host-shared/features/mail/reply-views.ts";
import { type Command, command } from "../../../../toolkit/command.ts";
import { decideAtTerminal, deciding } from "../../../../toolkit/decide.ts";
import { roundId } from "../schemas.ts";

function decisionCommand(decision: "approve" | "reject", summary: string): Command {
  return command({
    id: `reply.${decision}`,
    summary,
    cli: { route: `reply ${decision}`, args: ["round"], examples: [`reply ${decision} r12 --digest 9f86d081884c`] },
    input: z.strictObject({
      round: roundId,
      digest: optional(
        z.string().check(z.regex(/^[\da-f]{8,64}$/i)),
        "Only if the draft's digest begins with these 8 or more digits",
      ),
      reason: optional(z.string(), "Why, for the log"),
    }),
    ...deciding,
    async run({ round, digest = "", reason }, invocation) {
      const view = await invocation.ask<RoundView>("reply.show", { round });
      if (!view.approval) {
        const standing = `${view.status}${view.note ? ` (${view.note})` : ""}`;
        throw new CounterfoilError("approval_closed", `${round} awaits no decision: it is ${standing}.`);
      }
      if (!view.digest?.startsWith(digest.toLowerCase())) {
        const message = `The draft of ${round} has another digest. Read it again: counterfoil reply show ${round}`;
        throw new CounterfoilError("digest_mismatch", message);
      }
      return decideAtTerminal(decision, { id: view.approval, reason }, invocation);
    },
  });
}

export const replyDecisionCommands = [
  decisionCommand("approve", "Look over a round's exact reply at a terminal, and let it be sent once."),
  decisionCommand("reject", "Refuse a round's reply, at a terminal."),
];
