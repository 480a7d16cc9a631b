import { fill, h } from "../dom.ts";
import { type Flag, numberCell, rowCells } from "./row-cells.ts";
import type { Rows } from "./rows.ts";

export type TimelineOptions = {
  onSelect(step: number): void;
  /** Called when more rows have been loaded, or could not be. */
  onLoad(error?: Error): void;
  flag?(step: number): Flag | undefined;
};

/** In pixels, as in style.css. */
const ROW = 56;
const SPARE_ROWS = 6;
/** Browsers cap an element's height. Past this, a pixel of scrolling stands for more than a pixel of rows. */
const TALLEST = 8_000_000;

const clamp = (value: number, low: number, high: number): number => Math.max(low, Math.min(high, value));

/** A list of steps, of which only those in view exist. Arrows, Page Up, Page Down, Home and End choose one. */
export class Timeline {
  readonly element: HTMLElement;
  readonly #options: TimelineOptions;
  readonly #track = h("div", { class: "timeline-track" });
  readonly #drawn = new Map<number, HTMLElement>();
  #rows: Rows;
  #selected?: number;
  #loading?: Rows;
  #follows = false;

  constructor(rows: Rows, options: TimelineOptions) {
    this.#rows = rows;
    this.#options = options;
    const onkeydown = (event: KeyboardEvent): void => this.#onKey(event);
    const onscroll = (): void => this.#draw();
    const attributes = { class: "timeline", role: "listbox", "aria-label": "Steps", tabindex: 0, onkeydown, onscroll };
    this.element = h("div", attributes, this.#track);
    new ResizeObserver(onscroll).observe(this.element);
  }

  /** Lists other rows, from the chosen step if they have it, or else from their start. */
  show(rows: Rows): void {
    this.#rows = rows;
    this.#follows = false;
    this.#drawn.clear();
    fill(this.#track);
    this.#resize();
    const index = this.#selected === undefined ? rows.count : rows.indexOf(this.#selected);
    this.element.scrollTop = (index * ROW) / this.#scale;
    this.#draw();
  }

  /** Call when the rows have grown. With `follow`, a reader who is at the end stays at the end. */
  refresh({ follow = false } = {}): void {
    const wasAtEnd = this.#isAtEnd;
    this.#follows = follow;
    this.#resize();
    if (follow && wasAtEnd) this.element.scrollTop = TALLEST;
    this.#draw();
  }

  /** Chooses the nearest row that there is, and brings it into view. */
  select(wanted: number): void {
    if (this.#rows.count === 0) return;
    this.#resize();
    const index = clamp(wanted, 0, this.#rows.count - 1);
    const top = index * ROW;
    this.element.scrollTop = clamp(this.#offset, top + ROW - this.element.clientHeight, top) / this.#scale;
    this.#selected = this.#rows.stepAt(index);
    this.#draw();
    this.#options.onSelect(this.#selected);
  }

  get #scale(): number {
    const view = this.element.clientHeight;
    return Math.max(1, (this.#rows.count * ROW - view) / (TALLEST - view));
  }

  get #offset(): number {
    return this.element.scrollTop * this.#scale;
  }

  get #isAtEnd(): boolean {
    const { scrollTop, scrollHeight, clientHeight } = this.element;
    return scrollHeight - scrollTop - clientHeight < ROW;
  }

  #resize(): void {
    this.#track.style.height = `${Math.min(this.#rows.count * ROW, TALLEST)}px`;
  }

  #onKey(event: KeyboardEvent): void {
    const { count } = this.#rows;
    const page = Math.floor(this.element.clientHeight / ROW);
    const moves = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: count, Home: -count };
    const move = moves[event.key as keyof typeof moves];
    if (move === undefined) return;
    event.preventDefault();
    const index = this.#rows.indexOf(this.#selected ?? 0);
    const isListed = this.#rows.stepAt(index) === this.#selected;
    this.select((isListed ? index : Math.ceil(this.#offset / ROW) - Math.sign(move)) + move);
  }

  #draw(): void {
    const { scrollTop, clientHeight } = this.element;
    const [rows, offset] = [this.#rows, this.#offset];
    const from = Math.max(0, Math.floor(offset / ROW) - SPARE_ROWS);
    const to = Math.min(rows.count - 1, Math.ceil((offset + clientHeight) / ROW) + SPARE_ROWS);
    const steps = Array.from({ length: to - from + 1 }, (_, place) => rows.stepAt(from + place));
    for (const [step, row] of this.#drawn) {
      if (steps.includes(step)) continue;
      row.remove();
      this.#drawn.delete(step);
    }

    for (const [place, step] of steps.entries()) {
      const row = this.#drawn.get(step) ?? this.#addRow(step, place);
      row.style.top = `${(from + place) * ROW - offset + scrollTop}px`;
      row.ariaSelected = String(step === this.#selected);
      row.ariaPosInSet = String(from + place + 1);
      row.ariaSetSize = String(rows.count);
      const events = row.ariaBusy && rows.eventsOf(step);
      if (!events) continue;
      fill(row, rowCells(step, events, this.#options.flag?.(step)));
      row.ariaBusy = null;
    }
    const active = this.#drawn.get(this.#selected ?? -1);
    if (active) this.element.setAttribute("aria-activedescendant", active.id);
    else this.element.removeAttribute("aria-activedescendant");
    const load = this.#loading !== rows && rows.needs(from, to);
    if (load) void this.#load(rows, load);
  }

  /** One page at a time, so that a fast scroll leaves no queue of pages that have already gone by. */
  async #load(rows: Rows, load: () => Promise<void>): Promise<void> {
    this.#loading = rows;
    const anchor = rows.stepAt(Math.floor(this.#offset / ROW));
    const was = rows.indexOf(anchor);
    const error = await load().catch((error: Error) => error);
    if (this.#loading === rows) this.#loading = undefined;
    if (rows !== this.#rows) return;
    this.#options.onLoad(error ?? undefined);
    // After an error, the next scroll or refresh tries again.
    if (error) return;
    // Rows above may have folded, and those in view must stay where they are.
    const shift = rows.indexOf(anchor) - was;
    if (shift !== 0 && !this.#isAtEnd) this.element.scrollTop += (shift * ROW) / this.#scale;
    this.refresh({ follow: this.#follows });
  }

  /** `place` keeps the document in reading order when rows are added above. */
  #addRow(step: number, place: number): HTMLElement {
    const onclick = (): void => this.select(this.#rows.indexOf(step));
    const row = h("div", { id: `step-${step}`, role: "option", "aria-busy": "true", onclick }, numberCell(step));
    this.#track.insertBefore(row, this.#track.children[place] ?? null);
    this.#drawn.set(step, row);
    return row;
  }
}
