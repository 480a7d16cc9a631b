// The cascade, for the properties that decide what text is seen. Each group of properties is worked out only if needed.

import { attribute, type Document, type Element } from "../../contract/dom.ts";
import { DocumentMatcher } from "./matcher.ts";
import { type Part, selectorsIn } from "./selector.ts";
import { type Declarations, declarationsOf, type StyleRule, type Stylesheet } from "./stylesheet.ts";

/** A sheet where a page uses it: in a layer, or under a condition that cannot be decided. */
export type PlacedSheet = { sheet: Stylesheet; layer: string; isCertain: boolean };

/** A page's sheets in the order of the cascade, and its layers in the order in which they were first named. */
export type PageStyles = {
  sheets: PlacedSheet[];
  layers: string[];
  /** Whether the page's policy lets a `style` attribute apply. */
  allowsAttribute(style: string): boolean;
  /** Whether every sheet that the page links to was read. */
  isComplete: boolean;
};

/** Declarations that apply to one element, or only might. */
type Match = { declarations: Declarations; specificity: number; layer: number; order: number; isCertain: boolean };

const LAYER = 2 ** 26;
const MAX_LAYERS = 1024;
const INLINE = 2 ** 38;
const IMPORTANT = 2 ** 39;
const SHEET = 2 ** 24;
const MAX_VARIABLE_DEPTH = 8;
const MAX_VALUE = 2000;
const VARIABLE = /var\(\s*(--[\w-]+)\s*(?:,((?:[^()]|\([^()]*\))*))?\)/g;
const CUSTOM_PROPERTY = /--[\w-]+\s*:/;

/** The declarations of some rules, by the element that they apply to. */
export class Matches {
  readonly #parts: Record<Part, Map<Element, Match[]>> = { self: new Map(), before: new Map(), after: new Map() };
  readonly #cascade: Cascade;

  constructor(cascade: Cascade) {
    this.#cascade = cascade;
  }

  add(element: Element, part: Part, match: Match): void {
    const earlier = this.#parts[part].get(element);
    if (earlier) earlier.push(match);
    else this.#parts[part].set(element, [match]);
  }

  has(element: Element, part: Part = "self"): boolean {
    return this.#parts[part].has(element);
  }

  elements(): Iterable<Element> {
    return this.#parts.self.keys();
  }

  /** Returns the winning value, with its variables filled in. Of rules that only might apply, those count that `mayWin`. */
  value(
    element: Element,
    property: string,
    part: Part = "self",
    mayWin?: (value: string) => boolean,
  ): string | undefined {
    const value = this.declared(element, property, part, mayWin);
    return value?.includes("var(") ? this.#cascade.substitute(value, element, part) : value;
  }

  declared(element: Element, property: string, part: Part, mayWin?: (value: string) => boolean): string | undefined {
    let value: string | undefined;
    let [best, bestOrder] = [-1, -1];
    for (const { declarations, specificity, layer, order, isCertain } of this.#parts[part].get(element) ?? []) {
      const declared = declarations.get(property);
      if (!declared || !(isCertain || mayWin?.(declared.value))) continue;
      const weight = specificity + (declared.isImportant ? IMPORTANT - layer * LAYER : layer * LAYER);
      if (weight < best || (weight === best && order < bestOrder)) continue;
      value = declared.value;
      best = weight;
      bestOrder = order;
    }
    return value;
  }
}

export class Cascade {
  readonly #styles: PageStyles;
  readonly #matcher: DocumentMatcher;
  readonly #ranks: Map<string, number>;
  readonly #styled: [Element, string][] = [];
  readonly #attributes = new Map<string, Declarations>();
  readonly #variables = new Map<string, Matches>();

  constructor(document: Document, styles: PageStyles) {
    this.#styles = styles;
    this.#matcher = new DocumentMatcher(document);
    this.#ranks = layerRanks(styles.layers);
    for (const element of document.elements) {
      const style = attribute(element, "style");
      if (style && styles.allowsAttribute(style)) this.#styled.push([element, style]);
    }
  }

  get isExhausted(): boolean {
    return this.#matcher.isExhausted;
  }

  /** Matches the rules and `style` attributes that mention a pattern. With `among`, only on the elements that it marks. */
  match(pattern: RegExp, among?: Uint8Array, text = ""): Matches {
    const matches = new Matches(this);
    this.#styles.sheets.forEach((placed, at) => {
      const rules = placed.sheet.mentioning(pattern);
      if (text !== "") this.#matcher.spend(rules.length >> 2);
      rules.forEach((rule, position) => {
        if (text === "" || rule.block.includes(text))
          this.#matchRule(rule, placed, at * SHEET + position, matches, among);
      });
    });
    if (text !== "") this.#matcher.spend(this.#styled.length);
    for (const [element, style] of this.#styled) {
      if (among?.[element.index] === 0 || !pattern.test(style) || !style.includes(text)) continue;
      const declarations = this.#attributes.get(style) ?? declarationsOf(style);
      this.#attributes.set(style, declarations);
      matches.add(element, "self", { declarations, specificity: INLINE, layer: 0, order: 0, isCertain: true });
    }
    return matches;
  }

  /** Fills in `var()`. Returns undefined if one has neither a value nor a fallback. */
  substitute(value: string, element: Element, part: Part, depth = 0): string | undefined {
    this.#matcher.spend(10);
    if (depth > MAX_VARIABLE_DEPTH || value.length > MAX_VALUE || this.isExhausted) return undefined;
    let isValid = true;
    const filled = value.replace(VARIABLE, (_, name: string, fallback?: string) => {
      const text =
        this.#variable(name, element, part, depth) ?? (fallback && this.substitute(fallback, element, part, depth + 1));
      isValid &&= text !== undefined;
      return text ?? "";
    });
    return isValid && filled.length <= MAX_VALUE ? filled.trim() : undefined;
  }

  #variable(name: string, element: Element, part: Part, depth: number): string | undefined {
    if (this.isExhausted) return undefined;
    const matches = this.#variables.get(name) ?? this.match(CUSTOM_PROPERTY, undefined, name);
    this.#variables.set(name, matches);
    const own = part === "self" ? undefined : matches.declared(element, name, part);
    if (own !== undefined) return this.substitute(own, element, part, depth + 1);
    for (let holder: Element | null = element; holder; holder = holder.parent) {
      const value = matches.declared(holder, name, "self");
      if (value === "initial") break;
      if (value !== undefined && value !== "inherit") return this.substitute(value, holder, "self", depth + 1);
    }
    return undefined;
  }

  #matchRule(rule: StyleRule, placed: PlacedSheet, order: number, into: Matches, among?: Uint8Array): void {
    rule.selectors ??= selectorsIn(rule.prelude);
    this.#matcher.select(
      rule.selectors,
      (element, { specificity, part }, isSure) => {
        rule.declarations ??= declarationsOf(rule.block);
        const layer = this.#ranks.get(placed.layer + rule.layer) ?? MAX_LAYERS;
        const isCertain = isSure && rule.isCertain && placed.isCertain;
        into.add(element, part, { declarations: rule.declarations, specificity, layer, order, isCertain });
      },
      among,
    );
  }
}

/** Later layers win, and a layer's own rules win over those of the layers inside it. */
function layerRanks(layers: string[]): Map<string, number> {
  const inner = new Map<string, Set<string>>();
  for (const layer of layers.slice(0, MAX_LAYERS)) {
    let outer = "";
    for (const name of layer.split(".").slice(1)) {
      inner.set(outer, (inner.get(outer) ?? new Set()).add(`${outer}.${name}`));
      outer += `.${name}`;
    }
  }
  const ranks = new Map<string, number>();
  const rank = (layer: string): void => {
    for (const each of inner.get(layer) ?? []) rank(each);
    if (layer !== "") ranks.set(layer, Math.min(ranks.size, MAX_LAYERS - 1));
  };
  rank("");
  return ranks;
}
