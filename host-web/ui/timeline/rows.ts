// What a timeline lists: all steps, or those that a search finds.

import type { AuditEvent } from "../../../host-shared/proof/audit/event.ts";
import type { EventPage } from "../../../host-shared/proof/audit/page.ts";
import type { TimelineFilter } from "../../../host-shared/proof/audit/timeline.ts";

export type FindEvents = (filter: TimelineFilter) => Promise<EventPage>;
/** The events of the steps from one sequence to another, with both ends included. */
export type LoadEvents = (from: number, to: number) => Promise<AuditEvent[]>;

export interface Rows {
  readonly count: number;
  stepAt(index: number): number;
  /** That step's row, or the nearest. */
  indexOf(step: number): number;
  /** Undefined until they are loaded, and empty if the step could not be read. */
  eventsOf(step: number): AuditEvent[] | undefined;
  /** The loading that the rows up to this one call for, if any. It may change `count`. */
  needs(firstIndex: number, lastIndex: number): (() => Promise<void>) | undefined;
}

const PAGE_STEPS = 64;
const KEPT_PAGES = 16;
const startOfPage = (step: number): number => step - (step % PAGE_STEPS);

export async function allEvents(find: FindEvents, filter: TimelineFilter): Promise<AuditEvent[]> {
  const { events, rest } = await find(filter);
  return rest ? [...events, ...(await allEvents(find, { ...filter, ...rest }))] : events;
}

export function byStep(events: AuditEvent[], steps = new Map<number, AuditEvent[]>()): Map<number, AuditEvent[]> {
  for (const event of events) steps.set(event.step, [...(steps.get(event.step) ?? []), event]);
  return steps;
}

/**
 * Steps oldest first, loaded a page at a time and soon forgotten, so that memory does not follow the log. The steps of one
 * approval share the row of their newest.
 */
export class AllSteps implements Rows {
  first = 0;
  steps = 0;
  readonly #load: LoadEvents;
  readonly #staysApart: (step: number) => boolean;
  readonly #pages = new Map<number, { to: number; events: Map<number, AuditEvent[]> }>();
  readonly #newestOf = new Map<string, number>();
  /** The steps that have no row, in order. */
  readonly #folded: number[] = [];

  constructor(load: LoadEvents, staysApart: (step: number) => boolean) {
    this.#load = load;
    this.#staysApart = staysApart;
  }

  get count(): number {
    return this.steps - this.#folded.length;
  }

  stepAt(index: number): number {
    return this.#folded.reduce((step, folded) => (folded <= step ? step + 1 : step), this.first + index);
  }

  indexOf(step: number): number {
    return step - this.first - (this.#folded.findLastIndex((folded) => folded < step) + 1);
  }

  /** Gives a step a row of its own again. */
  unfold(step: number): void {
    if (this.#folded.includes(step)) this.#folded.splice(this.#folded.indexOf(step), 1);
  }

  eventsOf(step: number): AuditEvent[] | undefined {
    const page = this.#pages.get(startOfPage(step));
    return page && step <= page.to ? (page.events.get(step) ?? []) : undefined;
  }

  needs(firstIndex: number, lastIndex: number): (() => Promise<void>) | undefined {
    for (let index = firstIndex; index <= lastIndex; index++) {
      const step = this.stepAt(index);
      if (!this.eventsOf(step)) return () => this.#loadPage(startOfPage(step));
    }
    return undefined;
  }

  async #loadPage(start: number): Promise<void> {
    const to = Math.min(start + PAGE_STEPS, this.first + this.steps) - 1;
    const events = byStep(await this.#load(Math.max(start, this.first), to));
    this.#pages.delete(start);
    this.#pages.set(start, { to, events });
    for (const stale of [...this.#pages.keys()].slice(0, -KEPT_PAGES)) this.#pages.delete(stale);
    for (const [step, own] of events) this.#fold(step, own.at(-1)?.approval);
  }

  #fold(step: number, approval?: string): void {
    if (approval === undefined) return;
    const other = this.#newestOf.get(approval) ?? step;
    this.#newestOf.set(approval, Math.max(step, other));
    const older = Math.min(step, other);
    if (step === other || this.#staysApart(older) || this.#folded.includes(older)) return;
    this.#folded.splice(this.#folded.findLastIndex((folded) => folded < older) + 1, 0, older);
  }
}

/** The steps that pass a filter, newest first. More are sought as the reader nears the last. */
export class Matches implements Rows {
  readonly #find: FindEvents;
  readonly #events = new Map<number, AuditEvent[]>();
  #steps: number[] = [];
  /** What is still to be looked through. */
  rest?: TimelineFilter;

  constructor(find: FindEvents, filter: TimelineFilter) {
    this.#find = find;
    this.rest = { ...filter, order: "newest" };
  }

  get count(): number {
    return this.#steps.length;
  }

  stepAt(index: number): number {
    return this.#steps[index] ?? -1;
  }

  indexOf(step: number): number {
    return Math.max(0, this.#steps.indexOf(step));
  }

  eventsOf(step: number): AuditEvent[] | undefined {
    return this.#events.get(step);
  }

  needs(_: number, lastIndex: number): (() => Promise<void>) | undefined {
    const filter = this.rest;
    if (!filter || lastIndex < this.count - 1) return undefined;
    return async () => {
      const { events, rest } = await this.#find(filter);
      this.#steps = [...byStep(events, this.#events).keys()];
      this.rest = rest && { ...filter, ...rest };
    };
  }
}
