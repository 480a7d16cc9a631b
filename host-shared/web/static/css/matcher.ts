import { addTo, attribute, type Document, type Element, isText, lastIndexIn, tokensOf } from "../../contract/dom.ts";
import { type Answer, both, either } from "./conditions.ts";
import { type Compiled, type Compound, compiled, MAX_KEYED_VALUE, type Matcher, type Selector } from "./selector.ts";

const NO_ELEMENTS: Element[] = [];

type Found = (element: Element, selector: Compiled, isCertain: boolean) => void;

/** Finds the elements that selectors match, in time that is linear in the document and the selectors together. */
export class DocumentMatcher implements Matcher {
  private readonly elements: Element[];
  /** Elements by the keys `tag`, `#id`, `.class`, `[name` and `[name=value`. Each kind is filed when first asked for. */
  private readonly index: Map<string, Element[]>;
  private readonly filed = new Set<string>();
  private readonly families = new Map<Element | null, Map<string, Element[]>>();
  private steps: number;

  constructor({ elements, tags }: Document) {
    this.elements = elements;
    this.index = new Map(tags);
    this.steps = 1_000_000 + 300 * elements.length;
  }

  /** Whether matching was given up as too costly, which leaves the results incomplete. */
  get isExhausted(): boolean {
    return this.steps < 0;
  }

  spend(steps: number): void {
    this.steps -= steps;
  }

  /** Calls `found` for each match of each selector. With `among`, only the elements that it marks are tried. */
  select(selectors: Selector[], found: Found, among?: Uint8Array): void {
    for (const selector of selectors) {
      if (this.isExhausted) return;
      // Most selectors name a class or id that the page lacks, and need no parsing.
      const whole = selector.names.every(this.isPresent) && compiled(selector);
      if (!whole || (among && whole.part !== "self")) continue;
      const candidates = this.candidates(whole.compounds);
      this.steps += 50 - (candidates.length >> 3);
      for (const element of candidates) {
        const answer = among?.[element.index] !== 0 && this.matches(element, whole.compounds);
        if (answer !== false) found(element, whole, answer === true);
      }
    }
  }

  matches(element: Element, compounds: Compound[], at = compounds.length - 1): Answer {
    const compound = compounds[at] as Compound;
    const own = this.passes(element, compound);
    if (own === false || at === 0) return own;
    const { combinator } = compound;
    const goesUp = combinator === " " || combinator === ">";
    let any: Answer = false;
    let other = goesUp ? element.parent : this.sibling(element, -1);
    while (other && !any && this.steps >= 0) {
      any = either(any, this.matches(other, compounds, at - 1));
      other = combinator === " " ? other.parent : combinator === "~" ? this.sibling(other, -1) : null;
    }
    return both(own, any);
  }

  finds(anchor: Element, compounds: Compound[], from = 0): Answer {
    // A selector that opens with a combinator has an empty compound before it.
    const at = from === 0 && compounds[0]?.tests.length === 0 && compounds.length > 1 ? 1 : from;
    const compound = compounds[at];
    if (!compound) return true;
    const goesDown = compound.combinator !== "+" && compound.combinator !== "~";
    const last = goesDown ? lastIndexIn(anchor) : this.elements.length;
    let any: Answer = false;
    let other = goesDown ? this.elements[anchor.index + 1] : this.sibling(anchor, 1);
    while (other && other.index <= last && !any && this.steps >= 0) {
      const own = this.passes(other, compound);
      if (own !== false) any = either(any, both(own, this.finds(other, compounds, at + 1)));
      if (compound.combinator === "+") break;
      other = compound.combinator.trim() === "" ? this.elements[other.index + 1] : this.sibling(other, 1);
    }
    return any;
  }

  placeOf(element: Element, isFromEnd: boolean, isOfType: boolean): number {
    const family = this.familyOf(element, isOfType ? element.tag : "");
    const at = positionIn(family, element);
    return isFromEnd ? family.length - at : at + 1;
  }

  private sibling(element: Element, offset: number): Element | null {
    const family = this.familyOf(element, "");
    return family[positionIn(family, element) + offset] ?? null;
  }

  /** An element and its siblings with that tag, or with any for "". */
  private familyOf(element: Element, tag: string): Element[] {
    let family = this.families.get(element.parent);
    if (!family) {
      family = new Map();
      for (const child of element.parent?.children ?? [element]) {
        if (!isText(child)) for (const key of ["", child.tag]) addTo(family, key, child);
      }
      this.families.set(element.parent, family);
    }
    return family.get(tag) ?? NO_ELEMENTS;
  }

  private passes(element: Element, { tests }: Compound): Answer {
    this.steps -= tests.length || 1;
    if (this.steps < 0) return false;
    let all: Answer = true;
    for (const test of tests) {
      const answer = test(element, this);
      if (answer === false) return false;
      all &&= answer;
    }
    return all;
  }

  private readonly isPresent = (name: string): boolean => this.withKey(name).length > 0;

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
}

function positionIn(family: Element[], { index }: Element): number {
  let [low, high] = [0, family.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((family[middle] as Element).index < index) low = middle + 1;
    else high = middle;
  }
  return low;
}
