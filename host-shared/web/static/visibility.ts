import { lowerCase } from "../../base/text/unicode.ts";
import { attribute, type Document, type Element, hasAttribute, isText, textContent, withTag } from "../contract/dom.ts";
import { Display, isUnrendered } from "../contract/visibility.ts";
import { SelectorEngine } from "./selectors.ts";
import { type DisplayStyle, mentionsShowing, showingOf, showingRules } from "./stylesheet.ts";

const IMPORTANT = 2 ** 31;
const INLINE_STYLE = 2 ** 30;

type Winners = Record<keyof DisplayStyle, Map<Element, { value: string; weight: number }>>;

/** A frame's `display`: what a desktop browser with scripts off and no external style sheets would show. */
export function displayOf(document: Document): Uint8Array {
  const { display, visibility } = cascade(document);
  const all = new Uint8Array(document.elements.length);
  for (const element of document.elements) {
    const { parent } = element;
    // Pages hide their whole body until a script has run, to avoid flicker or framing.
    if (!parent || element.tag === "body") continue;
    let flags = (all[parent.index] as number) & ~Display.boxed;
    if (!(flags & Display.removed)) {
      const box = display.get(element)?.value;
      const seen = visibility.get(element)?.value;
      if (box === "none" || isHiddenByMarkup(element)) flags |= Display.removed;
      else if (box !== undefined && box !== "inline" && box !== "contents") flags |= Display.boxed;
      if (seen === "hidden" || seen === "collapse") flags |= Display.invisible;
      else if (seen === "visible" || seen === "initial") flags &= ~Display.invisible;
    }
    all[element.index] = flags;
  }
  return all;
}

function isHiddenByMarkup(element: Element): boolean {
  for (const { name, value } of element.attrs) {
    if (name === "hidden" && lowerCase(value) !== "until-found") return true;
    if (name === "aria-hidden" && lowerCase(value) === "true") return true;
    if (name === "type" && element.tag === "input" && lowerCase(value) === "hidden") return true;
  }
  if (element.tag === "dialog") return !hasAttribute(element, "open");
  return element.tag === "noscript" ? holdsEscapedMarkup(element) : isUnrendered(element);
}

/** Pages saved or prerendered with scripts on have each `noscript` turned into the text of its own markup. */
const holdsEscapedMarkup = ({ children: [only, more] }: Element): boolean =>
  only !== undefined && !more && isText(only) && /^\s*<[a-z!]/i.test(only.text);

/** The winning declarations for each element. A rule that only might apply can show content, but never hide it. */
function cascade(document: Document): Winners {
  const winners: Winners = { display: new Map(), visibility: new Map() };
  const parsed = new Map<string, DisplayStyle>();
  const apply = (element: Element, block: string, specificity: number, certain: boolean): void => {
    const showing = parsed.get(block) ?? showingOf(block);
    parsed.set(block, showing);
    for (const property of ["display", "visibility"] as const) {
      const declared = showing[property];
      if (!declared || (!certain && /^(?:none|hidden|collapse)$/.test(declared.value))) continue;
      const weight = specificity + (declared.important ? IMPORTANT : 0);
      if (weight < (winners[property].get(element)?.weight ?? 0)) continue;
      winners[property].set(element, { value: declared.value, weight });
    }
  };

  const rules = withTag(document, "style")
    .filter((element) => /^(?:text\/css)?$/i.test(attribute(element, "type") ?? ""))
    .flatMap((style) => showingRules(textContent(style), attribute(style, "media") ?? ""));
  if (rules.length > 0) {
    const engine = new SelectorEngine(document);
    // Only the last of identical rules can win.
    const lastOf = new Map(rules.map((rule) => [`${rule.certain}${rule.selectors}{${rule.block}`, rule]));
    const distinct = new Set(lastOf.values());
    for (const { selectors, block, certain } of rules.filter((rule) => distinct.has(rule))) {
      engine.select(selectors, (element, specificity, matches) =>
        apply(element, block, specificity, certain && matches),
      );
    }
    if (engine.isExhausted) for (const incomplete of Object.values(winners)) incomplete.clear();
  }
  for (const element of document.elements) {
    const style = attribute(element, "style");
    if (style !== undefined && mentionsShowing(style)) apply(element, style, INLINE_STYLE, true);
  }
  return winners;
}
