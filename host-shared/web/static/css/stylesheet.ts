// A sheet's rules, cut apart but not parsed. Pages carry megabytes of CSS, of which only a few lines bear on any one page.

import { lowerCase } from "../../../base/text/unicode.ts";
import { type Answer, both, isSupported, mediaApplies, splitOutside } from "./conditions.ts";
import type { Selector } from "./selector.ts";

export type Declaration = { value: string; isImportant: boolean };
export type Declarations = Map<string, Declaration>;

export type StyleRule = {
  /** With the selectors of the rules around it filled in. */
  prelude: string;
  block: string;
  /** False under a condition that cannot be decided here, such as `@container`. */
  isCertain: boolean;
  /** Its layer's names, each after a dot. Empty outside any layer. */
  layer: string;
  /** These two are filled in on first use, and then serve every page that has the sheet. */
  selectors?: Selector[];
  declarations?: Declarations;
};

export type Import = { href: string; layer: string; isCertain: boolean };

/** Braces, and the comments, strings and escapes in which a brace is no brace. */
const STRUCTURE = /[{}]|\/\*[\s\S]*?(?:\*\/|$)|"(?:[^"\\\n]|\\.){0,4000}"|'(?:[^'\\\n]|\\.){0,4000}'|\\./g;
const COMMENTS = /("[^"\n]*"|'[^'\n]*'|url\([^)"']{0,4000}\))|\/\*[\s\S]*?(?:\*\/|$)|<!--|-->/g;
const IMPORT = /^@import\s*(?:url\(\s*)?(?:"([^"]*)"|'([^']*)'|([^\s)]+))\s*\)?(.*)$/is;
/** Each level of nesting can double a selector. */
const MAX_NESTED_SELECTOR = 4000;
const MAX_LAYER_NAME = 200;

const withoutComments = (css: string): string => (/\/\*|<!--|-->/.test(css) ? css.replace(COMMENTS, "$1") : css);

type Scope = { prelude: string; applies: Answer; layer: string };

export class Stylesheet {
  readonly rules: StyleRule[] = [];
  readonly imports: Import[] = [];
  /** In the order in which they are first named, which is their order in the cascade. */
  readonly layers = new Set<string>();
  /** How many of them are named ahead of the first block, and so ahead of those in imported sheets. */
  layersBeforeRules = 0;
  readonly size: number;
  readonly #mentions = new Map<RegExp, StyleRule[]>();
  #takesImports = true;

  constructor(css: string) {
    this.size = css.length;
    // To a browser, a bare CDATA marker opens a bracket that swallows the whole sheet.
    if (/^\s*<!\[CDATA\[/.test(css)) return;
    const open: Scope[] = [];
    let scope: Scope = { prelude: "", applies: true, layer: "" };
    let from = 0;
    STRUCTURE.lastIndex = 0;
    while (STRUCTURE.test(css)) {
      const end = STRUCTURE.lastIndex;
      const brace = css[end - 2] === "\\" ? "" : css[end - 1];
      if (brace !== "{" && brace !== "}") continue;
      const text = css.slice(from, end - 1);
      from = end;
      if (brace === "{") {
        open.push(scope);
        if (scope.applies !== false) scope = this.#enter(text, scope);
      } else {
        this.#read(text, scope);
        scope = open.pop() ?? scope;
      }
    }
    this.#read(css.slice(from), scope);
  }

  /** Returns the rules whose block matches a pattern, which must be a constant. */
  mentioning(pattern: RegExp): StyleRule[] {
    const rules = this.#mentions.get(pattern) ?? this.rules.filter(({ block }) => pattern.test(block));
    this.#mentions.set(pattern, rules);
    return rules;
  }

  /** Reads what lies between blocks: a rule's declarations, or statements such as `@import`. */
  #read(text: string, { prelude, applies, layer }: Scope): void {
    if (text === "" || applies === false) return;
    if (prelude !== "") this.rules.push({ prelude, block: text, isCertain: applies === true, layer });
    else if (text.includes("@")) {
      for (const statement of splitOutside(withoutComments(text), ";")) this.#readStatement(statement.trim(), layer);
    }
  }

  #readStatement(statement: string, outer: string): void {
    if (/^@layer\s/i.test(statement)) for (const name of statement.slice(6).split(",")) this.#layer(outer, name);
    if (this.#takesImports) this.layersBeforeRules = this.layers.size;
    const [, double, single, bare, rest] = (this.#takesImports && IMPORT.exec(statement)) || [];
    if (rest === undefined) return;
    const words = splitOutside(rest.trim(), " ");
    const layer = /^layer(?:\((.*)\))?$/i.exec(words[0] ?? "");
    if (layer) words.shift();
    const supports = /^supports\(/i.test(words[0] ?? "") ? isSupported(words.shift()?.slice(8) ?? "") : true;
    const applies = both(supports, mediaApplies(words.join(" ")));
    if (applies === false) return;
    const href = double ?? single ?? bare ?? "";
    this.imports.push({ href, layer: layer ? this.#layer("", layer[1] ?? "") : "", isCertain: applies === true });
  }

  #layer(outer: string, name: string): string {
    const layer = `${outer}.${name.trim() || `(${this.size} ${this.layers.size})`}`.slice(0, MAX_LAYER_NAME);
    this.layers.add(layer);
    return layer;
  }

  #enter(text: string, outer: Scope): Scope {
    let prelude = withoutComments(text);
    if (prelude.includes(";")) {
      const last = splitOutside(prelude, ";").at(-1) as string;
      this.#read(prelude.slice(0, prelude.length - last.length), outer);
      prelude = last;
    }
    this.#takesImports = false;
    prelude = prelude.trim();
    if (prelude[0] !== "@") {
      const whole = outer.prelude === "" ? prelude : nested(prelude, outer.prelude);
      return { prelude: whole, applies: whole !== "" && outer.applies, layer: outer.layer };
    }
    const [, name = "", condition = ""] = /^@([\w-]*)(.*)$/s.exec(prelude) ?? [];
    if (lowerCase(name) === "layer") return { ...outer, layer: this.#layer(outer.layer, condition) };
    return { ...outer, applies: both(outer.applies, atRuleApplies(lowerCase(name), condition)) };
  }
}

function atRuleApplies(name: string, condition: string): Answer {
  if (name === "media") return mediaApplies(condition);
  if (name === "supports") return isSupported(condition);
  return name === "container" || name === "scope" ? undefined : false;
}

/** Returns a nested rule's selectors with its parent's in place of `&`, or "" if that is too long. */
function nested(list: string, parent: string): string {
  if (list.split(/[&,]/).length * parent.length > 4 * MAX_NESTED_SELECTOR) return "";
  const isOne = splitOutside(parent, ",").length === 1;
  const resolved = splitOutside(list, ",").map((part) => {
    const selector = part.includes("&") ? part.trim() : `& ${part.trim()}`;
    return selector.replace(/(?<!\\)&/g, (_, at) => (at === 0 && isOne ? parent : `:is(${parent})`));
  });
  const whole = resolved.join(",");
  return whole.length > MAX_NESTED_SELECTOR ? "" : whole;
}

const DISPLAY =
  /^(?:(?:none|contents|block|inline|flow|flex|grid|table|list-item|ruby|inherit|initial|unset|revert|-webkit-(?:inline-)?(?:box|flex))[a-z -]*|.*var\(.*)$/s;
/** Longhands and logical properties, by the one that stands for them here. */
const ALIASES = new Map([
  ["-webkit-user-select", "user-select"],
  ["white-space-collapse", "white-space"],
  ["flex-flow", "flex-direction"],
  ["grid-template", "grid-template-columns"],
  ["animation-name", "animation"],
  ["inset-inline-start", "left"],
  ["font", "font-size"],
]);

/** Reads a rule's block or a `style` attribute. Values that hold no text or name are put in lower case. */
export function declarationsOf(block: string): Declarations {
  const declarations: Declarations = new Map();
  for (const text of splitOutside(withoutComments(block), ";")) {
    const colon = text.indexOf(":");
    if (colon < 0) continue;
    const written = text.slice(0, colon).trim();
    const name = written.startsWith("--") ? written : lowerCase(written);
    const property = ALIASES.get(name) ?? name;
    const bang = text.lastIndexOf("!");
    const isImportant = bang > colon && /^!\s*important\s*$/i.test(text.slice(bang));
    const raw = text.slice(colon + 1, isImportant ? bang : undefined).trim();
    const value = /["']|--/.test(raw) || name.startsWith("co") ? raw : lowerCase(raw);
    if (property === "display" && !DISPLAY.test(value)) continue;
    if (isImportant || !declarations.get(property)?.isImportant) declarations.set(property, { value, isImportant });
  }
  return declarations;
}
