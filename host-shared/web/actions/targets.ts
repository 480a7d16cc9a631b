// From an action's `ref`, `name` and `in` to the one unit that it means.

import type { Candidate } from "../../errors/actions.ts";
import { failure } from "../../errors/failure.ts";
import { brief } from "../forms/options.ts";
import type { Observer } from "../observation/index.ts";
import type { Page, Role, Unit } from "../page.ts";
import type { Action, Verb } from "../requests.ts";
import { nameTests, nearestNames } from "./names.ts";
import { narrow } from "./narrow.ts";
import { Outline } from "./outline.ts";

const LISTED_CANDIDATES = 6;
const LISTED_NEAR = 4;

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
};

export const needsTarget = (action: Action): boolean => action.do in SORTS && action.url === undefined;
const sortOf = (unit: Unit): Sort => (unit.kind === "file" ? "file" : unit.role);

/** How well a verb suits a unit: lower is better, and -1 is not at all. */
function rankOf(verb: Verb, unit: Unit): number {
  const groups = SORTS[verb] ?? [];
  const rank = groups.findIndex((sorts) => sorts.includes(sortOf(unit)));
  return rank < 0 && unit.actions.some((action) => action === verb) ? groups.length : rank;
}

function obstacleTo(verb: Verb, { states }: Unit): string | undefined {
  return states.find(
    (state) => state === "disabled" || state === "inert" || (state === "readonly" && verb !== "press"),
  );
}

/** Finds targets on one page. */
export class Targets {
  readonly #units: readonly Unit[];
  readonly #refs: Refs;
  #lazyOutline?: Outline;

  constructor({ units }: Page, refs: Refs) {
    this.#units = units;
    this.#refs = refs;
  }

  /** The unit that the action means and can apply to. It need not have been shown. */
  find(action: Action): Unit {
    const index = action.ref === undefined ? this.#search(action) : this.#refs.locate(action.ref);
    const unit = this.#at(index);
    const applies = rankOf(action.do, unit) >= 0;
    const state = obstacleTo(action.do, unit);
    if (applies && !state) return unit;
    if (state === "inert") {
      const remedy = "Look for a link or a form that does the same.";
      throw failure("unsupported", { feature: `${this.#refs.refOf(index)} needs scripts, and running them`, remedy });
    }
    throw failure("not_actionable", { do: action.do, target: this.#candidate(index), state, takes: [...unit.actions] });
  }

  #search(action: Action): number {
    const { do: verb, name } = action;
    const suited = [...this.#units.keys()].filter((index) => rankOf(verb, this.#at(index)) >= 0);
    const isNamed = name === undefined ? [() => true] : nameTests(name);
    for (const test of isNamed) {
      const named = suited.filter((index) => test(this.#at(index)));
      const found = this.#best(verb, named.length > 0 ? (this.#narrow(action, named) ?? []) : []);
      if (found.length === 1) return found[0] as number;
      if (found.length > 1) throw this.#ambiguous(action, found);
    }
    throw this.#missing(action, suited);
  }

  #narrow(action: Action, indexes: number[]): number[] | undefined {
    return action.in === undefined ? indexes : narrow(action.in, indexes, this.#outline);
  }

  /** Prefers what can be used and what suits the verb, and counts links with one name and destination as one. */
  #best(verb: Verb, indexes: number[]): number[] {
    const cost = (unit: Unit): number => rankOf(verb, unit) + (obstacleTo(verb, unit) ? 10 : 0);
    const least = indexes.reduce((least, index) => Math.min(least, cost(this.#at(index))), Number.POSITIVE_INFINITY);
    const distinct = new Map<string | number, number>();
    for (const index of indexes) {
      const unit = this.#at(index);
      const key = unit.role === "link" && unit.destination ? `${unit.destination} ${unit.name}` : index;
      if (cost(unit) === least && !distinct.has(key)) distinct.set(key, index);
    }
    return [...distinct.values()];
  }

  #ambiguous(action: Action, found: number[]): Error {
    const listed = found.slice(0, LISTED_CANDIDATES);
    const contexts = listed.map((index) => this.#outline.contextOf(index));
    const tellsApart = new Set(contexts).size > 1;
    const candidates = listed.map((index, nth) => {
      const { role, destination } = this.#at(index);
      return this.#candidate(index, !tellsApart && role === "link" ? destination : contexts[nth]);
    });
    return failure("ambiguous_target", { ...wantedBy(action), candidates, count: found.length });
  }

  #missing(action: Action, suited: number[]): Error {
    const wanted = { do: action.do, ...wantedBy(action) };
    const there = this.#narrow(action, suited);
    if (!there) return failure("missing_target", { ...wanted, absent: true, near: [] });

    // The name may be right, and the verb wrong.
    const usable = [...this.#units.keys()].filter((index) => this.#at(index).actions.length > 0);
    const pool = action.in === undefined ? usable : (this.#narrow(action, usable) ?? []);
    const alike = action.name === undefined ? [] : nearestNames(action.name, pool, this.#units);
    const few = there.length > 0 && there.length <= LISTED_NEAR ? there : action.in === undefined ? [] : pool;
    const near = [...new Set([...alike, ...few])].slice(0, LISTED_NEAR).map((index) => this.#candidate(index));
    return failure("missing_target", { ...wanted, near });
  }

  #candidate(index: number, context?: string): Candidate {
    const { role, name } = this.#at(index);
    return { ref: this.#refs.refOf(index), role, name: brief(name), context: context ? brief(context) : undefined };
  }

  #at(index: number): Unit {
    return this.#units[index] as Unit;
  }

  get #outline(): Outline {
    this.#lazyOutline ??= new Outline(this.#units);
    return this.#lazyOutline;
  }
}

const wantedBy = (action: Action): { name?: string; in?: string } => ({
  name: action.name && brief(action.name),
  in: action.in && brief(action.in),
});
