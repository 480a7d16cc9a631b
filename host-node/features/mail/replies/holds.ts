// When a round may take its next step.

import { DAY_MS, type ReplyRules, type ReplyState, type Round, sentLately } from "./state.ts";

export type ReviewHold = { why: string; until?: number };
export type ReviewHolds = (round: Round, now: number) => ReviewHold | undefined;

/** A round that is still unsent after this long is dropped. */
export const LIFETIME_MS = 7 * DAY_MS;
/** So that a flood of mail buys no more drafts than a person can review. */
const MAX_DRAFTS = 200;
export const MAX_GENERATIONS = 8;
export const MAX_RECONCILES = 12;

/** After 2 s, and then three times as long after each failure, up to six hours. */
export const retryTime = ({ setback }: Round): number =>
  setback ? setback.time + Math.min(2000 * 3 ** (setback.count - 1), DAY_MS / 4) : 0;

/** What keeps each unsent round waiting longest. It goes through the rounds once, and serves until the state changes. */
export function holdsOf({ rounds }: ReplyState, rules: ReplyRules, asOf: number): ReviewHolds {
  const sent = sentLately(rounds, asOf);
  const lastTo = new Map(sent.map(({ sender, dispatch }) => [sender, dispatch.time]));
  const capEnds = (sent.at(-rules.dailyCap)?.dispatch.time ?? -DAY_MS) + DAY_MS;
  const isFull = rounds.filter(({ status }) => status === "drafting" || status === "prepared").length >= MAX_DRAFTS;
  return (round, now) => {
    if (isFull && round.status === "collecting") return { why: `one of the ${MAX_DRAFTS} open drafts to end` };
    const holds = [
      { why: "the quiet window", until: round.collected + rules.quietMs },
      { why: "the cooldown", until: (lastTo.get(round.sender) ?? -DAY_MS) + rules.cooldownMs },
      { why: "the daily cap", until: capEnds },
      { why: "another try", until: retryTime(round) },
    ];
    return holds.filter(({ until }) => until > now).sort((a, b) => b.until - a.until)[0];
  };
}
