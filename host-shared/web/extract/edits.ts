// A page after its controls have changed. Only those controls are read again.

import type { Page, Unit } from "../contract/page.ts";
import type { ControlSnapshot, Handle, Snapshot } from "../contract/snapshot.ts";
import { currentState, optionStates } from "./fields.ts";

/** A page's units before any edit, and which of them each control is. */
type FirstReading = { units: readonly Unit[]; indexes: Map<Handle, number> };

const firstReadings = new WeakMap<Snapshot["frames"], FirstReading>();

/** The snapshot must have the same frames as the page's. */
export function withEdits(page: Page, snapshot: Snapshot): Page {
  const first = firstReadings.get(snapshot.frames) ?? firstReadingOf(page);
  firstReadings.set(snapshot.frames, first);
  const units = page.units.slice();

  function update(index: number, changes: Partial<Unit>): void {
    const unit = units[index] as Unit;
    const now = { ...unit, ...changes };
    const isSame = now.value === unit.value && now.description === unit.description;
    if (!isSame || now.states.join() !== unit.states.join()) units[index] = now;
  }

  function updateOptions(select: number, { options = [] }: ControlSnapshot): void {
    const byHandle = new Map(options.map((option) => [option.handle, option]));
    for (let at = select + 1; units[at]?.parent === select; at++) {
      const option = byHandle.get(units[at]?.handle as Handle);
      if (option) update(at, { states: optionStates(option) });
    }
  }

  for (const [handle, index] of first.indexes) {
    const control = snapshot.controls.get(handle);
    if (!control || control === page.snapshot.controls.get(handle)) continue;
    update(index, currentState(first.units[index] as Unit, control));
    if (control.options) updateOptions(index, control);
  }
  return { ...page, units, snapshot };
}

function firstReadingOf({ units, snapshot }: Page): FirstReading {
  const indexes = new Map<Handle, number>();
  units.forEach(({ role, handle }, index) => {
    if (handle === undefined || role === "text") return;
    const control = snapshot.controls.get(handle);
    if (control && control.type !== "form") indexes.set(handle, index);
  });
  return { units, indexes };
}
