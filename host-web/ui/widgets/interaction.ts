// What outlasts a drawing: the focus, and the memory of a submit that has just happened.

import { DOUBLE_CLICK_MS } from "../repeat-clicks.ts";

const submitted = new WeakMap<Element, number>();

/** Returns true for a submit that follows another at once, with nothing typed between. The form may be a new one. */
export function isRepeatSubmit(element: Element): boolean {
  const now = performance.now();
  const last = submitted.get(element);
  if (last === undefined) element.addEventListener("input", () => submitted.delete(element), { once: true });
  else if (now - last < DOUBLE_CLICK_MS) return true;
  submitted.set(element, now);
  return false;
}

/** Redraws. A focus that was inside goes to the same form's first control, or else to the new screen. */
export function keepingFocus(element: Element, redraw: () => void): void {
  const focused = (element.getRootNode() as Partial<DocumentOrShadowRoot>).activeElement;
  const wasInside = focused && focused !== element && element.contains(focused);
  const name = focused?.closest("form")?.dataset.form;
  redraw();
  if (!wasInside) return;
  const form = [...element.querySelectorAll("form")].find(({ dataset }) => dataset.form === name);
  ((form?.elements[0] ?? element.firstElementChild) as HTMLElement).focus();
}
