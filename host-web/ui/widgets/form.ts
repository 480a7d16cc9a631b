import { isObject, type Json, type JsonObject } from "../../../host-shared/base/values/json.ts";
import { printableLines } from "../../../host-shared/base/values/printable.ts";
import { type DomChild, h } from "../dom.ts";
import { arrayOf, fieldLabelOf, lineOf } from "./values.ts";
import { emptyView } from "./views.ts";

/** What a form asks for. Drawing a form runs nothing: its host decides whether to. */
export type FormIntent = { action: string; payload: JsonObject };

/** Returns a promise if the host tells how the intent ends. */
export type Issue = (intent: FormIntent) => unknown;

/** `read` gives nothing for a field that is left out, and throws the words for one that is wrong. */
type Field = { control: HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement; read(): Json | undefined };

const MAX_INPUTS = 64;
const MAX_OPTIONS = 500;

function choice(choices: [label: string, value: Json][], required: boolean): Field {
  const options = choices.map(([label], index) => h("option", { value: index }, label));
  const control = h("select", { required }, h("option", { value: "" }), options);
  return { control, read: () => choices[control.selectedIndex - 1]?.[1] };
}

function wholeNumber(value: unknown): number {
  if (Number.isSafeInteger(value)) return value as number;
  throw new Error("Numbers must be whole, and of at most 15 digits.");
}

const parseJson = (text: string): Json =>
  JSON.parse(text, (_, value) => (typeof value === "number" ? wholeNumber(value) : value));

function fieldFor({ type, options }: Record<string, unknown>, required: boolean): Field {
  const named = arrayOf(options).filter((option) => typeof option === "string");
  if (named.length > 0 && named.length <= MAX_OPTIONS) {
    const choices = named.map((option): [string, Json] => [lineOf(option), option]);
    return choice(choices, required);
  }
  // A checkbox could not tell "no" from "leave it as it is".
  if (type === "boolean") return choice(Object.entries({ Yes: true, No: false }), required);
  const typed = (control: Field["control"], parse: (text: string) => Json): Field => {
    return { control, read: () => (control.value === "" ? undefined : parse(control.value)) };
  };
  if (type === "integer") return typed(h("input", { type: "number", required }), (text) => wholeNumber(Number(text)));
  if (type === "string") return typed(h("input", { type: "text", required, autocomplete: "off" }), String);
  return typed(h("textarea", { required, rows: 1, placeholder: "JSON", spellcheck: "false" }), parseJson);
}

/** A form that issues one intent at a time, and shows its refusal. `read` gives nothing while a field is wrong. */
export function intentForm(
  name: string,
  read: () => FormIntent | undefined,
  issue: Issue,
  ...body: DomChild[]
): HTMLElement {
  const refusal = h("p", { role: "alert" });
  const onsubmit = async (event: Event): Promise<void> => {
    event.preventDefault();
    const intent = element.ariaBusy ? undefined : read();
    if (!intent) return;
    // Disabling the controls would drop the focus.
    element.ariaBusy = "true";
    try {
      await issue(intent);
      refusal.remove();
    } catch (error) {
      refusal.textContent = printableLines(String(Object(error).message ?? error));
      element.append(refusal);
    }
    element.ariaBusy = null;
  };
  const element = h("form", { "data-form": name, onsubmit }, body);
  return element;
}

export function form({ action, inputs }: Record<string, unknown>, issue: Issue): DomChild {
  if (typeof action !== "string") return emptyView();
  // Controls get no `name`: one called `submit` or `parentNode` would shadow that member of its form.
  const fields = arrayOf(inputs)
    .slice(0, MAX_INPUTS)
    .filter(isObject)
    .flatMap((input) => {
      const { name, required } = input;
      return typeof name === "string" ? { name, ...fieldFor(input, required === true) } : [];
    });
  const readAll = (): FormIntent | undefined => {
    const entries: [string, Json][] = [];
    for (const { name, control, read } of fields) {
      try {
        const value = read();
        if (value !== undefined) entries.push([name, value]);
      } catch (error) {
        control.setCustomValidity((error as Error).message);
        control.addEventListener("input", () => control.setCustomValidity(""), { once: true });
        control.reportValidity();
        return undefined;
      }
    }
    return { action, payload: Object.fromEntries(entries) };
  };
  const labels = fields.map(({ name, control }) =>
    h("label", {}, h("span", {}, fieldLabelOf(name), !control.required && h("small", {}, " optional")), control),
  );
  const left = arrayOf(inputs).length - MAX_INPUTS;
  const note = left > 0 && h("p", { class: "cf-note" }, `${left} more inputs are not shown.`);
  // The title is the dApp's own wording, so the button names what will really run.
  const button = h("button", { type: "submit" }, "Run ", lineOf(action));
  return intentForm(lineOf(action), readAll, issue, labels, note, button);
}
