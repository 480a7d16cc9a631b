// The text of `::before` and `::after`.

/// <reference path="./libraries.d.ts" />
import { ident } from "css-tree/utils";
import { lowerCase } from "../../../base/text/unicode.ts";
import { attribute, type Element } from "../../contract/dom.ts";
import type { GeneratedText } from "../../contract/snapshot.ts";
import type { Matches } from "./cascade.ts";
import type { Part } from "./selector.ts";

const PIECE = /"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([\w-]+)\(((?:"[^"]*"|'[^']*'|[^)"'])*)\)|\//gs;
const MAX_CONTENT = 1000;
/** What one page may generate, in characters, since one rule can repeat its text on every element. */
const MAX_GENERATED = 1_000_000;
const SPACING = [
  "display",
  "position",
  "float",
  "width",
  "margin",
  "margin-right",
  "margin-left",
  "padding",
  "padding-right",
  "padding-left",
];

/** A counter lasts until its creator's parent ends. */
type Counter = { value: number; scope: Element | null };

/** Call `enter` and `leave` for each displayed element, in tree order. */
export class GeneratedContent {
  readonly texts = new Map<number, GeneratedText>();
  readonly #matches: Matches;
  /** The counters of each name, outermost first. */
  readonly #counters = new Map<string, Counter[]>();
  readonly #endingWith = new Map<Element | null, Counter[][]>();
  #room = MAX_GENERATED;

  constructor(matches: Matches) {
    this.#matches = matches;
  }

  enter(element: Element): void {
    if (this.#matches.has(element)) this.#count(element, "self");
    this.#generate(element, "before");
  }

  leave(element: Element): void {
    this.#generate(element, "after");
    if (this.#endingWith.size > 0) for (const counters of this.#endingWith.get(element) ?? []) counters.pop();
  }

  #generate(element: Element, part: "before" | "after"): void {
    if (!this.#matches.has(element, part)) return;
    const get = (property: string): string | undefined => this.#matches.value(element, property, part);
    const content = get("content");
    if (!content || content === "none" || content.length > MAX_CONTENT || get("display") === "none") return;
    this.#count(element, part);
    const text = this.#textOf(content, element);
    if (text === "" || get("visibility") === "hidden" || get("opacity") === "0" || text.length > this.#room) return;
    this.#room -= text.length;
    const isApart = SPACING.some((property) => !/^(?:|0|inline|static|none)$/.test(get(property) ?? ""));
    const spaced = !isApart ? text : part === "before" ? `${text} ` : ` ${text}`;
    this.texts.set(element.index, { ...this.texts.get(element.index), [part]: spaced.toWellFormed() });
  }

  #textOf(content: string, element: Element): string {
    let text = "";
    for (const [piece, double, single, call, inner = ""] of content.matchAll(PIECE)) {
      // What follows a slash is for screen readers.
      if (piece === "/") break;
      const [name = "", ...rest] = inner.split(",").map((argument) => argument.trim());
      const values = this.#counters.get(name)?.map(({ value }) => value) ?? [];
      if (call === undefined) text += ident.decode((double ?? single ?? "").replace(/\\\r?\n/g, ""));
      else if (call === "attr") text += (attribute(element, lowerCase(name)) ?? "").slice(0, MAX_CONTENT);
      else if (!call.startsWith("counter")) continue;
      // A list's own numbers are given with its items.
      else if (values.length === 0) return "";
      else if (call === "counter") text += numeral(values.at(-1) as number, rest[0]);
      else text += values.map((value) => numeral(value, rest[1])).join(rest[0]?.slice(1, -1));
    }
    return text;
  }

  #count(element: Element, part: Part): void {
    const scope = part === "self" ? element.parent : element;
    for (const property of ["counter-reset", "counter-increment", "counter-set"]) {
      const list = this.#matches.value(element, property, part);
      if (!list || list === "none") continue;
      for (const [, name = "", amount] of list.slice(0, 200).matchAll(/([a-z_][\w-]*)(?:\s+(-?\d{1,9}))?/gi)) {
        const counters = this.#counters.get(name) ?? [];
        this.#counters.set(name, counters);
        if (counters.length === 0 || (property === "counter-reset" && counters.at(-1)?.scope !== scope)) {
          counters.push({ value: 0, scope });
          const ending = this.#endingWith.get(scope) ?? [];
          ending.push(counters);
          this.#endingWith.set(scope, ending);
        }
        const counter = counters.at(-1) as Counter;
        counter.value = property === "counter-increment" ? counter.value + Number(amount ?? 1) : Number(amount ?? 0);
      }
    }
  }
}

const ROMAN = " i ii iii iv v vi vii viii ix".split(" ");

function numeral(value: number, style = "decimal"): string {
  const isUpper = style.startsWith("upper");
  if (/alpha|latin/.test(style) && value >= 1 && value <= 26) return String.fromCharCode((isUpper ? 64 : 96) + value);
  if (!style.endsWith("roman") || value < 1 || value >= 40) return String(value);
  const roman = "x".repeat(Math.floor(value / 10)) + ROMAN[value % 10];
  return isUpper ? roman.replace(/./g, (letter) => String.fromCharCode(letter.charCodeAt(0) - 32)) : roman;
}
