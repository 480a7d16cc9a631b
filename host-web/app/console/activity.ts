import type { StepAccount } from "../../../host-shared/proof/audit/step-account.ts";
import { type DomChild, fill, h } from "../../ui/dom.ts";
import { HistoryView } from "../../ui/timeline/history-view.ts";
import { allEvents, type FindEvents } from "../../ui/timeline/rows.ts";
import { stepView } from "../../ui/timeline/step-view.ts";
import type { Issue } from "../../ui/widgets/form.ts";
import { render } from "../../ui/widgets/render.ts";
import { emptyNotice, failureNotice } from "./notices.ts";
import type { ConsoleSession } from "./session.ts";
import { screenOf } from "./step-widgets.ts";

/** The live timeline, with the open step beside it. */
export class Activity {
  readonly element: HTMLElement;
  readonly #session: ConsoleSession;
  readonly #find: FindEvents = (filter) => this.#session.ask("step.page", filter);
  readonly #history = new HistoryView({
    find: this.#find,
    load: (from, to) => allEvents(this.#find, { from, to }),
    onSelect: (step) => this.#open(step),
  });
  readonly #pane = h("div", { class: "pane", role: "group", "aria-label": "The open step", tabindex: 0 });
  readonly #onIntent: Issue;
  #steps = 0;
  #opened?: number;

  constructor(session: ConsoleSession, onIntent: Issue) {
    this.#onIntent = onIntent;
    this.#session = session;
    fill(this.#pane, emptyNotice("Choose a step", "It opens to what was seen, asked and sent, and its receipt."));
    this.element = h(
      "div",
      { class: "card" },
      this.#history.controls,
      h("div", { class: "two-panes" }, this.#history.timeline.element, this.#pane),
    );
  }

  update(steps: number = this.#steps): void {
    this.#steps = steps;
    // While hidden it cannot scroll, and so would lose its place at the end.
    if (this.element.checkVisibility()) this.#history.setSteps(0, steps, { follow: true });
  }

  async #open(step: number): Promise<void> {
    this.#opened = step;
    const view = await this.#view(step).catch(failureNotice);
    if (this.#opened !== step) return;
    fill(this.#pane, view);
    this.#pane.scrollTop = 0;
  }

  async #view(step: number): Promise<DomChild> {
    const account = await this.#session.ask<StepAccount>("step.show", { step });
    const story = await this.#history.storyOf(account);
    if (account.outcome.widgets.length === 0) return stepView(account, story);
    const screen = h("div");
    render(screen, await screenOf(this.#session, account), { headingLevel: 4, onIntent: this.#onIntent });
    return stepView(account, story, screen);
  }
}
