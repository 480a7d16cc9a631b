import type { AttributeSelector, CssNode, PseudoClassSelector, Selector, SelectorList } from "css-tree";
import parse from "css-tree/parser";
import { ident } from "css-tree/utils";
import { lowerCase } from "../../base/text/unicode.ts";
import { addTo, attribute, type Document, type Element, lastIndexIn, tokensOf } from "../contract/dom.ts";
import { withoutDeepNesting } from "./nesting.ts";

/** Undefined where the answer depends on the user, as with `:hover`, or on what is not implemented. */
type Answer = boolean | undefined;
type Test = (element: Element) => Answer;
/** The tests on one element, the keys to find it by, and how it stands to the compound on its left. */
type Compound = { tests: Test[]; keys: string[]; combinator: string };
type Compiled = { compounds: Compound[]; specificity: number };

const ID = 1 << 16;
const CLASS = 1 << 8;
const MAX_COMPOUNDS = 32;
const MAX_KEYED_VALUE = 32;
const NO_ELEMENTS: Element[] = [];

/** Finds the elements that selectors match, in time that is linear in the document and the selectors together. */
export class SelectorEngine {
  private readonly elements: Element[];
  /** Elements by the keys `tag`, `#id`, `.class`, `[name` and `[name=value`. Each kind is filed when first asked for. */
  private readonly index: Map<string, Element[]>;
  private readonly filed = new Set<string>();
  private steps: number;

  constructor({ elements, tags }: Document) {
    this.elements = elements;
    this.index = new Map(tags);
    this.steps = 200_000 + 50 * elements.length;
  }

  /** Whether matching was given up as too costly, which leaves the results incomplete. */
  get isExhausted(): boolean {
    return this.steps < 0;
  }

  /** Calls `found` for each match of each selector in a list. */
  select(list: string, found: (element: Element, specificity: number, certain: boolean) => void): void {
    const plausible = /[(["'\\]/.test(list) ? list : this.withoutAbsentNames(list);
    if (plausible === "" || this.isExhausted) return;
    for (const { compounds, specificity } of compileList(plausible)) {
      this.steps += 50;
      for (const element of this.candidates(compounds)) {
        const answer = this.matches(element, compounds, compounds.length - 1);
        if (this.isExhausted) return;
        if (answer !== false) found(element, specificity, answer === true);
      }
    }
  }

  /** Most selectors name a class or id that the page lacks, and need no parsing. */
  private withoutAbsentNames(list: string): string {
    const isPresent = (name: string): boolean => this.withKey(name).length > 0;
    return list
      .split(",")
      .filter((selector) => selector.match(/[.#][\w\u0080-\uffff-]+/g)?.every(isPresent) ?? true)
      .join(",");
  }

  private withKey(key: string): Element[] {
    const kind = key[0] === "." || key[0] === "#" ? "." : key[0] === "[" ? (key.split("=", 1)[0] as string) : "";
    if (kind !== "" && !this.filed.has(kind)) {
      this.filed.add(kind);
      if (kind === ".") this.fileNames();
      else this.fileAttribute(kind.slice(1));
    }
    return this.index.get(key) ?? NO_ELEMENTS;
  }

  private fileNames(): void {
    // Class lists repeat, so each is split once.
    const groupsByList = new Map<string, Element[][]>();
    const groupOf = (word: string): Element[] => {
      const group = this.index.get(`.${word}`) ?? [];
      if (group.length === 0) this.index.set(`.${word}`, group);
      return group;
    };
    for (const element of this.elements) {
      for (const { name, value } of element.attrs) {
        if (name === "id") addTo(this.index, `#${value}`, element);
        if (name !== "class") continue;
        let groups = groupsByList.get(value);
        if (!groups) {
          groups = tokensOf(value).map(groupOf);
          groupsByList.set(value, groups);
        }
        for (const group of groups) group.push(element);
      }
    }
  }

  private fileAttribute(name: string): void {
    this.steps -= this.elements.length >> 2;
    for (const element of this.isExhausted ? NO_ELEMENTS : this.elements) {
      const value = attribute(element, name);
      if (value === undefined) continue;
      addTo(this.index, `[${name}`, element);
      if (value.length <= MAX_KEYED_VALUE) addTo(this.index, `[${name}=${value}`, element);
    }
  }

  private rarest({ keys }: Compound): Element[] {
    let rarest = this.elements;
    for (const key of keys) {
      if (key[0] === "[" && rarest.length < 100 && rarest !== this.elements) continue;
      const found = this.withKey(key);
      if (found.length < rarest.length) rarest = found;
    }
    return rarest;
  }

  /** The subject's own candidates, or what lies inside a rare ancestor if that is less. */
  private candidates(compounds: Compound[]): Element[] {
    let best = this.rarest(compounds.at(-1) as Compound);
    for (let at = compounds.length - 1; at > 0 && " >".includes((compounds[at] as Compound).combinator); at--) {
      const ancestors = this.rarest(compounds[at - 1] as Compound);
      if (ancestors.length * 4 >= best.length) continue;
      this.steps -= ancestors.length;
      const size = ancestors.reduce((sum, ancestor) => sum + lastIndexIn(ancestor) - ancestor.index, 0);
      if (size >= best.length) continue;
      best = ancestors.flatMap((ancestor) => this.elements.slice(ancestor.index + 1, lastIndexIn(ancestor) + 1));
    }
    return best;
  }

  private matches(element: Element, compounds: Compound[], at: number): Answer {
    if (--this.steps < 0) return false;
    const { tests, combinator } = compounds[at] as Compound;
    const own = passes(element, tests);
    if (own === false || at === 0) return own;
    if (combinator !== " " && combinator !== ">") return undefined;
    for (let ancestor = element.parent; ancestor; ancestor = combinator === " " ? ancestor.parent : null) {
      const answer = this.matches(ancestor, compounds, at - 1);
      if (answer !== false) return own && answer;
    }
    return false;
  }
}

function passes(element: Element, tests: Test[]): Answer {
  let all: Answer = true;
  for (const test of tests) {
    const answer = test(element);
    if (answer === false) return false;
    all &&= answer;
  }
  return all;
}

function compileList(text: string): Compiled[] {
  if (withoutDeepNesting(text) !== text) return [];
  try {
    const list = parse(text, { context: "selectorList" }) as SelectorList;
    return list.children.toArray().flatMap((selector) => compile(selector as Selector) ?? []);
  } catch {
    // Browsers also drop a rule whose selector they cannot read.
    return [];
  }
}

/** Null for a selector that styles a pseudo-element rather than an element. */
function compile(selector: Selector): Compiled | null {
  let compound: Compound = { tests: [], keys: [], combinator: "" };
  const compounds = [compound];
  let specificity = 0;
  for (const node of selector.children) {
    if (isPseudoElement(node) || compounds.length > MAX_COMPOUNDS) return null;
    if (node.type === "Combinator") {
      compound = { tests: [], keys: [], combinator: node.name };
      compounds.push(compound);
    } else specificity += addSimple(compound, node);
  }
  return { compounds, specificity };
}

const isPseudoElement = (node: CssNode): boolean =>
  node.type === "PseudoElementSelector" ||
  (node.type === "PseudoClassSelector" && /^(?:before|after|first-l)/i.test(node.name));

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
  keys.push(
    matcher === "=" && !flags && wanted.length <= MAX_KEYED_VALUE ? `[${attributeName}=${wanted}` : `[${attributeName}`,
  );
  tests.push(flags ? () => undefined : attributeTest(attributeName, matcher ?? "", wanted));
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

function attributeTest(name: string, matcher: string, wanted: string): Test {
  const fits = MATCHERS[matcher];
  return (element) => {
    const value = attribute(element, name);
    return value !== undefined && fits?.(value, wanted);
  };
}

function addPseudoClass(tests: Test[], { name, children }: PseudoClassSelector): number {
  const list = children?.first;
  if (list?.type !== "SelectorList" || !["not", "is", "where"].includes(name)) {
    tests.push(name === "root" ? (element) => element.parent === null : () => undefined);
    return CLASS;
  }
  const options = list.children.toArray().flatMap((selector) => compile(selector as Selector) ?? []);
  tests.push((element) => {
    const answers = options.map(({ compounds: [only, more] }) =>
      only && !more ? passes(element, only.tests) : undefined,
    );
    if (answers.includes(true)) return name !== "not";
    return answers.includes(undefined) ? undefined : name === "not";
  });
  return name === "where" ? 0 : options.reduce((most, option) => Math.max(most, option.specificity), 0);
}
