// What to tell an agent of the difference between two states, given what it has been shown.

import { shorten } from "../../base/values/label.ts";
import type { Unit } from "../contract/page.ts";
import type { Tokenizer } from "./contract.ts";
import { type PageCore, packTexts } from "./core.ts";
import type { DiffMark, Mention, Placement } from "./encoder.ts";
import { isEssential, type PageVersion, unitAt } from "./page-version.ts";

export type PageDiff = {
  /** Whether only controls were worked, with no request in between. */
  isEdit: boolean;
  marks: Map<number, DiffMark>;
  removed: Mention[];
  /** Units that the agent knows, and knows in the wrong place. */
  moved: number[];
  /** Which of the target's units the agent had been shown in the base state. */
  known: Uint8Array;
};

const MENTION_LENGTH = 32;
/** The most tokens that the echo of an edit spends on each text. The agent has just written the value. */
const ECHO_TOKENS = { name: 12, description: 6, value: 14 };

export function changesBetween(core: PageCore, base: PageVersion, target: PageVersion, needsRefs: boolean): PageDiff {
  const isEdit = base.ids === target.ids;
  const before = (index: number): Unit => base.told[index] ?? unitAt(base.page.units, index);
  const { units } = target.page;
  // An edit leaves the units that it did not touch as the same objects, so only the rest need comparing.
  const touched = isEdit ? indexesWhere(units, (unit, index) => unit !== base.page.units[index]) : undefined;
  const versionOf = (ids: Uint32Array, unitOf: (index: number) => Unit): { ids: Uint32Array; contents: Uint8Array } => {
    const indexes = touched ?? [...ids.keys()];
    const contents = packTexts(indexes.map((index) => contentOf(unitOf(index))));
    return { ids: touched ? Uint32Array.from(touched, (index) => ids[index] as number) : ids, contents };
  };
  const changes = core.call(touched?.length ?? base.ids.length + units.length, (rules) =>
    rules.diff(
      versionOf(base.ids, before),
      versionOf(target.ids, (index) => unitAt(units, index)),
    ),
  );

  const known = knownIn(base, target).map((isKnown, index) => (needsRefs && !target.refs[index] ? 0 : isKnown));
  const marks = new Map<number, DiffMark>();
  for (const index of changes.added) marks.set(index, { change: "added" });
  for (const at of changes.updated) {
    const index = touched?.[at] ?? at;
    // The select's value already says which of its options is chosen.
    if (!known[index] && unitAt(units, index).role === "option") continue;
    marks.set(index, { change: known[index] || isEdit ? "updated" : "added" });
  }
  if (!isEdit) {
    for (const index of indexesWhere(units, isEssential)) {
      if (!marks.has(index)) marks.set(index, { change: known[index] ? "kept" : "added" });
    }
  }
  const gone = new Set(changes.removed.filter((index) => base.told[index]));
  const removed = [...gone].map((index) => ({
    ref: base.refs[index] ? `e${base.refs[index]}` : undefined,
    words: wordsUnder(base.page.units, index),
    isImplied: gone.has(unitAt(base.page.units, index).parent),
  }));
  return { isEdit, marks, removed, moved: [...changes.moved].filter((index) => known[index]), known };
}

function contentOf({ name, description = "", value, states, kind = "", level = 0 }: Unit): string {
  return `${name}\x1f${description}\x1f${value ?? "\x1f"}\x1f${states.join()}\x1f${kind}${level}`;
}

function indexesWhere(units: readonly Unit[], test: (unit: Unit, index: number) => boolean): number[] {
  const indexes: number[] = [];
  for (let index = 0; index < units.length; index++) if (test(unitAt(units, index), index)) indexes.push(index);
  return indexes;
}

function knownIn(base: PageVersion, target: PageVersion): Uint8Array {
  const toldIds = new Set<number>();
  base.told.forEach((told, index) => void (told && toldIds.add(base.ids[index] as number)));
  const known = new Uint8Array(target.ids.length);
  for (let index = 0; index < known.length; index++) if (toldIds.has(target.ids[index] as number)) known[index] = 1;
  return known;
}

/** The first words of a unit, or of what it holds. */
export function wordsUnder(units: readonly Unit[], index: number): string {
  let words = unitAt(units, index).name;
  const isNamed = words !== "";
  for (let at = index + 1; !isNamed && words.length <= MENTION_LENGTH && (units[at]?.parent ?? -1) >= index; at++) {
    const { name, span } = unitAt(units, at);
    if (name && !span) words += words ? ` ${name}` : name;
  }
  return shorten(words, MENTION_LENGTH);
}

/** Runs of the placed units, each anchored to the nearest unit before it that the agent knows. */
export function placementsOf(placed: readonly number[], known: Uint8Array): Placement[] {
  const placements: Placement[] = [];
  let last = 0;
  for (const index of [...new Set(placed)].sort((a, b) => a - b)) {
    let after = index - 1;
    while (after > last && !known[after]) after--;
    if (after === last && placements.length > 0) placements.at(-1)?.units.push(index);
    else placements.push({ after, units: [index] });
    last = index;
  }
  return placements;
}

/** An edited unit with its long texts cut down, and its value to the stretch that changed. Itself, if none is long. */
export function abridge(unit: Unit, before: Unit, tokenizer: Tokenizer): Unit {
  const fit = (text: string, tokens: number): string => {
    let length = Math.min(text.length, tokens * 8);
    while (length > 1 && tokenizer.count(shorten(text, length)) > tokens) length = (length * 3) >> 2;
    return shorten(text, length);
  };
  const name = fit(unit.name, ECHO_TOKENS.name);
  const isNews = unit.description !== before.description;
  const description = isNews ? unit.description : unit.description && fit(unit.description, ECHO_TOKENS.description);
  let value = unit.value && fit(unit.value, ECHO_TOKENS.value);
  if (unit.value && value !== unit.value) {
    let same = 0;
    while (same < unit.value.length && unit.value[same] === before.value?.[same]) same++;
    const start = same < 16 ? 0 : same - 12;
    if (start > 0) value = `…${fit(unit.value.slice(start).replace(/^[\udc00-\udfff]/, ""), ECHO_TOKENS.value)}`;
  }
  const isWhole = name === unit.name && description === unit.description && value === unit.value;
  return isWhole ? unit : { ...unit, name, description, value };
}
