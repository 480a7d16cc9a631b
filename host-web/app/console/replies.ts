import type { JsonObject } from "../../../host-shared/base/values/json.ts";
import { printable, printableLines } from "../../../host-shared/base/values/printable.ts";
import { MEANINGS, MODES } from "../../../host-shared/features/mail/reply-modes.ts";
import type { RoundView, StatusView } from "../../../host-shared/features/mail/reply-views.ts";
import { type DomChild, facts, fill, h } from "../../ui/dom.ts";
import { emptyNotice, failureNotice } from "./notices.ts";
import type { ConsoleSession } from "./session.ts";

const PAGE = 20;
const TONES: Record<string, string> = { completed: "good", failed: "bad", unknown: "bad", prepared: "warn" };

/** The rules, the mode and the newest rounds. Drafts are decided among the approvals. */
export class Replies {
  readonly element: HTMLElement;
  readonly #session: ConsoleSession;
  readonly #review: () => void;
  readonly #problem = h("div", { class: "outcome" });
  readonly #status = h("section", { class: "card access" });
  readonly #rounds = h("div", { class: "stack" });
  readonly #older = h(
    "button",
    { type: "button", hidden: true, onclick: () => this.#showOlder() },
    "Show older rounds",
  );
  #limit = PAGE;
  #shown = { status: "", rounds: "" };

  constructor(session: ConsoleSession, review: () => void) {
    this.#session = session;
    this.#review = review;
    this.element = h("div", { class: "stack" }, this.#problem, this.#status, this.#rounds, this.#older);
  }

  /** Asks nothing while it is hidden, since asking makes the daemon load the runtime. */
  async update(): Promise<void> {
    if (this.element.closest("[hidden]")) return;
    const [status, { rounds }] = await Promise.all([
      this.#session.ask<StatusView>("reply.status"),
      this.#session.ask<{ rounds: RoundView[] }>("reply.list", { limit: this.#limit + 1 }),
    ]);
    this.#older.hidden = rounds.splice(this.#limit).length === 0;
    const shown = { status: JSON.stringify(status), rounds: JSON.stringify(rounds) };
    const focused = document.activeElement?.id;
    if (shown.status !== this.#shown.status) fill(this.#status, this.#statusView(status));
    if (shown.rounds !== this.#shown.rounds) fill(this.#rounds, ...rounds.map((round) => this.#round(round)));
    this.#shown = shown;
    if (focused) document.getElementById(focused)?.focus();
  }

  async #showOlder(): Promise<void> {
    this.#limit += PAGE;
    await this.update().catch((error) => fill(this.#problem, failureNotice(error)));
  }

  async #change(entry: string, input?: JsonObject): Promise<void> {
    try {
      await this.#session.call(entry, input);
      fill(this.#problem);
      await this.update();
    } catch (error) {
      fill(this.#problem, failureNotice(error));
    }
  }

  #statusView({ mode, terms, sentInLastDay }: StatusView): DomChild {
    if (!terms)
      return emptyNotice(
        "Automatic replies are off",
        "To arm them, run ",
        h("code", {}, "counterfoil reply arm SENDER"),
      );
    const choose = (chosen: StatusView["mode"]): HTMLElement => {
      const onclick = (): unknown =>
        (chosen !== "live" || confirm("Send new drafts without approval?")) &&
        this.#change("reply.mode", { mode: chosen });
      const isCurrent = chosen === mode;
      return h(
        "button",
        {
          type: "button",
          id: `mode:${chosen}`,
          class: isCurrent && "primary",
          "aria-pressed": String(isCurrent),
          onclick,
        },
        chosen,
      );
    };
    return [
      h("h3", {}, `Armed: ${MEANINGS[mode]}`),
      facts([
        ["Senders", printable(terms.senders.join(", "))],
        ["Accounts", printable(terms.accounts.join(", "))],
        ["Drafts by", terms.agent === undefined ? "the model" : printable(`agent ${terms.agent}`)],
        ["Sent", `${sentInLastDay} of at most ${terms.dailyCap} in the last 24 hours`],
      ]),
      h(
        "div",
        { class: "controls", role: "group", "aria-label": "Mode" },
        MODES.map(choose),
        h("button", { type: "button", onclick: () => this.#change("reply.disarm") }, "Disarm"),
      ),
    ];
  }

  #round({ id, status, to, subject, text, digest, note, problem, approval }: RoundView): HTMLElement {
    const about = Object.entries({ Subject: subject, Note: note, Problem: problem, Digest: digest });
    return h(
      "article",
      { class: approval ? "card approval" : "card approval closed" },
      h(
        "header",
        {},
        h("h3", {}, printable(`${id} to ${to}`)),
        h("span", { class: `tag ${TONES[status] ?? ""}` }, status),
      ),
      facts(about.map(([name, value]) => [name, value && h("span", { class: "lines" }, printableLines(value))])),
      text !== undefined && h("pre", {}, printableLines(text)),
      approval &&
        h(
          "div",
          { class: "controls" },
          h("button", { type: "button", id: `review:${id}`, onclick: this.#review }, `Decide ${approval}`),
        ),
    );
  }
}
