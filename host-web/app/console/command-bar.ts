import { printable } from "../../../host-shared/base/values/printable.ts";
import type { Layout } from "../../../host-shared/base/values/widgets.ts";
import type { StepAccount } from "../../../host-shared/proof/audit/step-account.ts";
import type { Interpretation } from "../../../host-shared/vault/say/say.ts";
import { fill, h } from "../../ui/dom.ts";
import { type FormIntent, render } from "../../ui/widgets/render.ts";
import { failureNotice } from "./notices.ts";
import type { ConsoleSession } from "./session.ts";
import { screenOf } from "./step-widgets.ts";

/** An action's name, and then JSON or nothing. */
const INTENT = /^([a-z][\w-]*(?:\.[\w-]+)+)\s*([{[].*)?$/s;
const NO_LAYOUT: Layout = { kind: "empty", regions: { workspace: [], sidebar: [], dock: [], statusbar: [] } };
const STARTERS = ["note {text}", "list notes", "list contacts", "show all balances"];

/** Takes plain words or an intent, and shows what came of it. */
export class CommandBar {
  readonly element: HTMLElement;
  readonly #session: ConsoleSession;
  readonly #input = h("input", {
    type: "text",
    "aria-label": "Command",
    placeholder: 'Say what you want, or: notes.add {"text":"Buy stamps"}',
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
  });
  readonly #answer = h("div", { class: "stack outcome", "aria-live": "polite" });
  readonly #problem = h("div", { class: "outcome" });
  readonly #screen = h("div");
  readonly #stub = h("p", { class: "choices muted" });
  readonly #run = h("button", { type: "submit", class: "primary" }, "Run");

  constructor(session: ConsoleSession) {
    this.#session = session;
    const onsubmit = (event: Event): void => {
      event.preventDefault();
      this.#enter(this.#input.value.trim());
    };
    fill(this.#answer, this.#suggestions(STARTERS));
    const form = h("form", { class: "command", onsubmit }, this.#input, this.#run);
    this.element = h("section", { class: "stack", "aria-label": "Command bar" }, form, this.#problem, this.#answer);
  }

  /** Runs what a form asks for. A refusal is for that form to show, beside what was typed into it. */
  async issue(intent: FormIntent): Promise<void> {
    await this.#runIntent(intent);
    fill(this.#problem);
    this.#stub.scrollIntoView({ block: "nearest" });
  }

  #enter(text: string): void {
    if (text === "") return;
    const [, action, payload = "{}"] = INTENT.exec(text) ?? [];
    void this.#inTurn(async () => {
      fill(this.#answer);
      this.#input.select();
      // The JSON goes as it was typed, for the kernel to read without rounding or dropping anything.
      await (action ? this.#runIntent({ action }, { payload }) : this.#say(text));
      // A command that has run leaves the bar, so that a second press has nothing to send.
      if (this.#screen.isConnected && this.#input.value.trim() === text) this.#input.value = "";
    });
  }

  async #inTurn(work: () => Promise<void>): Promise<void> {
    if (this.#run.disabled) return;
    this.#run.disabled = true;
    fill(this.#problem);
    await work().catch((error) => fill(this.#problem, failureNotice(error)));
    this.#run.disabled = false;
    this.#input.focus();
  }

  async #say(text: string): Promise<void> {
    const meaning = await this.#session.ask<Interpretation>("say.interpret", { text });
    if (meaning.status !== "unclear") {
      if (meaning.status === "sure") return this.#runIntent(meaning.intent);
      return fill(this.#answer, this.#confirmation(meaning.intent));
    }
    const choices = meaning.suggestions.length > 0 && this.#suggestions(meaning.suggestions);
    const reason = h("p", {}, printable(meaning.reason), " Nothing was run.");
    fill(this.#answer, h("div", { class: "callout accent" }, reason, choices));
  }

  /** A suggestion goes into the bar with its first `{slot}` selected, and runs nothing. */
  #suggestions(phrases: string[]): HTMLElement {
    const offer = (phrase: string): void => {
      const slot = /\{\w+\}/.exec(phrase);
      this.#input.value = phrase;
      this.#input.focus();
      if (slot) this.#input.setSelectionRange(slot.index, slot.index + slot[0].length);
    };
    return h(
      "p",
      { class: "choices" },
      "Try",
      ...phrases.map((phrase) => chip(printable(phrase), () => offer(phrase))),
    );
  }

  #confirmation(intent: FormIntent): HTMLElement {
    const confirm = async (): Promise<void> => {
      await this.#runIntent(intent);
      this.#input.value = "";
    };
    const yes = h("button", { type: "button", class: "primary", onclick: () => this.#inTurn(confirm) }, "Yes, run it");
    const no = h("button", { type: "button", onclick: () => this.#dismiss() }, "Cancel");
    return h(
      "div",
      { class: "callout warn" },
      h("p", {}, "This is a guess, and it would make a change. Is it what you meant?"),
      h("pre", {}, printable(`${intent.action} ${JSON.stringify(intent.payload)}`)),
      h("p", { class: "choices" }, yes, no),
    );
  }

  #dismiss(): void {
    fill(this.#answer);
    this.#input.focus();
  }

  async #runIntent(input: Partial<FormIntent>, typed?: { payload: string }): Promise<void> {
    const { data, receipt } = await this.#session.call("intent.run", input, typed);
    // The step has happened, so failing to fetch its widgets must not read as its failure.
    const screen = await this.#session
      .ask<StepAccount>("step.show", { step: receipt?.sequence })
      .then((account) => screenOf(this.#session, account, data))
      .catch(() => ({ result: data, widgets: [], layout: NO_LAYOUT }));
    if (!this.#screen.isConnected) fill(this.#answer, this.#screen, this.#stub);
    render(this.#screen, screen, { onIntent: (intent) => this.issue(intent) });
    fill(
      this.#stub,
      h("span", { class: "tag good" }, `Step ${receipt?.sequence}`),
      h("code", {}, printable(input.action ?? "")),
      h("code", { title: "The start of its receipt's hash" }, receipt?.receiptHash.slice(0, 8)),
      chip("Dismiss", () => this.#dismiss()),
    );
  }
}

const chip = (label: string, onclick: () => void): HTMLElement =>
  h("button", { type: "button", class: "chip", onclick }, label);
