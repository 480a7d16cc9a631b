// Sending once, and finding out what became of a send.

import type { Json, JsonObject } from "../../../../host-shared/base/values/json.ts";
import { failure } from "../../../../host-shared/features/mail/errors.ts";
import { sameActor } from "../../../../host-shared/runtime/pipeline/approvals.ts";
import type { EffectScope, ServiceCall } from "../../../../host-shared/runtime/pipeline/service.ts";
import type { Step } from "../../../../host-shared/runtime/pipeline/step.ts";
import type { RunOptions } from "../../../../host-shared/vault/vault.ts";
import type { Delivery, Outbox } from "../providers/contract/outbox.ts";
import { draftDigest, type ReplyDraft } from "./draft.ts";
import type { ReplyRounds } from "./rounds.ts";
import { type Round, RUNTIME } from "./state.ts";
import { takeOwnStep } from "./steps.ts";
import type { ReplyPorts } from "./switch.ts";

export async function sendingAccounts(outbox: Outbox): Promise<string[]> {
  return (await outbox.accounts()).filter(({ canSend }) => canSend).map(({ source }) => source);
}

/** Serves `reply.send`. Taking up its approval also runs it, so it checks everything itself. */
export async function send(
  rounds: ReplyRounds,
  { providers }: ReplyPorts,
  { action, request, actor }: ServiceCall,
  scope: EffectScope,
): Promise<Json> {
  if (!sameActor(actor, RUNTIME)) throw failure("reply_internal", { action });
  const round = rounds.round(Object(request).round, "prepared");
  // What would make it stale may be on the server and not yet here.
  if (scope.approved || round.draft?.mode === "live") {
    await (await providers.loaded()).sync(round.source.split("/")[0], scope.signal, () => {});
  }
  const running = await sendingAccounts(providers);
  const draft = await rounds.inTurn(() => writeAhead(rounds, request as JsonObject, running, scope));
  // If the log later loses the step just taken, the saved copy shows that.
  await rounds.log.save().catch(console.error);
  const { source, to, subject, text, messageId, references } = draft;
  const message = { messageId, to: { address: to }, subject, text, references, time: Date.now() };
  return proofOf(await providers.send(source, message, scope.signal), draft);
}

async function writeAhead(
  rounds: ReplyRounds,
  request: JsonObject,
  running: string[],
  scope: EffectScope,
): Promise<ReplyDraft> {
  const { round } = await rounds.current(request.round, "prepared");
  const draft = await rounds.draftOf(round);
  if (!draft) {
    await rounds.close(round, { status: "dropped", why: "its draft was pruned" });
    throw failure("reply_closed", { round: round.id, status: round.status });
  }
  const digest = draftDigest(draft);
  if (digest !== request.digest) throw failure("reply_closed", { round: round.id, status: "edited" });
  const hold = running.includes(round.source) ? rounds.hold(round) : { why: "its provider" };
  if (hold) throw failure("reply_held", { round: round.id, why: hold.why });
  const held = round.draft?.held;
  const summary = `Reply ${round.id} to ${round.sender}${held ? ` (held for review: ${held})` : ""}`;
  await scope.dispatch({
    digest,
    summary,
    detail: held ? { ...draft, held } : draft,
    needsApproval: round.draft?.mode !== "live",
  });
  return draft;
}

/** Asks the provider for proof of an `unknown` send. It sends nothing. */
export function reconcile(rounds: ReplyRounds, outbox: Outbox, round: Round, options: RunOptions): Promise<Step> {
  const { id, sender, source, dispatch } = round;
  const look = async ({ signal }: EffectScope): Promise<Json> => {
    const draft = await rounds.draftOf(rounds.round(id, "unknown"));
    if (!draft) throw failure("reply_unknown", { round: id, reason: "its draft was pruned" });
    return proofOf(await outbox.reconcile(source, draft.messageId, signal), draft);
  };
  return takeOwnStep(
    rounds.vault,
    "reply.reconcile",
    { round: id, to: sender, operation: dispatch?.step },
    look,
    options,
  );
}

function proofOf(delivery: Delivery, { round }: ReplyDraft): Json {
  if (delivery.status === "completed") return { proof: delivery.proof.toWellFormed() };
  throw failure(delivery.status === "failed" ? "reply_failed" : "reply_unknown", { round, reason: delivery.reason });
}
