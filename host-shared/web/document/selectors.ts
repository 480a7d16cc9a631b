import type { AttributeSelector, CssNode, PseudoClassSelector, Selector, SelectorList } from "css-tree";
import parse from "css-tree/parser";
import { ident } from "css-tree/utils";
import { attribute, type Document, type Element, isText } from "../dom.ts";

/** Undefined where the answer depends on the user, as with `:hover`, or on what is not implemented. */
type Answer = boolean | undefined;
type Test = (element: Element) => Answer;
/** The tests on one element, the keys to find it by, and how it stands to the compound on its left. */
type Compound = { tests: Test[]; keys: string[]; combinator: string };
type Compiled = { compounds: Compound[]; specificity: number };

const ID = 1 << 16;
const CLASS = 1 << 8;
const MAX_COMPOUNDS = 32;
const NO_ELEMENTS: Element[] = [];

/** Finds the elements that selectors match, in time that is linear in the document and the selectors together. */
export class SelectorEngine {
  private readonly elements: Element[];
  /** Elements by `tag`, `#id` and `.class`, and once a selector asks, by `[name` and `[name=value`. */
  private readonly index = new Map<string, Element[]>();
  private hasAttributeKeys = false;
  private steps: number;

  constructor({ elements }: Document) {
    this.elements = elements;
    this.steps = 200_000 + 50 * elements.length;
    for (const element of elements) {
      this.file(element.tag, element);
      for (const { name, value } of element.attrs) {
        if (name === "id") this.file(`#${value}`, element);
        else if (name === "class") for (const word of wordsOf(value)) this.file(`.${word}`, element);
      }
    }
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
    const isPresent = (name: string): boolean => this.index.has(name);
    return list
      .split(",")
      .filter((selector) => selector.match(/[.#][\w\u0080-\uffff-]+/g)?.every(isPresent) ?? true)
      .join(",");
  }

  private file(key: string, element: Element): void {
    const filed = this.index.get(key);
    if (filed) filed.push(element);
    else this.index.set(key, [element]);
  }

  private rarest({ keys }: Compound): Element[] {
    if (!this.hasAttributeKeys && keys.some((key) => key[0] === "[")) this.fileAttributes();
    let rarest = this.elements;
    for (const key of keys) {
      const filed = this.index.get(key) ?? NO_ELEMENTS;
      if (filed.length < rarest.length) rarest = filed;
    }
    return rarest;
  }

  private fileAttributes(): void {
    this.hasAttributeKeys = true;
    for (const element of this.elements) {
      for (const { name, value } of element.attrs) {
        this.file(`[${name}`, element);
        if (value.length <= 32) this.file(`[${name}=${value}`, element);
      }
    }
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

/** The index of an element's last descendant, or its own. */
export function lastIndexIn(element: Element): number {
  const last = element.children.findLast((child) => !isText(child));
  return last ? lastIndexIn(last as Element) : element.index;
}

export const wordsOf = (list: string): string[] => list.split(/[\t\n\f\r ]+/);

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
    const tag = node.name.toLowerCase();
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
  const attributeName = name.name.toLowerCase();
  const wanted = value?.type === "String" ? value.value : ident.decode(value?.name ?? "");
  keys.push(matcher === "=" && !flags && wanted.length <= 32 ? `[${attributeName}=${wanted}` : `[${attributeName}`);
  tests.push(flags ? () => undefined : attributeTest(attributeName, matcher ?? "", wanted));
}

const MATCHERS: Record<string, (value: string, wanted: string) => boolean> = {
  "": () => true,
  "=": (value, wanted) => value === wanted,
  "~=": (value, wanted) => value === wanted || (value.includes(wanted) && wordsOf(value).includes(wanted)),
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
