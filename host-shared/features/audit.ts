// The public timeline. It loads the features' words on first use, so a program that reads no history loads none.

import type { History } from "../base/ports.ts";
import type { AuditEvent } from "../proof/audit/event.ts";
import { accountOf, type StepAccount } from "../proof/audit/step-account.ts";
import { type Selection, timelineOf } from "../proof/audit/timeline.ts";
import type { Wording } from "../proof/audit/wording.ts";

const loadWordings = async (): Promise<Wording[]> => (await import("./wordings.ts")).WORDINGS;

/**
 * Streams the events that pass a filter, oldest first, or for a search newest first. A bad filter throws at once.
 * @example for await (const { kind, text } of timeline(history, { actor: "scout", on: "last tuesday" })) …
 */
export function timeline(history: History, filter: Selection = {}, now = Date.now()): AsyncGenerator<AuditEvent> {
  return timelineOf(history, loadWordings(), filter, now);
}

/**
 * All that one step asked, did and changed.
 * @example const { events, sections } = await describeStep(history, 12);
 */
export async function describeStep(history: History, step: number): Promise<StepAccount> {
  return accountOf(history, await loadWordings(), step);
}
