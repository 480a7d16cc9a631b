// Selectors, compiled to tests that hold nothing of any one page.

/// <reference path="./libraries.d.ts" />
import type { AttributeSelector, CssNode, Nth, PseudoClassSelector, Selector as SelectorNode } from "css-tree";
import parse from "css-tree/parser";
import { ident } from "css-tree/utils";
import { lowerCase } from "../../../base/text/unicode.ts";
import { attribute, type Element, hasAttribute, isControl, tokensOf } from "../../contract/dom.ts";
import { type Answer, either, negated, splitOutside } from "./conditions.ts";
import { withoutDeepNesting } from "./nesting.ts";

/** What a test may ask about an element's surroundings. */
export interface Matcher {
  matches(element: Element, compounds: Compound[]): Answer;
  /** Whether a relative selector, as in `:has()`, finds anything from there. */
  finds(anchor: Element, compounds: Compound[]): Answer;
  /** An element's place among its siblings, or those of its tag, from 1. */
  placeOf(element: Element, isFromEnd: boolean, isOfType: boolean): number;
}

type Test = (element: Element, matcher: Matcher) => Answer;
/** The tests on one element, the keys to find it by, and how it stands to the compound on its left. */
export type Compound = { tests: Test[]; keys: string[]; combinator: string };
export type Part = "self" | "before" | "after";
export type Compiled = { compounds: Compound[]; specificity: number; part: Part };
/** `names` are the classes and ids that a page must have for it to match. `compiled` is null if it never can. */
export type Selector = { text: string; names: string[]; compiled?: Compiled | null };

export const MAX_KEYED_VALUE = 32;
const ID = 1 << 16;
const CLASS = 1 << 8;
const MAX_COMPOUNDS = 32;
const NAME = /[.#](?:[\w\u0080-\uffff-]|\\[\da-f]{1,6} ?|\\.)+/gi;

export function selectorsIn(list: string): Selector[] {
  // One selector that a browser cannot read costs the whole rule.
  if (/:-(?:moz|ms|o)-/.test(list)) return [];
  return splitOutside(list, ",").map((text) => {
    const isPlain = !/[([\\]/.test(text);
    const names = (isPlain ? text : outsideBrackets(text)).match(NAME) ?? [];
    return { text, names: isPlain ? names : names.map((name) => name[0] + ident.decode(name.slice(1))) };
  });
}

function outsideBrackets(text: string): string {
  let depth = 0;
  return text.replace(/\\.|"[^"]*"|'[^']*'|[()[\]]|[^\\"'()[\]]+/gs, (piece) => {
    if (piece === "(" || piece === "[") depth++;
    else if (piece === ")" || piece === "]") depth--;
    else if (depth === 0) return piece;
    return ":";
  });
}

export function compiled(selector: Selector): Compiled | null {
  if (selector.compiled !== undefined) return selector.compiled;
  const text = selector.text.trim();
  selector.compiled = null;
  try {
    if (text !== "" && withoutDeepNesting(text) === text) {
      selector.compiled = compile(parse(text, { context: "selector" }) as SelectorNode);
    }
  } catch {
    // Browsers also drop a selector that they cannot read.
  }
  return selector.compiled;
}

function compile(selector: SelectorNode): Compiled | null {
  let compound: Compound = { tests: [], keys: [], combinator: "" };
  const whole: Compiled = { compounds: [compound], specificity: 0, part: "self" };
  for (const node of selector.children) {
    if (whole.part !== "self" || whole.compounds.length > MAX_COMPOUNDS) return null;
    const pseudo =
      node.type === "PseudoElementSelector" || node.type === "PseudoClassSelector" ? lowerCase(node.name) : "";
    if (pseudo === "before" || pseudo === "after") whole.part = pseudo;
    else if (node.type === "PseudoElementSelector" || pseudo.startsWith("first-l")) return null;
    else if (node.type === "Combinator") {
      compound = { tests: [], keys: [], combinator: node.name };
      whole.compounds.push(compound);
    } else whole.specificity += addSimple(compound, node);
  }
  return whole;
}

/** Adds one simple selector to a compound, and gives its specificity. */
function addSimple({ tests, keys }: Compound, node: CssNode): number {
  if (node.type === "TypeSelector") {
    if (node.name === "*") return 0;
    const tag = lowerCase(node.name);
    keys.push(tag);
    tests.push((element) => element.tag === tag);
    return 1;
  }
  if (node.type === "IdSelector" || node.type === "ClassSelector") {
    const name = ident.decode(node.name);
    const isId = node.type === "IdSelector";
    keys.push((isId ? "#" : ".") + name);
    tests.push(isId ? attributeTest("id", "=", name) : attributeTest("class", "~=", name));
    return isId ? ID : CLASS;
  }
  if (node.type === "AttributeSelector") addAttribute(tests, keys, node);
  else if (node.type === "PseudoClassSelector") return addPseudoClass(tests, node);
  else tests.push(() => undefined);
  return CLASS;
}

function addAttribute(tests: Test[], keys: string[], { name, matcher, value, flags }: AttributeSelector): void {
  const attributeName = lowerCase(name.name);
  const wanted = value?.type === "String" ? value.value : ident.decode(value?.name ?? "");
  const ignoresCase = flags === "i" || flags === "I" || attributeName === "type";
  keys.push(
    matcher === "=" && !ignoresCase && wanted.length <= MAX_KEYED_VALUE
      ? `[${attributeName}=${wanted}`
      : `[${attributeName}`,
  );
  tests.push(attributeTest(attributeName, matcher ?? "", wanted, ignoresCase));
}

const MATCHERS: Record<string, (value: string, wanted: string) => boolean> = {
  "": () => true,
  "=": (value, wanted) => value === wanted,
  "~=": (value, wanted) => value === wanted || (value.includes(wanted) && tokensOf(value).includes(wanted)),
  "|=": (value, wanted) => value === wanted || value.startsWith(`${wanted}-`),
  "^=": (value, wanted) => wanted !== "" && value.startsWith(wanted),
  "$=": (value, wanted) => wanted !== "" && value.endsWith(wanted),
  "*=": (value, wanted) => wanted !== "" && value.includes(wanted),
};

function attributeTest(name: string, matcher: string, written: string, ignoresCase = false): Test {
  const wanted = ignoresCase ? lowerCase(written) : written;
  const fits = MATCHERS[matcher];
  return (element) => {
    const value = attribute(element, name);
    return value !== undefined && fits?.(ignoresCase ? lowerCase(value) : value, wanted);
  };
}

const isLink = (element: Element): boolean => element.tag === "a" && hasAttribute(element, "href");
const isOnly =
  (isOfType: boolean): Test =>
  (element, matcher) =>
    matcher.placeOf(element, false, isOfType) === 1 && matcher.placeOf(element, true, isOfType) === 1;

/** Those that are not here, such as `:hover` and `:target`, are up to the user. */
const STATES = new Map<string, Test>([
  ["root", (element) => element.parent === null],
  ["empty", (element) => element.children.length === 0],
  ["link", isLink],
  ["any-link", isLink],
  ["only-child", isOnly(false)],
  ["only-of-type", isOnly(true)],
  ["disabled", (element) => hasAttribute(element, "disabled")],
  ["enabled", (element) => isControl(element) && !hasAttribute(element, "disabled")],
  ["required", (element) => hasAttribute(element, "required")],
  ["open", (element) => hasAttribute(element, "open") || undefined],
  ["checked", (element) => hasAttribute(element, "checked") || (element.tag === "input" && undefined)],
  ["defined", (element) => !element.tag.includes("-")],
  ["placeholder-shown", (element) => hasAttribute(element, "placeholder") && !attribute(element, "value")],
  ..."focus focus-visible active visited host fullscreen modal user-invalid autofill -webkit-autofill indeterminate"
    .split(" ")
    .map((name): [string, Test] => [name, () => false]),
]);

function addPseudoClass(tests: Test[], { name: written, children }: PseudoClassSelector): number {
  const name = lowerCase(written);
  const argument = children?.first;
  if (argument?.type !== "SelectorList" || !["not", "is", "where", "has"].includes(name)) {
    const isPlace = /^(?:first|last|nth|nth-last)-(?:child|of-type)$/.test(name);
    tests.push(isPlace ? placeTest(name, argument as Nth | undefined) : (STATES.get(name) ?? (() => undefined)));
    return CLASS;
  }
  const options = argument.children.toArray().flatMap((selector) => compile(selector as SelectorNode) ?? []);
  tests.push((element, matcher) => {
    let any: Answer = false;
    for (const { compounds, part } of options) {
      if (any || part !== "self") continue;
      any = either(any, name === "has" ? matcher.finds(element, compounds) : matcher.matches(element, compounds));
    }
    return name === "not" ? negated(any) : any;
  });
  return name === "where" ? 0 : options.reduce((most, option) => Math.max(most, option.specificity), 0);
}

function placeTest(name: string, argument: Nth | undefined): Test {
  if (argument && (argument.type !== "Nth" || argument.selector)) return () => undefined;
  const nth = argument?.nth;
  let [step, first] = [0, 1];
  if (nth?.type === "Identifier") [step, first] = [2, lowerCase(nth.name) === "odd" ? 1 : 2];
  else if (nth) [step, first] = [Number(nth.a), Number(nth.b)];
  const [isFromEnd, isOfType] = [name.includes("last"), name.endsWith("type")];
  return (element, matcher) => {
    const beyond = matcher.placeOf(element, isFromEnd, isOfType) - first;
    return step === 0 ? beyond === 0 : beyond % step === 0 && beyond / step >= 0;
  };
}
