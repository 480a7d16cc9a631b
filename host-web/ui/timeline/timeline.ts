import type { AuditEvent } from "../../../host-shared/proof/audit/event.ts";
import { type DomChild, fill, h } from "../dom.ts";
import { EventPages, type LoadEvents } from "./event-pages.ts";
import { eventTag } from "./event-tag.ts";

export type TimelineOptions = {
  load: LoadEvents;
  /** Called when a step is chosen, by pointer, by keyboard or by `select`. */
  onSelect(step: number): void;
  /** A word of warning to show on a step's row. */
  flag?(step: number): { text: string; tone: "bad" | "warn" } | undefined;
};

/** In pixels, as in style.css. */
const ROW = 56;
const SPARE_ROWS = 6;
/** Browsers cap an element's height. Past this, a pixel of scrolling stands for more than a pixel of rows. */
const TALLEST = 8_000_000;

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });
const clamp = (value: number, low: number, high: number): number => Math.max(low, Math.min(high, value));

/**
 * A list of steps, oldest first, of which only those in view exist. Arrows, Page Up, Page Down, Home and End choose one.
 * @example const timeline = new Timeline({ load, onSelect }); main.append(timeline.element); timeline.setSteps(0, 42);
 */
export class Timeline {
  readonly element: HTMLElement;
  readonly #options: TimelineOptions;
  readonly #pages: EventPages;
  readonly #track = h("div", { class: "timeline-track" });
  readonly #rows = new Map<number, HTMLElement>();
  #first = 0;
  #count = 0;
  #selected?: number;
  #isLoading = false;

  constructor(options: TimelineOptions) {
    this.#options = options;
    this.#pages = new EventPages(options.load);
    const onkeydown = (event: KeyboardEvent): void => this.#onKey(event);
    const onscroll = (): void => this.#draw();
    const attributes = { class: "timeline", role: "listbox", "aria-label": "Steps", tabindex: 0, onkeydown, onscroll };
    this.element = h("div", attributes, this.#track);
    new ResizeObserver(onscroll).observe(this.element);
  }

  /** Call again as the log grows. With `follow`, a reader who is at the end stays at the end. */
  setSteps(first: number, count: number, { follow = false } = {}): void {
    const { scrollTop, scrollHeight, clientHeight } = this.element;
    this.#first = first;
    this.#count = count;
    this.#track.style.height = `${Math.min(count * ROW, TALLEST)}px`;
    if (follow && scrollHeight - scrollTop - clientHeight < ROW) this.element.scrollTop = TALLEST;
    this.#draw();
  }

  /** Chooses the nearest step that there is, and brings it into view. */
  select(wanted: number): void {
    if (this.#count === 0) return;
    const step = clamp(wanted, this.#first, this.#last);
    const top = (step - this.#first) * ROW;
    const offset = this.element.scrollTop * this.#scale;
    this.element.scrollTop = clamp(offset, top + ROW - this.element.clientHeight, top) / this.#scale;
    this.#selected = step;
    this.#draw();
    this.#options.onSelect(step);
  }

  get #last(): number {
    return this.#first + this.#count - 1;
  }

  get #scale(): number {
    const view = this.element.clientHeight;
    return Math.max(1, (this.#count * ROW - view) / (TALLEST - view));
  }

  #onKey(event: KeyboardEvent): void {
    const page = Math.floor(this.element.clientHeight / ROW);
    const moves = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: this.#count, Home: -this.#count };
    const move = moves[event.key as keyof typeof moves];
    if (move === undefined) return;
    event.preventDefault();
    const inView = this.#first + Math.ceil((this.element.scrollTop * this.#scale) / ROW);
    this.select((this.#selected ?? inView - Math.sign(move)) + move);
  }

  #draw(): void {
    const { scrollTop, clientHeight } = this.element;
    const offset = scrollTop * this.#scale;
    const from = this.#first + Math.max(0, Math.floor(offset / ROW) - SPARE_ROWS);
    const to = Math.min(this.#last, this.#first + Math.ceil((offset + clientHeight) / ROW) + SPARE_ROWS);
    for (const [step, row] of this.#rows) {
      if (step >= from && step <= to) continue;
      row.remove();
      this.#rows.delete(step);
    }

    let missing: number | undefined;
    for (let step = from; step <= to; step++) {
      const row = this.#rows.get(step) ?? this.#addRow(step);
      row.style.top = `${(step - this.#first) * ROW - offset + scrollTop}px`;
      row.ariaSelected = String(step === this.#selected);
      row.ariaSetSize = String(this.#count);
      if (!row.ariaBusy) continue;
      const event = this.#pages.get(step);
      if (event === undefined) missing ??= step;
      else {
        fill(row, this.#cells(step, event));
        row.ariaBusy = null;
      }
    }
    const active = this.#rows.get(this.#selected ?? -1);
    if (active) this.element.setAttribute("aria-activedescendant", active.id);
    else this.element.removeAttribute("aria-activedescendant");
    if (missing !== undefined) void this.#load(missing);
  }

  /** One page at a time, so that a fast scroll leaves no queue of pages that have already gone by. */
  async #load(step: number): Promise<void> {
    if (this.#isLoading) return;
    this.#isLoading = true;
    await this.#pages.load(step, this.#first, this.#last);
    this.#isLoading = false;
    this.#draw();
  }

  #addRow(step: number): HTMLElement {
    const aria = { role: "option", "aria-posinset": step - this.#first + 1, "aria-busy": "true" };
    const row = h("div", { id: `step-${step}`, ...aria, onclick: () => this.select(step) }, numberCell(step));
    this.#track.insertBefore(row, this.#rowAfter(step));
    this.#rows.set(step, row);
    return row;
  }

  /** Keeps the document in reading order when rows are added above. */
  #rowAfter(step: number): HTMLElement | null {
    return this.#rows.get(Math.min(...[...this.#rows.keys()].filter((other) => other > step))) ?? null;
  }

  #cells(step: number, event: AuditEvent | null): DomChild {
    const flag = this.#options.flag?.(step);
    const note = flag
      ? h("span", { class: `flag ${flag.tone}` }, flag.text)
      : event && clock.format(new Date(event.time));
    return [
      numberCell(step),
      h("span", { class: "row-who" }, event ? [h("b", {}, event.actor), " ", event.action] : "Unreadable"),
      h("span", { class: "row-note" }, note),
      h("span", { class: "row-what" }, event ? [eventTag(event.kind), " ", event.text] : "This step cannot be read."),
    ];
  }
}

const numberCell = (step: number): HTMLElement => h("span", { class: "row-number" }, step);
