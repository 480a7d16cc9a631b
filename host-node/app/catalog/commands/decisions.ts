import * as z from "zod/mini";
import { CounterfoilError } from "../../../../host-shared/base/errors/error.ts";
import { failure } from "../../../../host-shared/base/errors/failure.ts";
import { shellWord } from "../../../../host-shared/base/values/shell-word.ts";
import type { Reply } from "../../../../host-shared/catalog/envelope.ts";
import { described, optional } from "../../../../host-shared/catalog/fields.ts";
import { decided, type Review, showReview } from "../../../../host-shared/catalog/tools/approvals.ts";
import { type Command, command } from "../../../toolkit/command.ts";
import type { Invocation } from "../../../toolkit/invocation.ts";
import { accountName } from "../../../toolkit/terminal/account.ts";
import { atTerminal, prompt } from "../../../toolkit/terminal/input.ts";
import { print } from "../../../toolkit/terminal/output.ts";

export const deciding = {
  output: decided,
  role: "operator",
  risk: "write",
  replay: "never",
  trust: "untrusted",
} as const;

export async function decideAtTerminal(
  decision: "approve" | "reject",
  { id, reason }: { id: string; reason?: string },
  invocation: Invocation,
): Promise<Reply> {
  if (!atTerminal()) {
    const message = `A person decides at a terminal, not through a pipe or a script. There, run: counterfoil ${decision} ${shellWord(id)}`;
    throw new CounterfoilError("terminal_required", message);
  }
  if (decision === "approve") {
    const [review] = (await invocation.ask<{ approvals: [Review] }>("approval.list", { id })).approvals;
    const status = Date.now() < review.expires ? review.status : "expired";
    if (status !== "pending") throw failure("approval_closed", { id, status });
    await print(process.stderr, [...showReview(review), ""]);
    if (!/^y(es)?$/i.test((await prompt("Send this, once? [y/N] ")).trim())) {
      throw new CounterfoilError("cancelled", `${id} is still pending. To refuse it: counterfoil reject ${id}`);
    }
  }
  return invocation.forward("approval.decide", { id, decision, by: accountName(), reason });
}

function decisionCommand(decision: "approve" | "reject", summary: string, example: string): Command {
  return command({
    id: `approval.${decision}`,
    summary,
    cli: { route: decision, args: ["id"], examples: [`${decision} a12 --reason "${example}"`] },
    input: z.strictObject({
      id: described(z.string(), "From: counterfoil approvals"),
      reason: optional(z.string(), "Why, for the log"),
    }),
    ...deciding,
    run: (input, invocation) => decideAtTerminal(decision, input, invocation),
  });
}

export const decisionCommands = [
  decisionCommand("approve", "Look over one exact request at a terminal, and let it be sent once.", "Ticket 4821"),
  decisionCommand("reject", "Refuse a request, at a terminal.", "Wrong account"),
];
