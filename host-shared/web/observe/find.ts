// Finds exact text among a page's units.

import { lowerCase, normalize, upperCase } from "../../base/text/unicode.ts";
import type { Unit } from "../contract/page.ts";
import type { Block, Structure } from "./layout.ts";
import { unitAt } from "./page-version.ts";

/** Accents, Hebrew and Arabic vowel points, soft hyphens and joiners. Other scripts' marks are parts of their letters. */
const SILENT = /[\u0300-\u036f]|[\u0591-\u05bd]|[\u064b-\u065f]|[\u00ad\u200b-\u200f\u2060]/g;
/** Letters whose stroke does not decompose, and punctuation that keyboards lack. */
const VARIANTS = "øłđħ‘’“”‐–—−";
const PLAIN = "oldh''\"\"----";
const VARIANT = new RegExp(`[${VARIANTS}]`, "g");
/** A list item of more units than this is a part of the page, and no record. */
const ITEM_UNITS = 16;

/** Text as it is compared: without case or accents, and with one space between its words. */
export function foldText(text: string): string {
  if (!/[^ -~]/.test(text)) return lowerCase(text).replace(/ +/g, " ").trim();
  const bare = lowerCase(upperCase(normalize(text, "NFKD").replace(SILENT, "")));
  const plain = normalize(bare, "NFC").replace(VARIANT, (variant) => PLAIN.charAt(VARIANTS.indexOf(variant)));
  return plain.replace(/\s+/g, " ").trim();
}

/** Of these blocks, those that hold the text, with their rows and headings. A row or a paragraph counts once. */
export function findIn(
  blocks: readonly Block[],
  units: readonly Unit[],
  structure: Structure,
  text: string,
): { blocks: Block[]; count: number } {
  const matches = matchesOf(foldText(text), blocks, units, structure);
  const holders = new Set(matches.flat());
  const places = new Set(matches.map(([first]) => placeOf(first as number, units, structure)));
  const wanted = new Set(holders);
  const records = new Set<number>();
  for (const index of holders) records.add(recordOf(index, units, structure));
  const wantAll = (record: number): void => {
    for (let index = record; index < structure.endOf(record); index++) {
      if (unitAt(units, index).role !== "option") wanted.add(index);
    }
  };
  records.delete(-1);
  records.forEach(wantAll);

  const isWanted = (block: Block): boolean => block.units.some((index) => wanted.has(index));
  for (const { needs, heading, kind, units: own } of blocks.filter(isWanted)) {
    if (needs >= 0) wanted.add(needs);
    const hasHeader = own.some((index) => structure.rows[index] !== -1 && unitAt(units, index).headers);
    if (heading >= 0 && kind !== "heading" && !hasHeader) wanted.add(heading);
  }
  const narrowed = (block: Block): Block =>
    block.kind === "options" ? { ...block, units: block.units.filter((index) => holders.has(index)) } : block;
  return { blocks: blocks.filter(isWanted).map(narrowed), count: places.size };
}

/** For each occurrence, the units that it lies in. */
function matchesOf(wanted: string, blocks: readonly Block[], units: readonly Unit[], structure: Structure): number[][] {
  const indexes = blocks.flatMap((block) => block.units);
  const ends: number[] = [];
  let all = "";
  let last = -1;
  for (const index of indexes) {
    const { name, description = "", value = "" } = unitAt(units, index);
    const words = foldText(`${name} ${value} ${description}`);
    if (words) {
      all += jointBetween(last, index, units, structure) + words;
      last = index;
    }
    ends.push(all.length);
  }

  const matches: number[][] = [];
  let first = 0;
  for (let at = wanted ? all.indexOf(wanted) : -1; at >= 0; at = all.indexOf(wanted, at + wanted.length)) {
    while ((ends[first] as number) <= at) first++;
    let final = first;
    while ((ends[final] as number) < at + wanted.length) final++;
    matches.push(indexes.slice(first, final + 1));
  }
  return matches;
}

/** Text runs on through a paragraph's parts, along a row, and past a link. A line break, which no search holds, stops it. */
function jointBetween(before: number, after: number, units: readonly Unit[], { rows }: Structure): string {
  const [left, right] = [units[before], unitAt(units, after)];
  if (!left) return "";
  if (right.kind === "continued") return left.name.charCodeAt(left.name.length - 1) >= 0x2e80 ? "" : " ";
  const isInRow = rows[after] !== -1 && rows[after] === rows[before];
  return isInRow || (left.role === "link") !== (right.role === "link") ? " " : "\n";
}

/** The row or the short list item that a unit lies in, or -1. */
function recordOf(index: number, units: readonly Unit[], structure: Structure): number {
  if (structure.rows[index] !== -1) return structure.rows[index] as number;
  for (let at = index; at > 0 && structure.endOf(at) - at <= ITEM_UNITS; at = unitAt(units, at).parent) {
    if (unitAt(units, at).role === "listitem") return at;
  }
  return -1;
}

function placeOf(index: number, units: readonly Unit[], structure: Structure): number {
  const record = recordOf(index, units, structure);
  if (record >= 0) return record;
  const { role, parent } = unitAt(units, index);
  // A select says its chosen option again, as its value.
  if (role === "option" && unitAt(units, index).states.includes("selected")) return parent;
  let start = index;
  while (unitAt(units, start).kind === "continued" || unitAt(units, start).span) start--;
  return start;
}
