import * as z from "zod/mini";
import { described, optional } from "../../../../host-shared/catalog/fields.ts";
import { type Command, command } from "../../../toolkit/command.ts";
import { decideAtTerminal, deciding } from "../../../toolkit/decide.ts";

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
