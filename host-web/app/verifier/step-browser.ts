// The timeline, and the step that is open beside it.

import { printable } from "../../../host-shared/base/values/printable.ts";
import { REASONS } from "../../../host-shared/proof/verify/format-report.ts";
import type { Failure } from "../../../host-shared/proof/verify/report.ts";
import { type DomChild, fill, h } from "../../ui/dom.ts";
import { HistoryView } from "../../ui/timeline/history-view.ts";
import { stepView } from "../../ui/timeline/step-view.ts";
import { render } from "../../ui/widgets/render.ts";
import type { WorkerConnection } from "./connection.ts";
import type { Findings, OpenStep } from "./inspector.ts";
import { failureView } from "./verdict.ts";

export class StepBrowser {
  readonly element: HTMLElement;
  readonly #connection: WorkerConnection;
  readonly #findings: Findings;
  readonly #history: HistoryView;
  readonly #pane = h("section", { class: "pane", tabindex: 0, "aria-label": "Open step" });
  readonly #failures = new Map<number | undefined, Failure[]>();
  #wanted?: number;

  constructor(connection: WorkerConnection, findings: Findings) {
    this.#connection = connection;
    this.#findings = findings;
    for (const failure of findings.report.failures) {
      this.#failures.set(failure.step, [...(this.#failures.get(failure.step) ?? []), failure]);
    }
    this.#history = new HistoryView({
      find: (filter) => connection.find(filter),
      load: (from, to) => connection.events(from, to),
      onSelect: (step) => this.#open(step),
      flag: (step) => this.#flag(step),
    });
    const step = h("input", { type: "number", required: true });
    const onsubmit = (event: Event): void => {
      event.preventDefault();
      this.#history.select(step.valueAsNumber);
    };
    this.element = h(
      "section",
      { class: "card steps", "aria-labelledby": "timeline" },
      h(
        "header",
        {},
        h("h2", { id: "timeline" }, "Timeline"),
        h("form", { onsubmit }, h("label", {}, "Go to step", step)),
      ),
      this.#history.controls,
      h("div", { class: "two-panes" }, this.#history.timeline.element, this.#pane),
    );
  }

  /** Call once it is in the page. It opens the bad step, or else the first. */
  start(): void {
    const { report, held } = this.#findings;
    this.#history.setSteps(report.from, held);
    this.#history.select(report.failure?.step ?? report.from);
  }

  reveal(step: number): void {
    this.#history.select(step);
    this.#history.timeline.element.focus();
    this.element.scrollIntoView();
  }

  #flag(step: number): { text: string; tone: "bad" | "warn" } | undefined {
    const { report, unchecked } = this.#findings;
    if (this.#failures.has(step)) return { text: "Failed", tone: "bad" };
    if (step >= report.from + report.steps) return { text: "Not verified", tone: "warn" };
    return unchecked.has(step) ? { text: "Unchecked", tone: "warn" } : undefined;
  }

  #warning(step: number): DomChild {
    const failures = this.#failures.get(step);
    if (failures) return h("div", { class: "callout bad" }, failures.map(failureView));
    const why = this.#findings.unchecked.get(step);
    const text = why ? `Unchecked in part: ${REASONS[why] ?? why}.` : "Not verified: this is only what the file says.";
    return this.#flag(step) && h("p", { class: "callout warn" }, text);
  }

  async #open(step: number): Promise<void> {
    this.#wanted = step;
    const view = await this.#connection
      .step(step)
      .then(async (account) => stepView(account, await this.#history.storyOf(account), widgetsOf(account)))
      .catch(({ message }: Error) => h("p", {}, `Step ${step} cannot be read. ${printable(message)}`));
    if (step !== this.#wanted) return;
    fill(this.#pane, this.#warning(step), view);
    this.#pane.scrollTop = 0;
  }
}

function widgetsOf({ outcome, layout }: OpenStep): DomChild {
  if (!layout || !("result" in outcome)) return undefined;
  const screen = h("div", { class: "widgets" });
  render(screen, { ...outcome, layout }, { headingLevel: 5 });
  // There is no vault here for a form to reach.
  for (const control of screen.querySelectorAll("form :enabled")) control.setAttribute("disabled", "");
  return [h("h4", {}, "Shown"), screen];
}
