import { printable } from "../../../host-shared/base/values/printable.ts";
import type { StepAccount } from "../../../host-shared/proof/audit/step-account.ts";
import type { Interpretation } from "../../../host-shared/vault/say/say.ts";
import { type DomChild, fill, h } from "../../ui/dom.ts";
import type { FormIntent } from "../../ui/widgets/render.ts";
import { failureNotice } from "./notices.ts";
import type { ConsoleSession } from "./session.ts";
import { stepWidgets } from "./step-widgets.ts";

/** An action's name, and then JSON or nothing. */
const INTENT = /^([a-z][\w-]*(?:\.[\w-]+)+)\s*([{[].*)?$/s;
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

  issue(intent: FormIntent): void {
    void this.#show(() => this.#runIntent(intent));
  }

  #enter(text: string): void {
    if (text === "") return;
    const [, action, payload = "{}"] = INTENT.exec(text) ?? [];
    void this.#show(() => {
      fill(this.#answer);
      this.#input.select();
      // The JSON goes as it was typed, for the kernel to read without rounding or dropping anything.
      return action ? this.#runIntent({ action }, { payload }) : this.#say(text);
    });
  }

  /** One at a time, so that a double click does not send twice. */
  async #show(work: () => Promise<DomChild>): Promise<void> {
    if (this.#run.disabled) return;
    this.#run.disabled = true;
    fill(this.#problem);
    // After a failure the last answer stays, with whatever was typed into its form.
    await work().then(
      (view) => fill(this.#answer, view),
      (error) => fill(this.#problem, failureNotice(error)),
    );
    this.#run.disabled = false;
    this.#input.focus();
  }

  async #say(text: string): Promise<DomChild> {
    const meaning = await this.#session.ask<Interpretation>("say.interpret", { text });
    if (meaning.status !== "unclear") {
      return meaning.status === "sure" ? this.#runIntent(meaning.intent) : this.#confirmation(meaning.intent);
    }
    const choices = meaning.suggestions.length > 0 && this.#suggestions(meaning.suggestions);
    return h("div", { class: "callout accent" }, h("p", {}, printable(meaning.reason), " Nothing was run."), choices);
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
    const yes = h("button", { type: "button", class: "primary", onclick: () => this.issue(intent) }, "Yes, run it");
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

  async #runIntent(input: Partial<FormIntent>, typed?: { payload: string }): Promise<DomChild> {
    const { data, receipt } = await this.#session.call("intent.run", input, typed);
    const step = receipt?.sequence;
    const account = await this.#session.ask<StepAccount>("step.show", { step });
    const dismiss = (): void => this.#dismiss();
    const hash = h("code", { title: "The start of its receipt's hash" }, account.receipt.receiptHash.slice(0, 8));
    const signed = [h("span", { class: "tag good" }, `Step ${step}`), h("code", {}, account.receipt.intent)];
    const stub = h("p", { class: "choices muted" }, signed, hash, chip("Dismiss", dismiss));
    return [await stepWidgets(this.#session, account, 2, data), stub];
  }
}

const chip = (label: string, onclick: () => void): HTMLElement =>
  h("button", { type: "button", class: "chip", onclick }, label);
