// What an operator is shown of a form before approving it: the fields that differ from what the page supplied.

import type { FieldChange } from "../../../net/http/http.ts";
import { attribute, type Element } from "../../contract/dom.ts";
import { createControls } from "./control-state.ts";
import type { Controls, Source } from "./controls.ts";
import { optionLabel } from "./options.ts";

/** A control's accessible name, where the caller knows it. */
export type LabelOf = (control: Element) => string | undefined;

const MASK = "••••••••";

export const nameOf = (control: Element, labelOf: LabelOf | undefined): string =>
  labelOf?.(control) || attribute(control, "name") || attribute(control, "id") || control.tag;

/** `source.element` is the form. A radio group is one field, and passwords and secrets are masked. */
export function changedFields({ element: form, document: tree, controls }: Source, labelOf?: LabelOf): FieldChange[] {
  const defaults = createControls(tree);

  function shown(state: Controls, control: Element): string {
    const type = state.typeOf(control);
    if (type === "checkbox") return state.isChecked(control) ? "on" : "off";
    if (type === "select") return state.selectionOf(control).map(optionLabel).join(", ");
    if (type !== "radio") return state.valueOf(control);
    const checked = state.groupOf(control).find((radio) => state.isChecked(radio));
    return checked ? labelOf?.(checked) || state.valueOf(checked) : "";
  }

  /** Two choices may read alike and still differ. */
  function isChanged(control: Element, type: string): boolean {
    if (type === "radio") return controls.isChecked(control) && !defaults.isChecked(control);
    if (type !== "select") return shown(controls, control) !== shown(defaults, control);
    const [before, after] = [defaults.selectionOf(control), controls.selectionOf(control)];
    return before.length !== after.length || before.some((option, index) => option !== after[index]);
  }

  return controls.controlsOf(form).flatMap((control) => {
    const type = controls.typeOf(control);
    if (controls.authorOf(control) === "page" || !isChanged(control, type)) return [];
    const show = (state: Controls): string => {
      const text = shown(state, control);
      return text && (type === "password" || state.authorOf(control) === "secret") ? MASK : text;
    };
    return { label: nameOf(control, type === "radio" ? undefined : labelOf), from: show(defaults), to: show(controls) };
  });
}
