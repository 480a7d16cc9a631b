import type { Awaitable } from "../../../../host-shared/base/ports.ts";
import type { Answer } from "../../../../host-shared/base/values/entry.ts";
import { decodeJson } from "../../../../host-shared/base/values/json.ts";
import { failure } from "../../../../host-shared/features/mail/errors.ts";
import type { ReplyMode } from "../../../../host-shared/features/mail/reply-modes.ts";
import { Queues } from "../../../../host-shared/runtime/pipeline/queues.ts";
import type { Step } from "../../../../host-shared/runtime/pipeline/step.ts";
import type { RunOptions, Vault } from "../../../../host-shared/vault/vault.ts";
import type { Evidence } from "../evidence/records/contract.ts";
import type { StoredMessage } from "../evidence/records/message.ts";
import { arrivalOf, assignRounds, endingOf, type RoundEnding, suspicionIn } from "./collect.ts";
import { contextOf, type ReplyContext } from "./context.ts";
import { composeDraft, draftDigest, type ReplyDraft } from "./draft.ts";
import { holdsOf, type ReviewHold, type ReviewHolds } from "./holds.ts";
import type { ReplyLog } from "./reply-log.ts";
import { type AwaitingMessage, isAllowed, type ReplyState, type Round, type Status } from "./state.ts";
import { takeOwnStep } from "./steps.ts";

/** How far back in a conversation a round looks. */
const HORIZON = 100;

/** The rounds, and the steps that take them as far as a draft. Whatever decides from the state does so `inTurn`. */
export class ReplyRounds {
  readonly vault: Vault;
  readonly log: ReplyLog;
  readonly evidence: Evidence;
  readonly #queues = new Queues();
  #holds?: { revision: number; on: ReviewHolds };

  constructor(vault: Vault, log: ReplyLog, evidence: Evidence) {
    this.vault = vault;
    this.log = log;
    this.evidence = evidence;
  }

  get state(): ReplyState {
    return this.log.state;
  }

  get rules(): NonNullable<ReplyState["armed"]> {
    if (!this.state.armed) throw failure("replies_off");
    return this.state.armed;
  }

  /** A turn lasts until its steps are durable, so the next one sees them. Nothing slow happens in one. */
  inTurn<Value>(task: () => Awaitable<Value>): Promise<Value> {
    return this.#queues.inTurn("rounds", task);
  }

  /** With statuses, it must have one of them. */
  round(id: unknown, ...statuses: Status[]): Round {
    const round = this.state.rounds.find((each) => each.id === id);
    if (!round) throw failure("not_found", { what: `round ${JSON.stringify(String(id).slice(0, 40))}` });
    if (statuses.length === 0 || statuses.includes(round.status)) return round;
    throw failure("reply_closed", { round: round.id, status: round.status });
  }

  hold(round: Round): ReviewHold | undefined {
    const { revision } = this.log;
    if (this.#holds?.revision !== revision) this.#holds = { revision, on: holdsOf(this.state, this.rules, Date.now()) };
    return this.#holds.on(round, Date.now());
  }

  /** Takes a step for each new batch of mail that calls for a reply. */
  async collect(): Promise<void> {
    const { rules, state } = this;
    const sources = rules.accounts.map(({ source }) => source);
    const batches = new Map<number, AwaitingMessage[]>();
    let seen = state.cursor;
    for await (const message of this.evidence.since(seen, sources)) {
      seen = message.step;
      const arrival = arrivalOf(message, rules, Date.now());
      if (arrival) batches.set(seen, [...(batches.get(seen) ?? []), arrival]);
    }
    for (const arrivals of batches.values())
      await takeOwnStep(this.vault, "reply.collect", assignRounds(arrivals, state));
    state.cursor = seen;
  }

  /** Closes the round if its conversation has moved on. Resolves to that conversation. */
  async recheck(round: Round): Promise<StoredMessage[]> {
    const conversation = await this.evidence.conversation(round.conversation, HORIZON);
    const ending = endingOf(round, conversation);
    if (ending) await this.close(round, ending);
    return conversation;
  }

  /** A round that still has one of those statuses after a last look at the mail. */
  async current(id: unknown, ...statuses: Status[]): Promise<{ round: Round; conversation: StoredMessage[] }> {
    await this.collect();
    const conversation = await this.recheck(this.round(id, ...statuses));
    return { round: this.round(id, ...statuses), conversation };
  }

  async context(id: unknown, ...statuses: Status[]): Promise<ReplyContext> {
    const { round, conversation } = await this.current(id, ...statuses);
    return contextOf(round, conversation, this.rules);
  }

  close({ id, sender }: Round, ending: RoundEnding): Promise<Step> {
    return takeOwnStep(this.vault, "reply.close", { round: id, to: sender, ...ending });
  }

  /** Seals the exact reply. `by` says who wrote its text. */
  prepare(
    { round, conversation }: { round: Round; conversation: StoredMessage[] },
    { text, by, mode }: { text: string; by: string; mode: ReplyMode },
    options?: RunOptions,
  ): Promise<Step> {
    const answered = conversation.find(({ citation }) => citation === round.citation) as StoredMessage;
    const from = this.rules.accounts.find(({ source }) => source === round.source)?.addresses[0];
    if (!from || !isAllowed(this.rules, round.sender))
      throw failure("reply_closed", { round: round.id, status: "no longer allowed" });
    const draft = composeDraft(round, answered, from, text);
    const held = suspicionIn(round, conversation);
    const payload = { round: round.id, to: round.sender, digest: draftDigest(draft), by, mode, held };
    if (held && mode === "live") payload.mode = "review";
    return takeOwnStep(this.vault, "reply.prepare", payload, () => draft, options);
  }

  /** The sealed answer in a blob. Undefined if there is none, or it has been pruned. */
  async answerIn(blob: string | undefined): Promise<Answer | undefined> {
    try {
      return blob === undefined ? undefined : decodeJson<Answer>(await this.vault.blob(blob));
    } catch (error) {
      if (Object(error).code !== "blob_missing") throw error;
    }
  }

  async draftOf(round: Round): Promise<ReplyDraft | undefined> {
    return ((await this.answerIn(round.draft?.blob)) as { result: ReplyDraft } | undefined)?.result;
  }
}
