import type { AuditEvent } from "../../../host-shared/proof/audit/event.ts";
import { rankOf } from "./event-tag.ts";

/** The events of the steps from one sequence to another, with both ends included. */
export type LoadEvents = (from: number, to: number) => Promise<AuditEvent[]>;

type Page = { to: number; chief: Map<number, AuditEvent> };

const PAGE_STEPS = 64;
const KEPT_PAGES = 16;

/** Each step's chief event, loaded a page at a time and soon forgotten, so that memory does not follow the log. */
export class EventPages {
  readonly #load: LoadEvents;
  readonly #pages = new Map<number, Page>();

  constructor(load: LoadEvents) {
    this.#load = load;
  }

  /** Undefined until its page is loaded, and null if the step could not be read. */
  get(step: number): AuditEvent | null | undefined {
    const page = this.#pages.get(startOfPage(step));
    return page && step <= page.to ? (page.chief.get(step) ?? null) : undefined;
  }

  /** Loads the page that holds `step`, as far as it lies from `first` to `last`. */
  async load(step: number, first: number, last: number): Promise<void> {
    const start = startOfPage(step);
    const to = Math.min(start + PAGE_STEPS - 1, last);
    const chief = new Map<number, AuditEvent>();
    // The rows of a page that fails say so themselves.
    for (const event of await this.#load(Math.max(start, first), to).catch(() => [])) {
      const held = chief.get(event.step);
      if (!held || rankOf(event.kind) > rankOf(held.kind)) chief.set(event.step, event);
    }
    this.#pages.delete(start);
    this.#pages.set(start, { to, chief });
    for (const stale of [...this.#pages.keys()].slice(0, -KEPT_PAGES)) this.#pages.delete(stale);
  }
}

const startOfPage = (step: number): number => step - (step % PAGE_STEPS);
