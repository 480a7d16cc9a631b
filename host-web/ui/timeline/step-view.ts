import { printable } from "../../../host-shared/base/values/printable.ts";
import type { Section, StepAccount } from "../../../host-shared/proof/audit/step-account.ts";
import { type DomChild, facts, h } from "../dom.ts";
import { eventTag } from "./event-tag.ts";

/** A longer section waits for a click, since laying out megabytes of text stalls the page. */
const SHOWN_CHARACTERS = 20_000;

const calendar = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });

/** An unverified entry can hold anything where text should be. */
const text = (value: unknown): string => printable(typeof value === "string" ? value : (JSON.stringify(value) ?? ""));
const code = (value: unknown): DomChild => value !== null && h("code", {}, text(value));

/**
 * One step in full: what happened, what was asked, sent and seen, and its receipt. A `story` replaces its events, and `extras` go below.
 * @example fill(pane, stepView(await describeStep(history, 12), undefined, widgets));
 */
export function stepView(
  { receipt, input, events, sections }: StepAccount,
  story?: DomChild,
  ...extras: DomChild[]
): HTMLElement {
  const { role, name } = input.actor;
  const actor = name === undefined ? text(role) : `${text(name)} (${text(role)})`;
  return h(
    "article",
    { class: "step" },
    h("h3", {}, `Step ${receipt.sequence} `, code(receipt.intent)),
    h("p", { class: "muted" }, `By ${actor}, ${calendar.format(receipt.timestamp)}`),
    story ||
      h(
        "ul",
        { class: "events" },
        events.map((event) => h("li", {}, eventTag(event), " ", h("span", {}, event.text))),
      ),
    extras,
    sections.map(sectionView),
    h("h4", {}, "Receipt"),
    facts([
      ["dApp", code(receipt.dappId)],
      ["Code", code(receipt.codeHash)],
      ["Used", [receipt.capabilitiesUsed].flat().map(text).join(", ")],
      ["Hash", code(receipt.receiptHash)],
      ["Follows", code(receipt.previousReceiptHash)],
      ["State after", code(receipt.nextStateRoot)],
      ["Signature", code(receipt.signature)],
    ]),
  );
}

function sectionView({ title, lines }: Section): DomChild {
  const whole = lines.join("\n");
  const block = h("pre", {}, whole.slice(0, SHOWN_CHARACTERS));
  const showAll = (): void => {
    block.textContent = whole;
    more.remove();
  };
  const more = h(
    "button",
    { type: "button", onclick: showAll },
    `Show all ${whole.length.toLocaleString("en")} characters`,
  );
  return [h("h4", {}, title), block, whole.length > SHOWN_CHARACTERS && more];
}
