// From an action's `ref`, `name` and `in` to the one unit that it means.

import type { Candidate } from "../../base/errors/actions.ts";
import { failure } from "../../base/errors/failure.ts";
import { needsScripts } from "../contract/needs-scripts.ts";
import type { Page, Role, Unit, UnitAction, UnitState } from "../contract/page.ts";
import { brief } from "../contract/page.ts";
import type { Observer } from "../observe/index.ts";
import { UnitsByName } from "./names.ts";
import { narrow } from "./narrow.ts";
import { Outline } from "./outline.ts";
import type { Action, Verb } from "./requests.ts";

const LISTED_CANDIDATES = 6;
const LISTED_NEAR = 4;
const PLACE_LENGTH = 500;

export type Refs = Pick<Observer, "locate" | "refOf">;
type Sort = Role | "file";

/** What each action applies to. Where a name fits several sorts, an earlier group wins. */
const SORTS: Partial<Record<Verb, Sort[][]>> = {
  fill: [["textbox"]],
  replace: [["textbox"]],
  check: [["checkbox", "radio"]],
  uncheck: [["checkbox"], ["radio"]],
  select: [["select"]],
  upload: [["file"]],
  follow: [["link"]],
  submit: [["button"], ["form"]],
  click: [["link", "button", "checkbox", "radio"]],
  press: [["textbox"], ["select", "checkbox", "radio", "button", "link"]],
  download: [["link"], ["button"]],
  hover: [["link", "button"]],
};

/** With scripts, anything that a person sees may answer these. */
const POINTING = new Set<Verb>(["click", "hover", "drag", "scroll"]);

export const needsTarget = ({ ref, name, in: place }: Action): boolean => (ref ?? name ?? place) !== undefined;

/** How well a verb suits a unit: lower is better, and -1 is not at all. */
function rankOf(verb: Verb, unit: Unit): number {
  const groups = SORTS[verb] ?? [];
  const sort = unit.kind === "file" ? "file" : unit.role;
  for (let rank = 0; rank < groups.length; rank++) if (groups[rank]?.includes(sort)) return rank;
  return unit.actions.includes(verb as UnitAction) ? groups.length : -1;
}

/** An inert control does nothing without scripts, though it may still take text or have an address to follow. */
function obstacleTo(verb: Verb, { states, actions }: Unit): UnitState | undefined {
  if (states.includes("disabled")) return "disabled";
  if (states.includes("readonly") && verb !== "press") return "readonly";
  const works = verb === "click" ? actions.length > 0 : actions.includes(verb as UnitAction);
  return states.includes("inert") && !works ? "inert" : undefined;
}

/** What searching a page needs, each part made on first use. */
class Lookups {
  readonly #page: Page;
  readonly #suited = new Map<Verb, UnitsByName>();
  #usable?: UnitsByName;
  #outline?: Outline;

  constructor(page: Page) {
    this.#page = page;
  }

  suitedTo(verb: Verb): UnitsByName {
    const names = this.#suited.get(verb) ?? new UnitsByName(this.#page.units, (unit) => rankOf(verb, unit) >= 0);
    this.#suited.set(verb, names);
    return names;
  }

  get usable(): UnitsByName {
    this.#usable ??= new UnitsByName(this.#page.units, ({ actions }) => actions.length > 0);
    return this.#usable;
  }

  get outline(): Outline {
    this.#outline ??= new Outline(this.#page);
    return this.#outline;
  }
}

/** A batch is planned twice, to conceal it and to run it. */
const lookupsByPage = new WeakMap<Page, Lookups>();

function lookupsOf(page: Page): Lookups {
  const lookups = lookupsByPage.get(page) ?? new Lookups(page);
  lookupsByPage.set(page, lookups);
  return lookups;
}

/** Returns the name and place that find a target again. Plain text goes by the `words` that the caller pointed at. */
export function placeOfTarget(
  page: Page,
  verb: Verb,
  unit: Unit,
  words?: string,
): { name: string; in?: string; hasNamesakes?: true } {
  const lookups = lookupsOf(page);
  const index = page.units.indexOf(unit);
  const place = index < 0 ? "" : lookups.outline.contextOf(index).slice(0, PLACE_LENGTH).toWellFormed();
  const [named = []] = lookups.suitedTo(verb).bearing(unit.name);
  const isOther = (other: Unit | undefined): boolean =>
    other !== unit && !(unit.role === "link" && unit.destination && other?.destination === unit.destination);
  return {
    name: unit.actions.length === 0 && words ? words : unit.name,
    ...(place && { in: place }),
    ...(named.some((other) => isOther(page.units[other])) && { hasNamesakes: true }),
  };
}

/** Finds targets on one page. */
export class Targets {
  readonly #units: readonly Unit[];
  readonly #refs: Refs;
  readonly #lookups: Lookups;
  readonly #runsScripts: boolean;
  /** Whether a dialog covers the rest, so that a name means what the dialog holds. */
  readonly #hasModal: boolean;

  constructor(page: Page, refs: Refs) {
    this.#lookups = lookupsOf(page);
    this.#units = page.units;
    this.#refs = refs;
    this.#runsScripts = page.snapshot.runsScripts;
    this.#hasModal = page.snapshot.modal !== undefined;
  }

  /** The unit that the action means and can apply to. It need not have been shown. */
  find(action: Action): Unit {
    const index = action.ref === undefined ? this.#search(action) : this.#refs.locate(action.ref);
    const unit = this.#at(index);
    if (this.#pointsAtAnything(action) && !unit.states.includes("disabled")) return this.#withElement(index);
    const applies = rankOf(action.do, unit) >= 0;
    // With the wrong verb, it helps more to hear the right ones.
    const state = applies || unit.actions.length === 0 ? obstacleTo(action.do, unit) : undefined;
    if (applies && !state) return unit;
    if (state === "inert") throw needsScripts(this.#refs.refOf(index));
    throw failure("not_actionable", { do: action.do, target: this.#candidate(index), state, takes: [...unit.actions] });
  }

  #search(action: Action): number {
    const suited = this.#lookups.suitedTo(action.do);
    for (const named of action.name === undefined ? [suited.indexes] : suited.bearing(action.name)) {
      const found = this.#best(action.do, (named.length > 0 && this.#narrow(action, named)) || []);
      if (found.length === 1) return found[0] as number;
      if (found.length > 1) throw this.#ambiguous(action, found);
    }
    const found = this.#pointsAtAnything(action) ? this.#showing(action) : [];
    // Any of a box's contents leads to that box.
    if (found.length === 1 || (found.length > 1 && action.do === "scroll")) return found[0] as number;
    throw found.length > 1 ? this.#ambiguous(action, found) : this.#missing(action, suited);
  }

  #pointsAtAnything({ do: verb }: Action): boolean {
    return POINTING.has(verb) && (this.#runsScripts || verb !== "click");
  }

  /** The units of any role that show the action's text. */
  #showing(action: Action): readonly number[] {
    for (const holders of this.#lookups.outline.holdersOf(action.name ?? action.in ?? "")) {
      const sorted = holders.toSorted((a, b) => a - b);
      const found = (action.name === undefined ? sorted : this.#narrow(action, sorted)) ?? [];
      // A row or a region is often named by the very text that it holds.
      const innermost = found.filter(
        (index, nth) => (found[nth + 1] ?? Infinity) >= this.#lookups.outline.endOf(index),
      );
      if (innermost.length > 0) return innermost;
    }
    return [];
  }

  /** Text with no element of its own is pointed at inside the nearest that holds it. */
  #withElement(index: number): Unit {
    const unit = this.#at(index);
    let holder = unit;
    while (holder.handle === undefined && holder.parent >= 0) holder = this.#at(holder.parent);
    return holder === unit || unit.actions.length > 0 ? unit : { ...unit, handle: holder.handle };
  }

  #narrow(action: Action, indexes: readonly number[]): readonly number[] | undefined {
    return action.in === undefined ? indexes : narrow(action.in, indexes, this.#lookups.outline);
  }

  /** Prefers what can be used and what suits the verb, and counts links with one name and destination as one. */
  #best(verb: Verb, indexes: readonly number[]): number[] {
    const cost = (unit: Unit): number =>
      rankOf(verb, unit) + (obstacleTo(verb, unit) ? 10 : 0) + (this.#hasModal && unit.zone !== "dialog" ? 5 : 0);
    const least = indexes.reduce((least, index) => Math.min(least, cost(this.#at(index))), Number.POSITIVE_INFINITY);
    const distinct = new Map<string | number, number>();
    for (const index of indexes) {
      const unit = this.#at(index);
      const key = unit.role === "link" && unit.destination ? `${unit.destination} ${unit.name}` : index;
      if (cost(unit) === least && !distinct.has(key)) distinct.set(key, index);
    }
    return [...distinct.values()];
  }

  #ambiguous(action: Action, found: readonly number[]): Error {
    const listed = found.slice(0, LISTED_CANDIDATES);
    const contexts = listed.map((index) => this.#lookups.outline.contextOf(index));
    const tellsApart = new Set(contexts).size > 1;
    const candidates = listed.map((index, nth) => {
      const { role, destination } = this.#at(index);
      const byAddress = !tellsApart && role === "link" && destination;
      const clue = byAddress ? { to: brief(destination) } : { in: brief(contexts[nth] ?? "") || undefined };
      return { ...this.#candidate(index), ...clue };
    });
    return failure("ambiguous_target", { ...wantedBy(action), candidates, count: found.length });
  }

  #missing(action: Action, suited: UnitsByName): Error {
    const wanted = { do: action.do, ...wantedBy(action) };
    const there = this.#narrow(action, suited.indexes);
    if (!there) return failure("missing_target", { ...wanted, absent: true, near: [] });

    // The name may be right, and the verb wrong.
    const { usable } = this.#lookups;
    const pool = new Set(this.#narrow(action, usable.indexes));
    const alike = action.name === undefined ? [] : usable.nearest(action.name).filter((index) => pool.has(index));
    const others = there.length > 0 && there.length <= LISTED_NEAR ? there : action.in === undefined ? [] : [...pool];
    const near = (alike.length > 0 ? alike : others).slice(0, LISTED_NEAR).map((index) => this.#candidate(index));
    return failure("missing_target", { ...wanted, near });
  }

  #candidate(index: number): Candidate {
    const { role, name } = this.#at(index);
    return { ref: this.#refs.refOf(index), role, name: brief(name) };
  }

  #at(index: number): Unit {
    return this.#units[index] as Unit;
  }
}

const wantedBy = (action: Action): { name?: string; in?: string } => ({
  name: action.name && brief(action.name),
  in: action.in && brief(action.in),
});
