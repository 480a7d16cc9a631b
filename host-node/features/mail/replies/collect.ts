// Which mail calls for a reply, and when a round no longer does.

import type { StoredMessage } from "../evidence/records/message.ts";
import { canWriteTo } from "../providers/contract/outgoing.ts";
import {
  type AwaitingMessage,
  type Collected,
  comparable,
  DAY_MS,
  isAllowed,
  isUnsent,
  type ReplyState,
  type Round,
} from "./state.ts";

type Armed = NonNullable<ReplyState["armed"]>;
export type RoundEnding = { status: "stale" | "dropped"; why: string };

/** Undefined for mail that is never answered. */
export function arrivalOf(message: StoredMessage, armed: Armed, now: number): AwaitingMessage | undefined {
  const { source, conversation, citation, time, step, direction, automatic } = message;
  const sender = message.from?.address ?? "";
  const isOwn = armed.accounts.some(({ addresses }) => addresses.some((own) => comparable(own) === comparable(sender)));
  // A first sync brings old mail, some of it dated far ahead. Mail is dated in whole seconds.
  const isFresh = time >= armed.time - (armed.time % 1000) && time < now + DAY_MS;
  const isReachable = armed.accounts.some((account) => account.source === source && canWriteTo(account, sender));
  const isWanted = direction === "in" && !automatic && !isOwn && isReachable && isAllowed(armed, sender);
  return isWanted && isFresh ? { source, conversation, sender, citation, time, arrived: step } : undefined;
}

/** Gives each message its round. Only a round that has no draft on the way can be joined. */
export function assignRounds(arrivals: AwaitingMessage[], { rounds, opened }: ReplyState): Collected {
  const keyOf = ({ conversation, sender }: AwaitingMessage): string => `${sender} ${conversation}`;
  const open = new Map<string, Pick<Round, "id" | "status">>(
    rounds.filter(isUnsent).map((each) => [keyOf(each), each]),
  );
  let last = opened;
  const messages = arrivals.map((arrival) => {
    const current = open.get(keyOf(arrival));
    if (current?.status === "collecting") return { ...arrival, round: current.id };
    const id = `r${++last}`;
    open.set(keyOf(arrival), { id, status: "collecting" });
    return { ...arrival, round: id, stales: current?.id };
  });
  return { messages };
}

/** Why a round must end unanswered, given its conversation as it now stands. */
export function endingOf(round: Round, conversation: StoredMessage[]): RoundEnding | undefined {
  const answered = conversation.find(({ citation }) => citation === round.citation);
  if (!answered) return { status: "dropped", why: "its message is no longer among the conversation's newest" };
  const follows = (later: StoredMessage, earlier: StoredMessage): boolean =>
    earlier.messageId !== undefined && later.references.includes(earlier.messageId);
  // A vault that was restored from a backup learns of its own reply only from the copy in Sent.
  if (conversation.some((other) => other.direction === "out" && other.automatic && follows(other, answered))) {
    return { status: "stale", why: "it already has an automatic reply" };
  }
  const newer = conversation.filter(
    (other) =>
      other !== answered &&
      !other.automatic &&
      !follows(answered, other) &&
      (other.time >= answered.time || follows(other, answered)),
  );
  if (newer.some(({ direction }) => direction === "out"))
    return { status: "stale", why: "the account's owner replied" };
  // One that was collected has joined this round or replaced it. This finds the rest, as when two conversations have merged.
  const wroteAgain = newer.some(({ from, step }) => from?.address === round.sender && step > round.arrived);
  return wroteAgain ? { status: "stale", why: "its sender wrote again" } : undefined;
}

/** Why a round's reply must not go unread: a message that it would answer is marked as forged or as spam. */
export function suspicionIn(round: Round, conversation: StoredMessage[]): string | undefined {
  const lastOut = conversation.findLast(({ direction }) => direction === "out");
  // By steps, since a sender chooses the date.
  const isOpen = ({ citation, step }: StoredMessage): boolean =>
    citation === round.citation || step >= (lastOut?.step ?? 0);
  const marked = conversation.findLast((each) => each.suspect && each.from?.address === round.sender && isOpen(each));
  return marked && `${marked.citation} ${marked.suspect}`;
}
