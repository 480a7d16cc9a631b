// Decides which of a page's tables and lists is meant.

import { failure } from "../../base/errors/failure.ts";
import { type Element, lastIndexIn } from "../contract/dom.ts";
import type { Page, Unit } from "../contract/page.ts";
import { elementIn } from "../contract/snapshot.ts";
import { foldText, Structure, scopeEnd } from "../observe/index.ts";
import { listsIn } from "./cards.ts";
import type { Listing, Range } from "./listing.ts";
import { tableAt } from "./table.ts";

/** A listing, and what finds it again on the next page: its place among those of its shape. */
export type Chosen = { listing: Listing; ordinal: number; rivals: Listing[] };

/** `place` is a unit's index, or the text of a caption, a heading or a row. */
export function chooseListing(page: Page, place?: number | string): Chosen {
  const structure = new Structure(page.units);
  const whole = { start: 0, end: page.units.length, isChosen: false };
  const all = listingsIn(page, structure, whole);
  const within = (start: number): Listing | undefined =>
    firstOf(rangesAround(page.units, structure, start), (range) => heaviest(listingsIn(page, structure, range)));
  const listing =
    place === undefined
      ? heaviest(all)
      : firstOf(typeof place === "number" ? [place] : unitsNamed(page.units, place), (start) => {
          return holding(page, structure, start, all) ?? within(start);
        });
  if (!listing) throw failure("no_rows", { in: typeof place === "string" ? place : undefined });
  const isSame = ({ elements }: Listing): boolean => elements.includes(listing.elements[0] as Element);
  const ordinal = all.filter(({ shape }) => shape === listing.shape).findIndex(isSame);
  return { listing, ordinal, rivals: all.filter((other) => !isSame(other) && other.named.length > 0) };
}

/** The listing that carries on an earlier page's, if this page has one. */
export function sameListing(page: Page, earlier: Chosen): Chosen | undefined {
  const range = { start: 0, end: page.units.length, isChosen: earlier.ordinal < 0 };
  const all = listingsIn(page, new Structure(page.units), range);
  const { shape, columns } = earlier.listing;
  const alike = all.filter((other) => other.shape === shape);
  const sharesColumns = (other: Listing): boolean =>
    other.columns.filter((name) => columns.includes(name)).length * 2 > columns.length;
  const isOfKind = (other: Listing): boolean => other.shape.split(" ", 1)[0] === shape.split(" ", 1)[0];
  const fitting = alike.filter(sharesColumns);
  const listing =
    [alike[earlier.ordinal], ...fitting].find((each) => each && sharesColumns(each)) ??
    heaviest(all.filter((other) => isOfKind(other) && sharesColumns(other)));
  const rivals = all.filter((other) => other !== listing && other.named.length > 0);
  return listing && { listing, ordinal: earlier.ordinal, rivals };
}

function firstOf<Item, Found>(items: Iterable<Item>, find: (item: Item) => Found | undefined): Found | undefined {
  for (const item of items) {
    const found = find(item);
    if (found) return found;
  }
  return undefined;
}

function heaviest(listings: readonly Listing[]): Listing | undefined {
  const [first] = listings.toSorted((a, b) => b.weight - a.weight);
  return first && (first.weight > 0 || first.named.length > 0) ? first : undefined;
}

/** The units that bear a text, best first: as a whole name before as a part of one, and as a title before as a link. */
function unitsNamed(units: readonly Unit[], text: string): number[] {
  const wanted = foldText(text);
  const ranked = units.flatMap(({ name, role }, index) => {
    const folded = foldText(name);
    const isTitle = ["table", "list", "region", "heading"].includes(role);
    const rank = (isTitle ? 0 : role === "link" ? 4 : 2) + (folded === wanted ? 0 : 1);
    return index > 0 && folded.includes(wanted) ? { index, rank } : [];
  });
  return ranked
    .sort((a, b) => a.rank - b.rank)
    .slice(0, 8)
    .map(({ index }) => index);
}

/** The table that a unit is or lies in, or the list of which it is a part of one item. */
function holding(page: Page, structure: Structure, start: number, all: readonly Listing[]): Listing | undefined {
  const { units, snapshot } = page;
  for (let at = start; at > 0; at = (units[at] as Unit).parent) {
    if (units[at]?.role === "table") return tableAt(page, structure, at);
  }
  const { role, handle = -1 } = units[start] as Unit;
  if (role === "heading" || role === "list" || role === "region") return undefined;
  const index = (snapshot.frames[0] && elementIn(snapshot.frames[0], handle)?.index) ?? -1;
  const holds = (item: Element): boolean => item.index <= index && index <= lastIndexIn(item);
  return heaviest(all.filter(({ elements }) => elements.some(holds)));
}

/** What a unit holds or heads, and then what follows it in its section. */
function* rangesAround(units: readonly Unit[], structure: Structure, start: number): Generator<Range> {
  const end = scopeEnd(units, structure, start);
  yield { start, end, isChosen: true };
  const next = units.findIndex(({ role }, index) => index >= end && role === "heading");
  if (units[start]?.role !== "heading") yield { start, end: next < 0 ? units.length : next, isChosen: true };
}

function listingsIn(page: Page, structure: Structure, { start, end, isChosen }: Range): Listing[] {
  const listings: Listing[] = [];
  const loose: Unit[] = [];
  for (let index = start; index < end; index++) {
    const unit = page.units[index] as Unit;
    if (!isChosen && !["main", "content", "dialog"].includes(unit.zone)) continue;
    if (unit.role === "table") listings.push(tableAt(page, structure, index));
    else if (structure.rows[index] === -1) loose.push(unit);
  }
  for (const frame of page.snapshot.frames) {
    const inScope = new Set<Element>();
    for (const { handle = -1 } of loose) {
      let element = elementIn(frame, handle) ?? null;
      for (; element && !inScope.has(element); element = element.parent) inScope.add(element);
    }
    listings.push(...listsIn(frame, (element) => inScope.has(element)));
  }
  return listings;
}
