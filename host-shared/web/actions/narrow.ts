// What `in` means: the row, form or section that holds a text.

import { failure } from "../../base/errors/failure.ts";
import { attribute, type Element } from "../contract/dom.ts";
import type { Role } from "../contract/page.ts";
import { firstFrom, isRecord, type Outline } from "./outline.ts";

/** Each place outside a row costs a pass over the candidates. */
const MAX_PLACES = 256;
const TITLED = new Set<Role>(["heading", "form", "region"]);

/** The candidates that lie with the text, or undefined if the page does not hold it. Both lists are in page order. */
export function narrow(text: string, candidates: readonly number[], outline: Outline): number[] | undefined {
  let isHeld = false;
  for (const holders of outline.holdersOf(text)) {
    const records = new Set<number>();
    const places: number[] = [];
    for (const holder of holders) {
      const container = outline.containerOf(holder);
      if (isRecord(outline.at(container))) records.add(container);
      else places.push(holder);
    }
    if (places.length > MAX_PLACES) {
      throw failure("invalid_input", { path: "in", problem: "is all over the page. Give text that is in one place" });
    }
    const inRecords = [...records].flatMap((record) => within(record, candidates, outline));
    // A page that lists a record often mentions it in a message too, so only a title competes with one.
    const rivals = inRecords.length > 0 ? places.filter((holder) => TITLED.has(outline.at(holder).role)) : places;
    const found = [...inRecords, ...rivals.flatMap((holder) => around(holder, candidates, outline))];
    // A row that fits well and lacks the target must not give way to one that fits less well.
    const isFinal = [...records].some((record) => outline.at(record).role === "row");
    if (found.length > 0 || isFinal) return [...new Set(found)].sort((a, b) => a - b);
    isHeld ||= holders.length > 0;
  }
  return isHeld ? [] : undefined;
}

function within(container: number, candidates: readonly number[], outline: Outline): number[] {
  return candidates.slice(firstFrom(candidates, container), firstFrom(candidates, outline.endOf(container)));
}

/** The candidates that go with a text that is in no record. A form's buttons serve every part of it. */
function around(holder: number, candidates: readonly number[], outline: Outline): number[] {
  const inside = (container: number): number[] => within(container, candidates, outline);
  const container = outline.containerOf(holder);
  const found = container === holder ? inside(container) : nearest(holder, container, inside(container), outline);
  if (found.length > 0) return found;
  let form = container;
  while (form > 0 && outline.at(form).role !== "form") form = outline.at(form).parent;
  return form > 0 ? inside(form).filter((index) => outline.at(index).role === "button") : [];
}

/** Of a container's candidates, those in the text's card, or else under its heading. */
function nearest(holder: number, container: number, candidates: number[], outline: Outline): number[] {
  const heading = outline.headingOf(holder);
  const [start, end] =
    heading > container ? [heading, outline.sectionEndOf(heading)] : [container, firstHeading(container, outline)];
  const isInSection = (index: number): boolean => index >= start && index < end;
  const distanceTo = distancesFrom(holder, outline);
  // A card may put its button before its heading. Its box then holds no other heading.
  const others = [outline.headingOf(start - 1), end].filter((index) => outline.units[index]?.role === "heading");
  const reach = others.reduce((least, index) => Math.min(least, distanceTo(index).steps), Infinity);
  const near = candidates
    .map((index) => ({ index, ...distanceTo(index) }))
    .filter(({ index, steps, isNextDoor }) => !isNextDoor && (steps < reach || isInSection(index)));
  const least = near.reduce((least, { steps }) => Math.min(least, steps), Number.POSITIVE_INFINITY);
  if (near.length > 0) return near.filter(({ steps }) => steps === least).map(({ index }) => index);
  // In a form, twin boxes are its lines, and not rival cards.
  return outline.at(container).role === "form" ? candidates.filter(isInSection) : [];
}

/** Text that comes before any heading of its container reaches as far as the first. */
function firstHeading(container: number, outline: Outline): number {
  let index = container;
  while (index < outline.endOf(container) && outline.at(index).role !== "heading") index++;
  return index;
}

/** `steps` go up from the text to the first element that holds both. `isNextDoor`: there they are in twin boxes. */
type Distance = { steps: number; isNextDoor: boolean };

/** Measured in the tree, since units keep nothing of the plain boxes that cards are made of. */
function distancesFrom(holder: number, outline: Outline): (index: number) => Distance {
  const path: Element[] = [];
  for (let node = outline.elementAt(holder); node; node = node.parent) path.push(node);
  const stepsTo = new Map(path.map((element, steps) => [element, steps]));
  return (index) => {
    let branch: Element | undefined;
    for (let node = outline.elementAt(index); node; node = node.parent) {
      const steps = stepsTo.get(node);
      if (steps !== undefined) return { steps, isNextDoor: areTwins(path[steps - 1], branch) };
      branch = node;
    }
    return { steps: path.length, isNextDoor: false };
  };
}

function areTwins(a: Element | undefined, b: Element | undefined): boolean {
  if (!a || !b || a.tag !== b.tag) return false;
  const [kindOfA, kindOfB] = [a, b].map((element) => attribute(element, "class")?.trim().split(/\s/)[0]);
  return a.tag === "article" || a.tag === "section" || (Boolean(kindOfA) && kindOfA === kindOfB);
}
