// Where scripts run, a unit's element and its row say more of which unit it is than its place does.

import type { Page, Unit } from "../contract/page.ts";
import { rowKeysOf } from "../contract/row-keys.ts";

/** A page's units, and the key of each control's row. */
export type Marked = { units: readonly Unit[]; rows?: readonly (string | undefined)[] };

const labelOf = ({ role, name }: Unit): string => `${role} ${name}`;

/** Runs parallel to the units. */
export function rowsOf({ units, snapshot }: Page): Marked["rows"] {
  if (!snapshot.runsScripts) return undefined;
  const keyOf = rowKeysOf(snapshot);
  return units.map(({ actions, handle }) => (actions.length > 0 ? keyOf(handle) : undefined));
}

/** Corrects `origins`, which holds for each new unit the index of the old one that it is, so that no control changes rows. */
export function keepToElements(origins: number[], before: Marked, after: Marked): void {
  const { rows: oldRows } = before;
  const { rows } = after;
  if (!oldRows || !rows) return;
  const repeated = new Set([...repeatedIn(before.units), ...repeatedIn(after.units)]);
  const byElement = new Map(before.units.map((unit, index) => [`${unit.handle} ${unit.role}`, index]));
  const inRow = (unit: Unit, row: string | undefined): string => `${labelOf(unit)}\n${row}`;
  const byRow = new Map(before.units.map((unit, index) => [inRow(unit, oldRows[index]), index]));
  const needsRow = (unit: Unit): boolean => repeated.has(labelOf(unit)) || isInItem(unit, after.units);

  const taken = new Set<number>();
  const settled = new Set<number>();
  const settle = (originOf: (unit: Unit, index: number) => number | undefined): void => {
    for (const [index, unit] of after.units.entries()) {
      const origin = rows[index] === undefined || settled.has(index) ? undefined : originOf(unit, index);
      const old = before.units[origin ?? -1];
      if (origin === undefined || !old || taken.has(origin)) continue;
      const isSameLink = unit.name === old.name || unit.destination === old.destination;
      if (!isSameLink || (needsRow(unit) && oldRows[origin] !== rows[index])) continue;
      origins[index] = origin;
      taken.add(origin);
      settled.add(index);
    }
  };
  const sameElement = (unit: Unit): number | undefined => byElement.get(`${unit.handle} ${unit.role}`);
  settle((unit) => (before.units[sameElement(unit) ?? -1]?.name === unit.name ? sameElement(unit) : undefined));
  settle((_, index) => origins[index]);
  settle((unit, index) => byRow.get(inRow(unit, rows[index])));
  for (const [index, origin] of origins.entries()) {
    if (!settled.has(index) && (rows[index] !== undefined || taken.has(origin))) origins[index] = -1;
  }
}

function repeatedIn(units: readonly Unit[]): string[] {
  const seen = new Set<string>();
  const labels = units.filter(({ actions }) => actions.length > 0).map(labelOf);
  return labels.filter((label) => seen.has(label) || !seen.add(label));
}

function isInItem(unit: Unit, units: readonly Unit[]): boolean {
  const parent = units[unit.parent];
  return parent !== undefined && (parent.role === "row" || parent.role === "listitem" || isInItem(parent, units));
}
