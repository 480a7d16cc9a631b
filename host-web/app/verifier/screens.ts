// What the page shows before it has a verdict.

import type { Progress } from "../../../host-shared/proof/verify/verify.ts";
import { type DomChild, h } from "../../ui/dom.ts";
import { LEVELS } from "./verdict.ts";

const stage = (...children: DomChild[]): HTMLElement => h("section", { class: "card stage" }, children);
const title = (text: string): DomChild => h("h2", { id: "outcome", tabindex: -1 }, text);
const chooseButton = (onclick: () => void): DomChild => h("button", { class: "primary", onclick }, "Choose a file");

export function welcome(choose: () => void, pinForm: DomChild): DomChild {
  return [
    stage(
      title("Check what an agent did"),
      h("p", {}, "Drop an export or a step proof here. It is checked in this page, and never leaves your computer."),
      chooseButton(choose),
    ),
    h("div", { class: "card first-pins" }, pinForm),
    h(
      "div",
      { class: "card levels" },
      Object.values(LEVELS).map(({ name, claim }) =>
        h("div", {}, h("h3", {}, name), h("p", { class: "muted" }, claim)),
      ),
    ),
  ];
}

export function working(fileName: string, cancel: () => void): { element: DomChild; show(progress: Progress): void } {
  const bar = h("progress", { "aria-labelledby": "outcome" });
  const count = h("p", {}, "Opening the file");
  return {
    element: stage(title(`Verifying ${fileName}`), bar, count, h("button", { onclick: cancel }, "Cancel")),
    show({ steps, fraction }) {
      bar.value = fraction;
      count.textContent = `${steps.toLocaleString("en")} steps, ${Math.floor(fraction * 100)}%`;
    },
  };
}

export function refusalScreen(fileName: string, problem: string, choose: () => void): DomChild {
  return stage(
    title(`${fileName} cannot be verified`),
    h("p", { class: "flag bad" }, problem),
    h("p", {}, "An export is made with ", h("code", {}, "counterfoil export audit.cfx")),
    chooseButton(choose),
  );
}
