// One approved change is several steps, with others' steps between. These bring them together for a reader.

import type { AuditEvent } from "./event.ts";

/** A story that is still open after this many other events is told as far as it has come. */
const LONGEST_WAIT = 5000;
const ON_THE_WAY = ["system.approve", "system.dispatched"];

/** Returns true for an event of the step that says how its approval ended. */
export const endsStory = ({ action, kind, approver }: AuditEvent): boolean =>
  kind === "rejected" || kind === "withdrew" || (approver !== undefined && !ON_THE_WAY.includes(action));

/** Takes events oldest first, and moves those of each approval up to follow its asking. */
export async function* gatherStories(events: AsyncIterable<AuditEvent>): AsyncGenerator<AuditEvent> {
  const held: { events: AuditEvent[]; openAs?: string; endedAt?: number }[] = [];
  try {
    for await (const event of events) {
      const story = event.approval && held.find(({ openAs }) => openAs === event.approval);
      if (!story) held.push({ events: [event], openAs: event.kind === "asked" ? event.approval : undefined });
      else {
        story.events.push(event);
        if (endsStory(event)) story.endedAt = event.step;
      }
      for (let [first] = held; first; [first] = held) {
        const isOpen = first.openAs !== undefined && event.step <= (first.endedAt ?? event.step);
        if (isOpen && held.length < LONGEST_WAIT) break;
        yield* held.shift()?.events ?? [];
      }
    }
  } catch (error) {
    // What came before the damage is still told.
    yield* held.flatMap((part) => part.events);
    throw error;
  }
  yield* held.flatMap((part) => part.events);
}
