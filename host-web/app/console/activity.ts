import type { AuditEvent } from "../../../host-shared/proof/audit/event.ts";
import type { StepAccount } from "../../../host-shared/proof/audit/step-account.ts";
import { type DomChild, fill, h } from "../../ui/dom.ts";
import { stepView } from "../../ui/timeline/step-view.ts";
import { Timeline } from "../../ui/timeline/timeline.ts";
import type { Issue } from "../../ui/widgets/form.ts";
import { render } from "../../ui/widgets/render.ts";
import { emptyNotice, failureNotice } from "./notices.ts";
import type { ConsoleSession } from "./session.ts";
import { screenOf } from "./step-widgets.ts";

/** The live timeline, with the open step beside it. */
export class Activity {
  readonly element: HTMLElement;
  readonly #session: ConsoleSession;
  readonly #timeline = new Timeline({ load: (from, to) => this.#events(from, to), onSelect: (n) => this.#open(n) });
  readonly #pane = h("div", { class: "pane", role: "group", "aria-label": "The open step", tabindex: 0 });
  readonly #onIntent: Issue;
  #steps = 0;
  #opened?: number;

  constructor(session: ConsoleSession, onIntent: Issue) {
    this.#onIntent = onIntent;
    this.#session = session;
    fill(this.#pane, emptyNotice("Choose a step", "It opens to what was seen, asked and sent, and its receipt."));
    this.element = h("div", { class: "card two-panes" }, this.#timeline.element, this.#pane);
  }

  update(steps: number = this.#steps): void {
    this.#steps = steps;
    // While hidden it cannot scroll, and so would lose its place at the end.
    if (this.element.checkVisibility()) this.#timeline.setSteps(0, steps, { follow: true });
  }

  async #events(from: number, to: number): Promise<AuditEvent[]> {
    const events: AuditEvent[] = [];
    let cursor: string | undefined;
    do {
      const reply = await this.#session.call<{ events: AuditEvent[] }>("step.list", { from, to, limit: 1000, cursor });
      events.push(...reply.data.events);
      cursor = reply.cursor;
    } while (cursor);
    return events;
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
    if (account.outcome.widgets.length === 0) return stepView(account);
    const screen = h("div");
    render(screen, await screenOf(this.#session, account), { headingLevel: 4, onIntent: this.#onIntent });
    return stepView(account, screen);
  }
}
