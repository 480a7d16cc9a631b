// When a round may take its next step.

import { DAY_MS, type Round, type State, sentLately, type Terms } from "./state.ts";

export type Hold = { why: string; until: number };

/** A round that is still unsent after this long is dropped. */
export const LIFETIME_MS = 7 * DAY_MS;
export const MAX_GENERATIONS = 8;
export const MAX_RECONCILES = 12;

/** After 2 s, and then three times as long after each failure, up to six hours. */
export const retryTime = ({ setback }: Round): number =>
  setback ? setback.time + Math.min(2000 * 3 ** (setback.count - 1), DAY_MS / 4) : 0;

/** What keeps an unsent round waiting longest. */
export function holdOn(round: Round, { rounds }: State, terms: Terms, now: number): Hold | undefined {
  const sent = sentLately(rounds, now);
  const lastToSender = sent.findLast(({ sender }) => sender === round.sender);
  const holds: Hold[] = [
    { why: "the quiet window", until: round.collected + terms.quietMs },
    { why: "the cooldown", until: lastToSender ? lastToSender.dispatch.time + terms.cooldownMs : 0 },
    { why: "the daily cap", until: (sent.at(-terms.dailyCap)?.dispatch.time ?? -DAY_MS) + DAY_MS },
    { why: "another try", until: retryTime(round) },
  ];
  return holds.filter(({ until }) => until > now).sort((a, b) => b.until - a.until)[0];
}
