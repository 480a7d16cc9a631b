// `@media` and `@supports`, judged for a current desktop browser with scripts off.

import { lowerCase } from "../../../base/text/unicode.ts";

/** Undefined where the answer depends on the user, or cannot be told here. */
export type Answer = boolean | undefined;

export const both = (a: Answer, b: Answer): Answer => (a === false || b === false ? false : a && b);
export const either = (a: Answer, b: Answer): Answer => a || b || (a === false && b === false ? false : undefined);
export const negated = (answer: Answer): Answer => (answer === undefined ? undefined : !answer);

const MAX_CONDITION = 1000;
const NUMBERS = new Map(
  Object.entries({
    width: 1280,
    height: 720,
    "aspect-ratio": 1280 / 720,
    resolution: 1,
    "pixel-ratio": 1,
    color: 8,
    monochrome: 0,
  }),
);
const KEYWORDS = new Map(
  Object.entries({
    scripting: "none",
    orientation: "landscape",
    hover: "hover",
    "any-hover": "hover",
    pointer: "fine",
    "any-pointer": "fine",
    "display-mode": "browser",
    "forced-colors": "none",
    "prefers-color-scheme": "light",
    "prefers-contrast": "no-preference",
    "prefers-reduced-motion": "no-preference",
  }),
);
const UNITS = new Map(
  Object.entries({
    "": 1,
    px: 1,
    em: 16,
    rem: 16,
    pt: 4 / 3,
    in: 96,
    cm: 96 / 2.54,
    vw: 12.8,
    vh: 7.2,
    x: 1,
    dppx: 1,
    dpi: 1 / 96,
  }),
);

/** Returns a length in pixels, or the value of a ratio or a plain sum. NaN for anything else. */
export function amountOf(text: string): number {
  const sum = /^calc\(([\w.]+) ?([+-]) ?([\w.]+)\)$/.exec(text);
  if (sum) return amountOf(sum[1] as string) + amountOf(`${sum[2]}${sum[3]}`);
  const [, number, unit = "", divisor = 1] = /^([+-]?[\d.]+)([a-z%]*)(?: ?\/ ?([\d.]+))?$/.exec(text) ?? [];
  return Number(number) === 0 ? 0 : (Number(number) * (UNITS.get(unit) ?? Number.NaN)) / Number(divisor);
}

/** Splits at each separator that is outside brackets and strings. */
export function splitOutside(text: string, separator: "," | ";" | " "): string[] {
  if (!/[(["'\\]/.test(text)) return text.split(separator);
  const parts: string[] = [];
  let [from, depth, quote] = [0, 0, ""];
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === "\\") at++;
    else if (quote) quote = character === quote || character === "\n" ? "" : quote;
    else if (character === '"' || character === "'") quote = character;
    else if (character === "(" || character === "[") depth++;
    else if (character === ")" || character === "]") depth = Math.max(0, depth - 1);
    else if (character === separator && depth === 0) {
      parts.push(text.slice(from, at));
      from = at + 1;
    }
  }
  parts.push(text.slice(from));
  return parts;
}

export const mediaApplies = (list: string): Answer =>
  splitOutside(list, ",").reduce<Answer>((any, query) => either(any, holds(lowerCase(query), hasFeature)), false);

/** Whatever a sheet asks about is taken to be supported, unless it is another browser's own. */
export const isSupported = (condition: string): Answer =>
  holds(
    lowerCase(condition),
    (feature) => !/-(?:moz|ms|o|apple)-|-webkit-(?:touch|hyphens|overflow-scr)/.test(feature),
  );

function holds(condition: string, test: (feature: string) => Answer, depth = 0): Answer {
  if (condition.length > MAX_CONDITION || depth > 8) return undefined;
  const spaced = condition.replace(/\b(and|or|not)\(/g, "$1 (").replace(/\)(and|or)\b/g, ") $1");
  const words = splitOutside(spaced.replace(/\s+/g, " "), " ").filter((word) => !/^(?:|only|and)$/.test(word));
  const isAny = words.includes("or");
  let all: Answer = !isAny;
  let negatesNext = false;
  for (const word of words[0] === "not" ? words.slice(1) : words) {
    if (word === "or" || word === "not") {
      negatesNext = word === "not";
      continue;
    }
    const inner = word.slice(word.indexOf("(") + 1, -1).trim();
    let answer: Answer = word === "screen" || word === "all";
    if (word.endsWith(")")) answer = /^(?:\(|not\b)/.test(inner) ? holds(inner, test, depth + 1) : test(inner);
    all = (isAny ? either : both)(all, negatesNext ? negated(answer) : answer);
    negatesNext = false;
  }
  return words[0] === "not" ? negated(all) : all;
}

function hasFeature(feature: string): Answer {
  const parts = feature.replace(/-webkit-|device-/g, "").split(/ ?(:|[<>]=?|=) ?/);
  const [name = "", sign, value = ""] = parts;
  const keyword = KEYWORDS.get(name);
  if (keyword) return sign ? keyword === value : !/^no(?:ne|-)/.test(keyword);
  if (/^-(?:ms|moz|o)-|--moz-/.test(name)) return false;
  if (!sign) return NUMBERS.has(name) ? NUMBERS.get(name) !== 0 : undefined;
  if (sign === ":") {
    const bound = /^m(?:in|ax)-/.exec(name)?.[0] ?? "";
    return compare(name.slice(bound.length), bound === "" ? "=" : bound === "min-" ? ">=" : "<=", value);
  }
  return both(compare(name, sign, value), parts[3] ? compare(value, parts[3], parts[4] ?? "") : true);
}

function compare(left: string, sign: string, right: string): Answer {
  const excess = (NUMBERS.get(left) ?? amountOf(left)) - (NUMBERS.get(right) ?? amountOf(right));
  if (Number.isNaN(excess)) return undefined;
  return excess === 0 ? sign.endsWith("=") : sign[0] === (excess > 0 ? ">" : "<");
}
