// The verifier page: a file goes in, and its verdict and timeline come out.

import { printable } from "../../../host-shared/base/values/printable.ts";
import type { PinOptions } from "../../../host-shared/proof/verify/pins.ts";
import { type DomChild, fill, h } from "../../ui/dom.ts";
import { WorkerConnection } from "./connection.ts";
import type { Findings } from "./inspector.ts";
import { pinsIn } from "./pin-files.ts";
import { pinForm, readPins } from "./pin-form.ts";
import { refusalScreen, welcome, working } from "./screens.ts";
import { StepBrowser } from "./step-browser.ts";
import { verdictView } from "./verdict.ts";

const picker: HTMLInputElement = h("input", {
  type: "file",
  multiple: true,
  hidden: true,
  onchange: () => take(picker.files),
});
const choose = (): void => picker.click();
const another = h("button", { hidden: true, onclick: choose }, "Another file");
const main = h("main");
let connection: WorkerConnection | undefined;
/** They hold for every later file, until the reader changes them. */
let pins: PinOptions = {};
let examined: File | undefined;

/** Moving the focus is what tells a screen reader of the new screen. */
function show(...screen: DomChild[]): void {
  fill(main, screen);
  another.hidden = !main.querySelector(".verdict");
  document.getElementById("outcome")?.focus();
}

function firstScreen(): DomChild {
  const form = pinForm(pins, "Pin and choose a file", (given) => {
    pins = given;
    choose();
  });
  form.open = Boolean(pins.key ?? pins.checkpoint);
  return welcome(choose, form);
}

/** Keys and checkpoints join the pins. Then the history among the files, or else the one on show, is verified. */
async function take(list?: FileList | null): Promise<void> {
  const files = [...(list ?? [])];
  // Or choosing the same file again would not count as a change.
  picker.value = "";
  if (files.length === 0) return;
  // What is typed on the first screen counts without its button, and a mistake there must not verify unpinned.
  const typed = main.querySelector<HTMLDetailsElement>(".first-pins > details");
  const given = typed ? readPins(typed) : pins;
  if (!given) return;
  pins = given;
  for (const file of files) {
    const found = await pinsIn(file).catch(() => undefined);
    const checkpoint = [pins.checkpoint, found?.checkpoint].filter(Boolean).join("\n") || undefined;
    if (found) pins = { key: found.key ?? pins.key, checkpoint };
    else examined = file;
  }
  if (examined) void examine(examined);
  else show(firstScreen());
}

function cancel(): void {
  connection?.close();
  connection = undefined;
  examined = undefined;
  show(firstScreen());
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
  const form = pinForm(pins, "Verify again", (given) => {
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
  if (event.type === "drop") void take(event.dataTransfer.files);
}

for (const type of ["dragover", "dragleave", "drop"] as const) document.addEventListener(type, onDrag);
const masthead = h(
  "header",
  { class: "masthead" },
  h("h1", {}, "Counterfoil ", h("span", {}, "verifier")),
  another,
  picker,
);
fill(main, firstScreen());
document.body.append(h("div", { class: "page" }, masthead, main));
