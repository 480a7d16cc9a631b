// The timeline a page at a time, for the daemon, the console and the verifier page.

import type { AuditEvent } from "./event.ts";
import type { Scannable } from "./scan.ts";
import { orderOf, type Selection, stepsOf, type TimelineFilter } from "./timeline.ts";
import type { Wording } from "./wording.ts";

/** `rest` narrows the filter to what has not been looked through, if anything is left. */
export type EventPage = { events: AuditEvent[]; rest?: Pick<TimelineFilter, "from" | "to"> };

/** With `mayBeEmpty`, a long search that has found nothing yet also returns, so that its reader can show progress. */
export type Paging = { limit: number; now?: number; mayBeEmpty?: boolean };

/** What has been found by then is not kept waiting for more. */
const PATIENCE_MS = 300;

/** Whole steps, until there are `limit` events. */
export async function pageOf(
  history: Scannable,
  wordings: Wording[],
  filter: Selection,
  { limit, now = Date.now(), mayBeEmpty = false }: Paging,
): Promise<EventPage> {
  const events: AuditEvent[] = [];
  const began = performance.now();
  const restAt = (step: number): EventPage["rest"] => (orderOf(filter) === "newest" ? { to: step } : { from: step });
  let isFirst = true;
  for await (const found of stepsOf(history, wordings, filter, now)) {
    const isFull = events.length >= limit && found.events.length > 0;
    const isLate = found.events.length === 0 && !isFirst && performance.now() - began > PATIENCE_MS;
    if (isFull || (isLate && (mayBeEmpty || events.length > 0))) return { events, rest: restAt(found.step) };
    events.push(...found.events);
    isFirst = false;
  }
  return { events };
}
