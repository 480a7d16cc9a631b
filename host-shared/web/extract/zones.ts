import { type Element, isText, withTag } from "../contract/dom.ts";
import type { Zone } from "../contract/page.ts";
import { explicitRole, hasHint, hintPattern, hintsOf, setOf } from "./markup.ts";
import { Contains, type DocumentMetrics, LONG_PROSE } from "./metrics.ts";

const BY_ROLE = new Map<string, Zone>([
  ["main", "main"],
  ["navigation", "navigation"],
  ["menubar", "navigation"],
  ["banner", "banner"],
  ["contentinfo", "footer"],
  ["complementary", "aside"],
  ["search", "search"],
  ["dialog", "dialog"],
  ["alertdialog", "dialog"],
]);
const BY_TAG = new Map<string, Zone>([
  ["main", "main"],
  ["nav", "navigation"],
  ["header", "banner"],
  ["footer", "footer"],
  ["aside", "aside"],
  ["search", "search"],
  ["dialog", "dialog"],
]);
const SECTIONING = setOf("article aside main nav section");
const WRAPPERS = setOf("div section ul ol table td");

const ANY_HINT =
  /nav|menu|crumb|toc|foot|head|side|rail|related|share|sharing|social|promo|advert|recommend|cookie|comments/i;
const BY_HINT: [RegExp, Zone][] = [
  [hintPattern("(?:site|page)?footer"), "footer"],
  [hintPattern("(?:main|top|sub|site)?(?:nav|navbar|navigation|menu)|navbox|breadcrumbs?|toc"), "navigation"],
  [
    hintPattern("sidebar|aside|rail|related|share|sharing|social|promo|advert(?:isement)?|recommended|cookie|comments"),
    "aside",
  ],
  [/ (?:(?:site|global|top)[-_]*)?(?:header|masthead)(?: |$)/, "banner"],
];
const MAIN_ID = /^(?:main|(?:main|page|primary)?[-_]?content)$/i;
/** With less prose than this, a page is an app or an index, and its longest paragraph says little. */
const MIN_ARTICLE = 600;

/** Tells the parts of a page apart: by its landmarks, and where those are missing by ids, classes and link density. */
export class Zones {
  private readonly survey: DocumentMetrics;
  private readonly main: Element | undefined;
  private readonly aroundMain = new Set<Element>();

  constructor(survey: DocumentMetrics) {
    this.survey = survey;
    this.main = this.findMain();
    for (let element = this.main?.parent; element; element = element.parent) this.aroundMain.add(element);
  }

  /** The zone that an element opens by its tag or role. */
  landmarkOf(element: Element, role: string): Zone | undefined {
    const zone = role ? BY_ROLE.get(role) : BY_TAG.get(element.tag);
    if (role || (zone !== "banner" && zone !== "footer")) return zone;
    for (let outer = element.parent; outer; outer = outer.parent) {
      if (SECTIONING.has(outer.tag) || outer === this.main) return undefined;
    }
    return zone;
  }

  /** The zone that an element seems to open, inside `around`. */
  guess(element: Element, around: Zone): Zone | undefined {
    if (element === this.main) return "main";
    if ((around !== "content" && around !== "main") || !WRAPPERS.has(element.tag)) return undefined;
    const { survey } = this;
    const text = survey.textIn(element);
    if (text === 0 || this.aroundMain.has(element)) return undefined;
    const linkShare = survey.linkTextIn(element) / text;
    const hinted = this.hinted(element);
    if (around === "main") return hinted !== "banner" && linkShare > 0.5 ? hinted : undefined;
    const isLinkList = element.tag === "ul" && linkShare > 0.9 && element.children.length > 2;
    return hinted ?? (this.main && isLinkList ? "navigation" : undefined);
  }

  private hinted(element: Element): Zone | undefined {
    if (!hasHint(element, ANY_HINT)) return undefined;
    const { survey } = this;
    const hints = hintsOf(element);
    const zone = BY_HINT.find(([pattern]) => pattern.test(hints))?.[1];
    // A wrapper is often named for what lies beside the content, as in "sidebar-left".
    const isMostOfPage = survey.textIn(element) * 2 > survey.textIn(survey.document.root);
    return isMostOfPage && !hints.includes("comments") && survey.holds(element, Contains.heading | Contains.field)
      ? undefined
      : zone;
  }

  private findMain(): Element | undefined {
    const { survey } = this;
    const { elements, ids, root } = survey.document;
    const hasText = (element: Element): boolean => survey.textIn(element) > 0;
    const marked =
      withTag(survey.document, "main").find(hasText) ??
      elements.find((element) => element.attrs.length > 0 && explicitRole(element) === "main" && hasText(element));
    if (marked) return marked;
    const named = [...ids].find(([id, element]) => MAIN_ID.test(id) && hasText(element))?.[1];
    if (survey.proseIn(root) < (named ? LONG_PROSE : MIN_ARTICLE)) return named;
    const article = this.narrowToProse(root);
    return survey.proseIn(article) * 4 > survey.textIn(root) && article.tag !== "body" ? article : named;
  }

  /** The innermost wrapper that holds most of the prose, leaving comments and the like aside. */
  private narrowToProse(element: Element): Element {
    if (element.tag === "article") return element;
    const { survey } = this;
    let total = survey.proseIn(element);
    let best: Element | undefined;
    for (const child of element.children) {
      if (isText(child) || survey.proseIn(child) === 0) continue;
      const isBeside = (BY_TAG.has(child.tag) || this.hinted(child)) && survey.proseIn(child) < total;
      if (isBeside && (survey.proseIn(child) * 2 < total || hintsOf(child).includes("comments")))
        total -= survey.proseIn(child);
      else if (!best || survey.proseIn(child) > survey.proseIn(best)) best = child;
    }
    const isWrapper = best && best.tag !== "p" && best.tag !== "pre" && best.tag !== "ul" && best.tag !== "ol";
    return best && isWrapper && survey.proseIn(best) >= total * 0.85 ? this.narrowToProse(best) : element;
  }
}
