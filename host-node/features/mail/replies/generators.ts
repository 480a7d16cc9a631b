// The two ways to a draft. Each gets a round's context, and gives back only text.

import type { OpenStore } from "../../../../host-shared/base/ports.ts";
import type { Actor } from "../../../../host-shared/base/values/entry.ts";
import type { Json, JsonObject } from "../../../../host-shared/base/values/json.ts";
import type { Operations } from "../../../../host-shared/catalog/operation.ts";
import { failure } from "../../../../host-shared/features/mail/errors.ts";
import type { EffectScope, Services } from "../../../../host-shared/runtime/pipeline/service.ts";
import type { Step } from "../../../../host-shared/runtime/pipeline/step.ts";
import type { RunOptions } from "../../../../host-shared/vault/vault.ts";
import { nodeServices } from "../../../ports/services.ts";
import { cleanDraftText } from "./draft.ts";
import type { ReplyRounds } from "./rounds.ts";
import { WRITE_REPLY } from "./schemas.ts";
import { type Round, RUNTIME } from "./state.ts";
import { takeOwnStep } from "./steps.ts";
import { READ_ROUND } from "./switch.ts";

/** Some endpoints put a model's reasoning, which quotes its instructions, before the answer. Either tag may be missing. */
const REASONING = /^.*?<\/think>|^\s*<think>.*/s;

/** The model is called within the step, so that the mail is sealed in a blob and not in the entry. */
export async function generate(rounds: ReplyRounds, id: string, store: OpenStore, signal: AbortSignal): Promise<void> {
  const { context, step } = await rounds.inTurn(async () => ({
    context: await rounds.context(id, "collecting"),
    step: rounds.round(id).step,
  }));
  const { task: system, ...conversation } = context;
  const request = { system, prompt: JSON.stringify(conversation) };
  const ask = async (scope: EffectScope): Promise<Json> => {
    scope.trace(request);
    const service = await (nodeServices(store)["model.complete"] as Services[string])();
    const call = { action: "model.complete", request, actor: RUNTIME };
    const { text } = (await service.perform(call, scope).finally(() => service.close?.())) as { text: string };
    return { text: cleanDraftText(text.replace(REASONING, "")) };
  };
  const payload = { round: id, to: context.sender, citations: context.messages.map(({ citation }) => citation) };
  const { result } = await takeOwnStep<{ text: string }>(rounds.vault, "reply.generate", payload, ask, { signal });
  await rounds.inTurn(async () => {
    const current = await rounds.current(id, "collecting");
    // If a message joined meanwhile, the round gets its quiet window and the model is asked again.
    if (current.round.step === step) await accept(rounds, current, result.text, "the model");
  });
}

/** Keeps an operation waiting for the round's agent. Starting it again finds the first, by its key. */
export async function offer(rounds: ReplyRounds, operations: Operations, round: Round, agent: string): Promise<void> {
  const anew = (): Promise<Step> =>
    takeOwnStep(rounds.vault, "reply.offer", { round: round.id, to: round.sender, agent });
  if (round.status === "collecting") await anew();
  const actor: Actor = { role: "agent", name: agent };
  const options = {
    actor,
    idempotencyKey: `reply.offer ${round.offer?.step} ${round.collected}`,
    signal: new AbortController().signal,
  };
  const { status } = await operations.status(await operations.start(WRITE_REPLY, { round: round.id }, options), actor);
  if (status === "cancelled") await rounds.close(round, { status: "dropped", why: "its operation was cancelled" });
  else if (status !== "running" && status !== "waiting") await anew();
}

/** Cancels the operations of rounds that no longer want a draft. */
export async function takeBackOffers(rounds: ReplyRounds, operations: Operations): Promise<void> {
  for (const { id, summary, status, wants, actor } of operations.live(RUNTIME)) {
    if (summary !== WRITE_REPLY.id || status !== "waiting") continue;
    const round = rounds.state.rounds.find((each) => each.id === (wants as JsonObject).round);
    if (round?.status === "drafting" && round.offer?.agent === actor.name) continue;
    await operations.cancel(id, { actor, signal: new AbortController().signal });
  }
}

export async function acceptFromAgent(
  rounds: ReplyRounds,
  id: string,
  given: unknown,
  options: RunOptions & { actor: Actor },
): Promise<Step> {
  const text = cleanDraftText(given);
  // As the agent, so that the kernel checks its grant, and the log has a step in its name.
  await rounds.vault.run(READ_ROUND, { round: id }, options);
  return rounds.inTurn(async () => {
    const current = await rounds.current(id, "drafting");
    const { name } = options.actor;
    if (current.round.offer?.agent !== name) throw failure("reply_closed", { round: id, status: "with another agent" });
    return accept(rounds, current, text, `agent ${name}`);
  });
}

function accept(
  rounds: ReplyRounds,
  current: Awaited<ReturnType<ReplyRounds["current"]>>,
  text: string,
  by: string,
): Promise<Step> {
  return text
    ? rounds.prepare(current, { text, by, mode: rounds.state.mode })
    : rounds.close(current.round, { status: "dropped", why: `${by} wrote no reply` });
}
