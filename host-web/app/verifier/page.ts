// The verifier page: a file goes in, and its verdict and timeline come out.

import { printable } from "../../../host-shared/base/values/printable.ts";
import type { PinOptions } from "../../../host-shared/proof/verify/pins.ts";
import { type DomChild, fill, h } from "../../ui/dom.ts";
import { WorkerConnection } from "./connection.ts";
import type { Findings } from "./inspector.ts";
import { pinForm } from "./pin-form.ts";
import { refusalScreen, welcome, working } from "./screens.ts";
import { StepBrowser } from "./step-browser.ts";
import { verdictView } from "./verdict.ts";

const picker: HTMLInputElement = h("input", { type: "file", hidden: true, onchange: () => take(picker.files) });
const choose = (): void => picker.click();
const another = h("button", { hidden: true, onclick: choose }, "Another file");
const main = h("main", {}, welcome(choose));
let connection: WorkerConnection | undefined;
/** They hold for every later file, until the reader changes them. */
let pins: PinOptions = {};

/** Moving the focus is what tells a screen reader of the new screen. */
function show(...screen: DomChild[]): void {
  fill(main, screen);
  another.hidden = !main.querySelector(".verdict");
  document.getElementById("outcome")?.focus();
}

function take(files?: FileList | null): void {
  const file = files?.[0];
  if (file) void examine(file);
  // Or choosing the same file again would not count as a change.
  picker.value = "";
}

function cancel(): void {
  connection?.close();
  connection = undefined;
  show(welcome(choose));
}

async function examine(file: File): Promise<void> {
  connection?.close();
  const own = new WorkerConnection();
  connection = own;
  const name = printable(file.name);
  const progress = working(name, cancel);
  show(progress.element);
  const found = await own.verify(file, pins, progress.show).catch((error: Error) => error);
  if (own !== connection) return;
  if (found instanceof Error || found.report.source === "unknown") {
    const problem = found instanceof Error ? found : found.report.failure;
    return show(refusalScreen(name, printable(problem?.message ?? ""), choose));
  }
  const form = pinForm(pins, (given) => {
    pins = given;
    void examine(file);
  });
  showFindings(own, found, name, form);
}

function showFindings(own: WorkerConnection, findings: Findings, name: string, form: DomChild): void {
  const { report, held } = findings;
  const steps = new StepBrowser(own, findings);
  const showStep = (step?: number): DomChild =>
    step !== undefined &&
    step >= report.from &&
    step < report.from + held &&
    h("button", { onclick: () => steps.reveal(step) }, `Show step ${step}`);
  show(verdictView(findings, name, form, showStep), held > 0 && steps.element);
  steps.start();
}

function onDrag(event: DragEvent): void {
  // Dragged text is left to the fields.
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.toggle("dragging", event.type === "dragover");
  if (event.type === "drop") take(event.dataTransfer.files);
}

for (const type of ["dragover", "dragleave", "drop"] as const) document.addEventListener(type, onDrag);
const masthead = h(
  "header",
  { class: "masthead" },
  h("h1", {}, "Counterfoil ", h("span", {}, "verifier")),
  another,
  picker,
);
document.body.append(h("div", { class: "page" }, masthead, main));
