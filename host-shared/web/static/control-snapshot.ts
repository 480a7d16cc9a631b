// What a snapshot says of a control, and what the control can do while no script runs.

import { CONTROL_ACTIONS, TYPING } from "../contract/control-actions.ts";
import { type Element, hasAttribute } from "../contract/dom.ts";
import { type ControlSnapshot, type FrameSnapshot, handleOf, type NodeAction } from "../contract/snapshot.ts";
import { BUTTON_TYPES } from "./forms/control-types.ts";
import type { Controls } from "./forms/controls.ts";
import { optionLabel } from "./forms/options.ts";

export const CONTROL_TAGS = ["input", "button", "select", "textarea", "form"];

const NONE: readonly NodeAction[] = [];
/** A plain button does nothing without a script. */
const ACTIONS = new Map(CONTROL_ACTIONS).set("button", NONE);

export type LiveFrame = { frame: FrameSnapshot; controls: Controls; hasScripts(): boolean };

export function snapshotOfControl(element: Element, { frame, controls, hasScripts }: LiveFrame): ControlSnapshot {
  const type = controls.typeOf(element);
  if (type === "form") {
    const button = controls.defaultButtonOf(element);
    return { type, actions: ["submit"], submitter: button ? handleOf(frame, button) : undefined };
  }
  const owner = controls.ownerOf(element);
  const isButton = BUTTON_TYPES.has(type) || type === "file";
  const isDisabled = controls.isDisabled(element);
  // Where there are scripts, a field outside any form is there for them to read.
  const isInert = type === "button" || (!owner && (isButton || hasScripts()));
  const actions = ACTIONS.get(type) ?? (hasAttribute(element, "readonly") ? ["press"] : TYPING);
  const control: ControlSnapshot = {
    type,
    actions: isDisabled || (isButton && isInert) ? NONE : actions,
    isDisabled,
    isInert,
    complaint: controls.complaintOf(element),
    form: owner ? handleOf(frame, owner) : undefined,
  };
  if (type === "checkbox" || type === "radio") control.isChecked = controls.isChecked(element);
  else if (type === "password") control.isFilled = controls.valueOf(element) !== "";
  else if (type === "select") {
    control.options = controls.optionsOf(element).map((option) => ({
      handle: handleOf(frame, option),
      label: optionLabel(option),
      isSelected: controls.isSelected(option),
      isDisabled: controls.isDisabled(option),
    }));
  } else if (!BUTTON_TYPES.has(type)) control.value = controls.valueOf(element);
  return control;
}
