import type { Element } from "../contract/dom.ts";
import type { Page, Unit } from "../contract/page.ts";
import { isControl } from "../static/forms/control-types.ts";
import type { Controls } from "../static/forms/controls.ts";
import { currentState } from "./fields.ts";

/** A page whose units follow its controls. Rereading looks only at those that have changed. */
export function livePage(facts: Omit<Page, "reread">, allControls: readonly Controls[]): Page {
  const first = facts.units;
  let indexes: Map<Element, number> | undefined;

  function update(units: Unit[], index: number): void {
    const unit = units[index] as Unit;
    const now = unit.source && currentState(first[index] as Unit, unit.source);
    const isSame = now?.value === unit.value && now?.description === unit.description;
    if (now && !(isSame && now.states.join() === unit.states.join())) units[index] = { ...unit, ...now };
    if (unit.role === "select") for (let at = index + 1; units[at]?.parent === index; at++) update(units, at);
  }

  function after(previous: readonly Unit[]): Unit[] {
    indexes ??= indexControls(first);
    const units = previous.slice();
    const stale = new Set<number>();
    for (const controls of allControls) {
      for (const element of controls.changed) {
        const index = indexes.get(element);
        if (index !== undefined) stale.add(element.tag === "option" ? (first[index] as Unit).parent : index);
      }
    }
    for (const index of stale) update(units, index);
    return units;
  }

  const pageOf = (units: readonly Unit[]): Page => ({ ...facts, units, reread: () => pageOf(after(units)) });
  return pageOf(first);
}

function indexControls(units: readonly Unit[]): Map<Element, number> {
  const indexes = new Map<Element, number>();
  units.forEach(({ role, source }, index) => {
    if (source && role !== "text" && (role === "option" || isControl(source.element)))
      indexes.set(source.element, index);
  });
  return indexes;
}
