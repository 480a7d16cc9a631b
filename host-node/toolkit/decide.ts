import { CounterfoilError } from "../../host-shared/base/errors/error.ts";
import { failure } from "../../host-shared/base/errors/failure.ts";
import { shellWord } from "../../host-shared/base/values/shell-word.ts";
import type { Reply } from "../../host-shared/catalog/envelope.ts";
import { decided, type Review, showReview } from "../../host-shared/catalog/tools/approvals.ts";
import type { Invocation } from "./invocation.ts";
import { accountName } from "./terminal/account.ts";
import { atTerminal, prompt } from "./terminal/input.ts";
import { print } from "./terminal/output.ts";

/** What every command that approves or rejects declares. */
export const deciding = {
  output: decided,
  role: "operator",
  risk: "write",
  replay: "never",
  trust: "untrusted",
} as const;

/** Shows a person the exact request, and logs their decision under their account. */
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
