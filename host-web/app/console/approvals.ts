import { printable } from "../../../host-shared/base/values/printable.ts";
import type { Review } from "../../../host-shared/catalog/tools/approvals.ts";
import { type DomChild, fill, h } from "../../ui/dom.ts";
import { emptyNotice, failureNotice, until } from "./notices.ts";
import type { ConsoleSession } from "./session.ts";

/** The lines under the request's own `Changed:` heading. All that a caller wrote is indented, so none can pose as it. */
const CHANGED = /(?<=^Changed:\n)((?: {2}.*\n?)+)/m;

/** Pending requests. A card keeps its place once decided, so that another never slides under the pointer. */
export class ApprovalCards {
  readonly element: HTMLElement;
  readonly #session: ConsoleSession;
  readonly #empty = h(
    "div",
    { class: "card" },
    emptyNotice(
      "Nothing awaits a decision",
      "When an agent or a reply asks to send something, the exact request appears here.",
    ),
  );
  readonly #cards = new Map<string, { card: HTMLElement; controls: HTMLFieldSetElement }>();

  constructor(session: ConsoleSession) {
    this.#session = session;
    this.element = h("div", { class: "stack" }, this.#empty);
  }

  /** Resolves to how many are pending. */
  async update(): Promise<number> {
    const { approvals } = await this.#session.ask<{ approvals: Review[] }>("approval.list");
    const pending = new Set(approvals.map(({ id }) => id));
    for (const review of approvals) if (!this.#cards.has(review.id)) this.#add(review);
    for (const [id, { card, controls }] of this.#cards) {
      if (pending.has(id)) continue;
      controls.disabled = true;
      card.classList.add("closed");
      fill(card.querySelector(".tag") as Element, "Closed");
    }
    this.#empty.hidden = this.#cards.size > 0;
    return pending.size;
  }

  /** Drops the cards that are no longer pending. */
  tidy(): void {
    for (const [id, { card }] of this.#cards) {
      if (!card.classList.contains("closed")) continue;
      card.remove();
      this.#cards.delete(id);
    }
    this.#empty.hidden = this.#cards.size > 0;
  }

  #add({ id, actor, dappId, expires, request }: Review): void {
    const reason = h("input", { type: "text", autocomplete: "off" });
    const outcome = h("div", { class: "outcome", role: "status", tabindex: -1 });
    const decide = async (decision: "approve" | "reject"): Promise<void> => {
      controls.disabled = true;
      try {
        fill(outcome, await this.#decide(id, decision, reason.value.trim()));
      } catch (error) {
        fill(outcome, failureNotice(error));
        controls.disabled = card.classList.contains("closed");
      }
      outcome.focus();
    };
    // It is no form, so that Enter in the reason decides nothing.
    const controls = h(
      "fieldset",
      { class: "controls", "aria-label": `Decide ${id}`, hidden: !this.#session.mayDecide },
      h("label", {}, "Reason, for the log", reason),
      h("button", { type: "button", onclick: () => decide("reject") }, "Reject"),
      h("button", { type: "button", class: "primary", onclick: () => decide("approve") }, "Approve once"),
    );
    const asker = printable(`${actor.name ?? actor.role}${dappId ? `, through the dApp ${dappId}` : ""}`);
    const card = h(
      "article",
      { class: "card approval" },
      h(
        "header",
        {},
        h("h3", {}, `${id}: asked by ${asker}`),
        h("span", { class: "tag" }, `Pending ${until(expires)}`),
      ),
      requestView(request),
      controls,
      this.#session.mayDecide ? outcome : cannotDecide(id),
    );
    this.#cards.set(id, { card, controls });
    this.element.append(card);
  }

  async #decide(id: string, decision: "approve" | "reject", reason: string): Promise<DomChild> {
    const { next } = await this.#session.call("approval.decide", { id, decision, reason: reason || undefined });
    if (decision === "reject") return `Rejected ${id}. Nothing is sent.`;
    if (!next) return `Approved ${id}. It is sent once, when its caller takes it up.`;
    // The operator's own request has no agent waiting to send it.
    await this.#session.call("operation.wait", next.arguments);
    return `Approved ${id}, and sent it.`;
  }
}

function requestView(request: string): HTMLElement {
  const [line = ""] = request.split("\n", 1);
  const parts = request.slice(line.length).split(CHANGED);
  const marked = parts.map((part, index) => (index % 2 === 1 ? h("mark", {}, part) : part));
  return h("pre", {}, h("b", {}, line), marked);
}

const cannotDecide = (id: string): HTMLElement =>
  h(
    "p",
    { class: "muted" },
    "This console was not started at a terminal, so it cannot decide. At one, run ",
    h("code", {}, `counterfoil approve ${id}`),
  );
