// The state, as the operator is shown it.

import { timeText } from "../../../../host-shared/base/values/wording.ts";
import { errorOf } from "../../../../host-shared/features/mail/errors.ts";
import type { RoundView, StatusView } from "../../../../host-shared/features/mail/reply-views.ts";
import type { Outbox } from "../providers/contract/outbox.ts";
import { sendingAccounts } from "./delivery.ts";
import type { ReplyRounds } from "./rounds.ts";
import { isUnsent, type ReplyState, type Round, sentLately } from "./state.ts";

export function statusView({ armed, mode, rounds }: ReplyState): StatusView {
  return {
    armed: armed !== undefined,
    mode,
    terms: armed && { ...armed, accounts: armed.accounts.map(({ source }) => source) },
    unsent: rounds.filter(isUnsent).length,
    unknown: rounds.filter(({ status }) => status === "unknown").length,
    sentInLastDay: sentLately(rounds, Date.now()).length,
  };
}

export async function roundViews(rounds: ReplyRounds, outbox: Outbox, listed: Round[]): Promise<RoundView[]> {
  const running = await sendingAccounts(outbox);
  return Promise.all(
    listed.map(async (round) => {
      const [draft, setback] = await Promise.all([rounds.draftOf(round), rounds.answerIn(round.setback?.blob)]);
      const { id, status, sender, source, citation, collected, step } = round;
      const approval = pendingApproval(rounds, round);
      const problem = setback && "error" in setback ? errorOf(setback.error).message : undefined;
      const wait = approval ? `waits for approval ${approval}` : waitOf(rounds, round, running);
      const held = status === "prepared" && round.draft?.held && `held for review: ${round.draft.held}`;
      const note = round.why ?? ([held, wait].filter(Boolean).join("; ") || undefined);
      const written = { digest: round.draft?.digest, subject: draft?.subject, text: draft?.text };
      return {
        id,
        status,
        to: sender,
        account: source,
        citation,
        collected,
        step,
        approval,
        note,
        problem,
        ...written,
      };
    }),
  );
}

function pendingApproval({ vault }: ReplyRounds, { status, draft }: Round): string | undefined {
  const approval = status === "prepared" && draft?.approval ? vault.approval(draft.approval) : undefined;
  return approval?.status === "pending" ? approval.id : undefined;
}

function waitOf(rounds: ReplyRounds, round: Round, running: string[]): string | undefined {
  if (!isUnsent(round)) return undefined;
  if (round.status === "drafting") return `waits for agent ${round.offer?.agent}`;
  if (round.status === "prepared" && !running.includes(round.source)) return "waits for its provider";
  const hold = rounds.hold(round);
  return hold && `waits for ${hold.why}${hold.until ? `, until ${timeText(hold.until)}` : ""}`;
}
