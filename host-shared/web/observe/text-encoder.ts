// The format for models. docs/web-reading.md describes it.

import { escapeInline, escapeLabel, escapeLineStart, escapeText, quote } from "../../base/values/label.ts";
import type { Unit } from "../contract/page.ts";
import { wordsUnder } from "./changes.ts";
import type { TextObservation } from "./contract.ts";
import type { Encoder, Frame, RefOf, UnitView } from "./encoder.ts";
import { type Block, lengthOf, OPTIONS_AT_ONCE, textsIn, unitsIn, type Window } from "./layout.ts";
import { isControlUnit, unitAt } from "./page-version.ts";

/** Columns that a span skips are shown as empty cells, up to this many. */
const MOST_EMPTY_CELLS = 8;

export const textEncoder: Encoder = {
  grain: 110,
  echoesOptions: false,
  needsRefs: false,
  sample: (block, view, refOf) => new Printer(view, refOf).print([block]),

  encode(frame, blocks, view, refOf): TextObservation {
    const { state, cursor } = frame;
    const text = `${frameLines(frame, view, refOf).join("\n")}\n${new Printer(view, refOf).print(blocks)}`;
    return { state, ...(cursor && { cursor }), text: text.slice(0, -1).toWellFormed() };
  },

  sent: (observation) => (observation as TextObservation).text,
};

function frameLines(frame: Frame, view: UnitView, refOf: RefOf): string[] {
  const { state, since, reset, status, page, cursor, overBudget, irrelevant } = frame;
  const fields = { state, engine: frame.engine, since, reset, status, cursor, over_budget: overBudget, irrelevant };
  const first = Object.entries(fields).flatMap(([key, value]) => (value ? `${key}=${value}` : []));
  if (frame.found !== undefined) first.push(`found=${frame.found}`);
  if (frame.isWeak) first.push("weak_match");
  const lines = [first.join(" ") + (frame.isExceeded ? " budget_exceeded" : ""), ...reportLines(frame.report)];
  if (page) lines.push(`page: ${escapeInline(`${page.title} ${page.url}`.trim())}`);
  for (const notice of page?.notices ?? []) lines.push(`note: ${escapeInline(notice)}`);

  const removed = frame.removed.filter(({ isImplied, ref, words }) => !isImplied && (ref || words));
  const mentions = removed.map(({ ref, words }) => (ref ? `[${ref} ${escapeLabel(words)}]` : quote(words)));
  if (mentions.length > 0) lines.push(`removed: ${mentions.join(" ")}`);
  return lines.concat(moveLines(frame, view, refOf));
}

function reportLines(report: Frame["report"]): string[] {
  const lines: string[] = [];
  report.forEach(({ do: action, outcome, code, detail, count }, at) => {
    const words = escapeInline([action, count && `×${count}`, code, detail && `(${detail})`].filter(Boolean).join(" "));
    // A detail ends its line, so each page that was passed has its own.
    if (outcome === report[at - 1]?.outcome && !report[at - 1]?.detail) lines.push(`${lines.pop()}, ${words}`);
    else lines.push(`${outcome === "ok" ? "did" : outcome}: ${words}`);
  });
  return lines;
}

/** Added units are printed in reading order, which says enough of their place. */
function moveLines({ placements }: Frame, { units, structure, marks }: UnitView, refOf: RefOf): string[] {
  const mention = (index: number): string => {
    const words = wordsUnder(units, index);
    return isControlUnit(unitAt(units, index)) ? `[${refOf(index)} ${escapeLabel(words)}]` : quote(words);
  };
  return placements.flatMap(({ after, units: placed }) => {
    const moved = new Set(placed.filter((index) => marks?.get(index)?.change !== "added"));
    const outermost = [...moved].filter((index) => !moved.has(unitAt(units, index).parent));
    if (outermost.length === 0) return [];
    const row = structure.rows[after] as number;
    const anchor = row >= 0 && row !== structure.rows[outermost[0] as number] ? row : after;
    const isFirst = anchor === unitAt(units, outermost[0] as number).parent;
    return `moved: ${outermost.map(mention).join(" ")} ${isFirst ? "to the start" : `after ${mention(anchor)}`}`;
  });
}

/** A line of a diff is new, changed, or an alert that still stands. */
function signOf(block: Block, view: UnitView): string {
  const changes = unitsIn([block], view).map((index) => view.marks?.get(index)?.change);
  if (view.marks?.get(block.units[0] as number)?.change === "added") return "+ ";
  return changes.every((change) => change === "kept") ? "" : "~ ";
}

/** Prints blocks as lines, each ending in a line break. Neighbours that belong on one line share it. */
class Printer {
  readonly #view: UnitView;
  readonly #refOf: RefOf;
  #done = "";
  #line = "";
  /** The unit printed last, and the first after it that is not a link in its text. */
  #last = -1;
  #following = -1;
  #column = 0;

  constructor(view: UnitView, refOf: RefOf) {
    this.#view = view;
    this.#refOf = refOf;
  }

  print(blocks: readonly Block[]): string {
    const { units, marks } = this.#view;
    for (const block of blocks) {
      for (const index of block.units) {
        const unit = unitAt(units, index);
        const isAdjacent = index === this.#following && !block.window?.[0];
        const joint = isAdjacent && (!marks || index !== block.units[0]) ? this.#joint(index, unit) : undefined;
        const words = this.#words(index, unit, block.window);
        if (joint !== undefined) this.#line += joint + words;
        else {
          this.#endLine(isAdjacent);
          const line = this.#opening(index, unit, words, block.window);
          this.#line = marks && line ? signOf(block, this.#view) + line : line;
        }
        if (unit.role === "cell") this.#column = (unit.column ?? this.#column) + 1;
        this.#last = index;
        for (this.#following = index + 1; units[this.#following]?.span; ) this.#following++;
        if (block.window && block.window[1] < lengthOf(unit)) {
          this.#line += "…";
          this.#following = -1;
        }
      }
    }
    this.#endLine(false);
    return this.#done;
  }

  #endLine(isAdjacent: boolean): void {
    if (this.#line === "") return;
    const breaksOff = !isAdjacent && this.#view.units[this.#following]?.kind === "continued";
    this.#done += breaksOff ? `${this.#line}…\n` : `${this.#line}\n`;
  }

  /** What goes between the last unit and this one, if they share a line. */
  #joint(index: number, unit: Unit): string | undefined {
    const { units, structure } = this.#view;
    const last = unitAt(units, this.#last);
    if (unit.role === "option") return last.role === "option" ? " | " : " options: ";
    if (unit.kind === "continued") return unit.isJoined ? "" : " ";
    const row = structure.rows[index] as number;
    if (row >= 0 && row === structure.rows[this.#last]) {
      if (unit.role === "list") return "";
      if (unit.role !== "cell")
        return unit.role === "listitem" ? ` ${bulletOf(unit)} ` : this.#line.endsWith(" ") ? "" : " ";
      const skipped = Math.min((unit.column ?? 0) - this.#column, MOST_EMPTY_CELLS);
      const bar = last.role === "row" || this.#line.endsWith(" ") ? "| " : " | ";
      return (skipped > 0 ? bar + "| ".repeat(skipped) : bar).slice(last.role === "row" ? 2 : 0);
    }
    const isBareItem = last.role === "listitem" && last.name === "" && unit.parent === this.#last;
    return isBareItem && unit.role !== "list" && unit.role !== "table" ? "" : undefined;
  }

  #opening(index: number, unit: Unit, words: string, window: Window | undefined): string {
    if (window?.[0] || unit.kind === "continued") return `…${words}`;
    switch (unit.role) {
      case "row":
        this.#column = 0;
        return "| ";
      case "cell":
        return `…| ${words}`;
      case "option":
        return `options: …${words}`;
      case "heading":
        return `${"#".repeat(Math.min(unit.level ?? 2, 6))} ${words}`;
      case "alert":
        return `${unit.kind === "error" ? "!!" : "!"} ${words}`;
      case "listitem":
        return unit.name === "" && this.#view.units[index + 1]?.role === "link" && !this.#view.marks
          ? ""
          : `${bulletOf(unit)} ${words}`;
      default:
        return unit.kind === "pre" ? ` ${escapeLineStart(words)}` : escapeLineStart(words);
    }
  }

  #words(index: number, unit: Unit, window: Window | undefined): string {
    const { name, description } = textsIn(unit, window);
    switch (unit.role) {
      case "row":
        return "";
      case "image":
        return `(image: ${escapeInline(name)})`;
      case "option":
        return this.#groupOf(index, unit) + quote(name) + (unit.states.includes("disabled") ? ":disabled" : "");
      case "heading":
        return `${this.#prose(index, unit, window)} [${this.#refOf(index)}]`;
      case "list":
        return escapeInline(name);
      case "text":
      case "alert":
      case "cell":
      case "listitem":
        return this.#prose(index, unit, window) + (description ? ` (${escapeInline(description)})` : "");
      default:
        return this.#bracketed(index, unit, window);
    }
  }

  /** An option's group is named where it begins, and where a reply takes it up. */
  #groupOf(index: number, { description: group }: Unit): string {
    const before = unitAt(this.#view.units, index - 1);
    const current = before.role === "option" && this.#last === index - 1 ? before.description : undefined;
    return group === current ? "" : `(${group ? escapeInline(group) : "no group"}) `;
  }

  /** A unit's own text, with its links in place. */
  #prose(index: number, unit: Unit, window: Window | undefined): string {
    const { units, structure } = this.#view;
    const escapeRun = (structure.rows[index] as number) >= 0 ? escapeInCell : escapeText;
    const end = Math.min(window?.[1] ?? Number.POSITIVE_INFINITY, unit.name.length);
    let at = window?.[0] ?? 0;
    let text = "";
    for (const link of structure.linksIn(index) ?? []) {
      const [from, to] = unitAt(units, link).span as Window;
      if (from < at || from >= end) continue;
      const label = unit.name.slice(from, Math.min(to, end));
      text += `${escapeRun(unit.name.slice(at, from))}[${this.#tag(link, unitAt(units, link))} ${escapeLabel(label)}]`;
      at = to;
    }
    return text + escapeRun(unit.name.slice(at, end));
  }

  #bracketed(index: number, unit: Unit, window: Window | undefined): string {
    const { name, description, value } = textsIn(unit, window);
    let text = `[${this.#tag(index, unit)}${name && ` ${escapeLabel(name)}`}]`;
    if (value !== undefined) text += `=${quote(value)}`;
    if (description) text += ` (${escapeInline(description)})`;
    if (window?.[0]) return text;
    const options = unit.role === "select" ? this.#view.structure.endOf(index) - index - 1 : 0;
    if (options > OPTIONS_AT_ONCE) text += ` (${options} options)`;
    return this.#view.isDetailed && unit.destination ? `${text} ${escapeInline(unit.destination)}` : text;
  }

  /** The ref, then the role and states. A plain link, being the commonest, has its ref alone. */
  #tag(index: number, { role, kind, states }: Unit): string {
    const ref = this.#refOf(index);
    if (role === "link" && !kind && states.length === 0) return ref;
    const words = role === "region" ? (kind ?? role) : kind ? `${role}:${kind}` : role;
    return [ref, words, ...states].join(":");
  }
}

const bulletOf = ({ ordinal }: Unit): string => (ordinal === undefined ? "*" : `${ordinal}.`);

const escapeInCell = (text: string): string => escapeInline(text).replaceAll("|", "\\|");
