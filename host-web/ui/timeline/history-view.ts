import { printableLines } from "../../../host-shared/base/values/printable.ts";
import type { StepAccount } from "../../../host-shared/proof/audit/step-account.ts";
import type { TimelineFilter } from "../../../host-shared/proof/audit/timeline.ts";
import { type DomChild, fill, h } from "../dom.ts";
import { eventTag } from "./event-tag.ts";
import type { Flag } from "./row-cells.ts";
import { AllSteps, allEvents, byStep, type FindEvents, type LoadEvents, Matches } from "./rows.ts";
import { searchForm } from "./search-form.ts";
import { Timeline } from "./timeline.ts";

export type HistoryViewOptions = {
  find: FindEvents;
  load: LoadEvents;
  /** Called when a step is chosen, by pointer, by keyboard or by `select`. */
  onSelect(step: number): void;
  /** A word of warning about a step. A step that has one always has a row of its own. */
  flag?(step: number): Flag | undefined;
};

/** A timeline and its search, as the console and the verifier page both show them. */
export class HistoryView {
  /** The search form, and a line that says what it has found. */
  readonly controls: HTMLElement;
  readonly timeline: Timeline;
  readonly #options: HistoryViewOptions;
  readonly #all: AllSteps;
  readonly #form = searchForm((filter) => this.#search(filter));
  readonly #status = h("span", { role: "status" });
  readonly #clear = h("button", { type: "button", hidden: true, onclick: () => this.#showAll() }, "Show all steps");
  #matches?: Matches;
  #sought?: number;

  constructor(options: HistoryViewOptions) {
    this.#options = options;
    this.#all = new AllSteps(options.load, (step) => step === this.#sought || options.flag?.(step) !== undefined);
    this.timeline = new Timeline(this.#all, { ...options, onLoad: (error) => this.#tell(error) });
    this.controls = h("div", { class: "history-controls" }, this.#form, h("p", {}, this.#status, this.#clear));
  }

  /** Call again as the log grows. With `follow`, a reader who is at the end stays at the end. */
  setSteps(first: number, steps: number, { follow = false } = {}): void {
    Object.assign(this.#all, { first, steps });
    this.timeline.refresh({ follow: follow && !this.#matches });
  }

  /** Chooses the nearest step that there is, among all steps. */
  select(step: number): void {
    if (this.#matches) this.#showAll();
    this.#sought = step;
    this.#all.unfold(step);
    this.timeline.select(this.#all.indexOf(step));
  }

  /** The whole story of the approval that a step belongs to, if it belongs to one. */
  async storyOf({ events, receipt }: StepAccount): Promise<DomChild> {
    const approval = events.at(-1)?.approval;
    if (approval === undefined) return undefined;
    const steps = byStep(await allEvents(this.#options.find, { approval }).catch(() => []));
    const lines = [...steps].flatMap(([step, own]) => {
      const flag = this.#options.flag?.(step);
      const isOpen = step === receipt.sequence;
      const link = h(
        "button",
        { type: "button", "aria-current": isOpen && "step", onclick: () => this.select(step) },
        `step ${step}`,
      );
      // The wait is plain from the asking, and its actions are told again when they are done.
      const told = own.filter(({ kind }) => isOpen || flag || (kind !== "tried" && kind !== "waited"));
      return told.map((event, index) => {
        const source = index === 0 && [
          h("b", {}, event.actor),
          " in ",
          link,
          flag && [" ", h("span", { class: `flag ${flag.tone}` }, flag.text)],
          h("br"),
        ];
        return h("li", {}, eventTag(event), h("span", {}, source, event.text));
      });
    });
    return (
      lines.length > 0 &&
      h("section", { class: "story" }, h("h4", {}, `The story of ${approval}`), h("ul", { class: "events" }, lines))
    );
  }

  #showAll(): void {
    this.#form.reset();
    this.#form.requestSubmit();
  }

  #search(filter?: TimelineFilter): void {
    if (!filter && !this.#matches) return;
    const { first, steps } = this.#all;
    this.#matches = filter && new Matches(this.#options.find, { ...filter, from: first, to: first + steps - 1 });
    this.#clear.hidden = !filter;
    this.#tell();
    this.timeline.show(this.#matches ?? this.#all);
  }

  #tell(error?: Error): void {
    const problem = error && h("span", { class: "flag bad" }, printableLines(error.message));
    fill(this.#status, problem ?? (this.#matches && progressOf(this.#matches)));
  }
}

function progressOf({ count, rest }: Matches): string {
  if (count === 0) return rest ? `Searching, at step ${rest.to}…` : "No steps match.";
  const found = `${count.toLocaleString("en")} ${count === 1 ? "step matches" : "steps match"}`;
  return rest ? `${found} so far, searched back to step ${rest.to}.` : `${found}, newest first.`;
}
