// What a desktop browser with scripts off would show of each element.

import { lowerCase } from "../../../base/text/unicode.ts";
import {
  attribute,
  type Document,
  type Element,
  hasAttribute,
  isControl,
  isText,
  lastIndexIn,
} from "../../contract/dom.ts";
import type { FrameSnapshot } from "../../contract/snapshot.ts";
import { Display, isUnrendered } from "../../contract/visibility.ts";
import { Cascade, type Matches, type PageStyles } from "./cascade.ts";
import { GeneratedContent } from "./generated.ts";
import { UnseenText } from "./unseen.ts";

const FLOW =
  /(?:display|visibility|white-space(?:-collapse)?|(?<!-)content|user-select|flex-(?:direction|flow)|grid-template(?:-columns)?|counter-\w+)\s*:/i;
const INHERITED = Display.invisible | Display.unseen | Display.keepsSpaces | Display.keepsLines;
const BLOCK = /^(?:block|flex|grid|flow-root|list-item|table(?:-row)?$)/;
/** Elements to which no height or width applies, unless a style says otherwise. */
const UNSIZED_TAGS = /^(?:a|b|i|em|strong|span|label|code|small|font|td|th|tr|table)$/;

/** A rule that only might apply, as on hover, can show content but never hide it. */
const shows = (value: string): boolean => !/^(?:none|hidden|collapse)$/.test(value);

/** `isTooCostly` is set if the sheets were ignored, since matching them would take more than linear time. */
export type Appearance = Pick<FrameSnapshot, "display" | "generated"> & { isTooCostly?: true };

export function appearanceOf(document: Document, styles: PageStyles): Appearance {
  const cascade = new Cascade(document, styles);
  const appearance = new DisplayWalk(document, cascade, styles.isComplete).run();
  if (!cascade.isExhausted || styles.sheets.length === 0) return appearance;
  return { ...appearanceOf(document, { ...styles, sheets: [], isComplete: false }), isTooCostly: true };
}

/** What an element hands down. `items` is how it lays out its children, if it is a flex or grid container. */
type Context = { flags: number; items?: "row" | "column"; isBoxUnseen: boolean; isAriaHidden: boolean };

class DisplayWalk {
  readonly #document: Document;
  readonly #matches: Matches;
  readonly #unseen: UnseenText;
  readonly #generated: GeneratedContent;
  readonly #hasAllSheets: boolean;
  readonly #display: Uint8Array;

  constructor(document: Document, cascade: Cascade, hasAllSheets: boolean) {
    this.#document = document;
    this.#matches = cascade.match(FLOW);
    this.#unseen = new UnseenText(document, cascade);
    this.#generated = new GeneratedContent(this.#matches);
    this.#hasAllSheets = hasAllSheets;
    this.#display = new Uint8Array(document.elements.length).fill(Display.removed);
  }

  run(): Appearance {
    this.#visit(this.#document.root, { flags: 0, isBoxUnseen: false, isAriaHidden: false });
    const { texts } = this.#generated;
    for (const index of texts.keys()) {
      if ((this.#display[index] as number) & (Display.invisible | Display.unseen)) texts.delete(index);
    }
    return { display: this.#display, generated: texts.size > 0 ? texts : undefined };
  }

  #visit(element: Element, outer: Context): void {
    const matches = this.#matches;
    const isStyled = matches.has(element);
    // Pages hide their whole body until a script has run, to avoid flicker or framing.
    const isPage = !element.parent || element.tag === "body";
    const box = isStyled ? matches.value(element, "display", "self", shows) : undefined;
    if (!isPage && (box === "none" || this.#isHiddenByMarkup(element))) return;
    const isAriaHidden =
      outer.isAriaHidden || (!isPage && lowerCase(attribute(element, "aria-hidden") ?? "") === "true");
    if (isAriaHidden && !outer.isAriaHidden && !this.#isDrawn(element)) return;

    let flags = element.tag === "pre" ? outer.flags | Display.keepsSpaces : outer.flags;
    if (isStyled) flags = this.#styledFlags(element, flags);
    const isBoxed = outer.items !== undefined || (box !== undefined && box !== "inline" && box !== "contents");
    if (isBoxed) flags |= Display.boxed;
    if (outer.items ? outer.items === "column" : isBoxed && BLOCK.test(box ?? "")) flags |= Display.block;

    const isSized =
      box === undefined ? isBoxed || !UNSIZED_TAGS.test(element.tag) : isBoxed && !box.startsWith("table");
    const sight = outer.isBoxUnseen ? "box" : this.#unseen.sightOf(element, isSized);
    if (sight) flags = sight === "sized" ? flags & ~Display.unseen : flags | Display.unseen;
    if (isPage) flags &= ~(Display.invisible | Display.unseen | Display.boxed | Display.block);
    const isSeen = !(flags & (Display.invisible | Display.unseen));
    this.#display[element.index] = isAriaHidden ? flags | Display.removed | (isSeen ? Display.drawn : 0) : flags;

    const items = box === "contents" ? outer.items : box && this.#itemsOf(element, box);
    const inner = {
      flags: flags & INHERITED,
      items: items || undefined,
      isBoxUnseen: sight === "box" && !isPage,
      isAriaHidden,
    };
    this.#generated.enter(element);
    for (const child of element.children) if (!isText(child)) this.#visit(child, inner);
    this.#generated.leave(element);
  }

  #styledFlags(element: Element, inherited: number): number {
    let flags = inherited;
    const seen = this.#matches.value(element, "visibility", "self", shows);
    if (seen === "hidden" || seen === "collapse") flags |= Display.invisible;
    else if (seen === "visible" || seen === "initial") flags &= ~Display.invisible;
    const spacing = this.#matches.value(element, "white-space");
    if (spacing !== undefined && spacing !== "inherit" && spacing !== "unset") {
      flags &= ~(Display.keepsSpaces | Display.keepsLines);
      if (spacing === "pre-line" || spacing === "preserve-breaks") flags |= Display.keepsLines;
      else if (/pre|break-spaces/.test(spacing)) flags |= Display.keepsSpaces;
    }
    // In code, what cannot be selected is a gutter, which padding sets apart.
    const isGutter = inherited & Display.keepsSpaces && this.#matches.value(element, "user-select") === "none";
    return isGutter ? flags | Display.boxed : flags;
  }

  #itemsOf(element: Element, box: string): Context["items"] {
    if (box.endsWith("flex"))
      return this.#matches.value(element, "flex-direction")?.includes("column") ? "column" : "row";
    if (!box.endsWith("grid")) return undefined;
    return /[ (]/.test(this.#matches.value(element, "grid-template-columns") ?? "") ? "row" : "column";
  }

  #isHiddenByMarkup(element: Element): boolean {
    for (const { name, value } of element.attrs) {
      if (name === "type" && element.tag === "input" && lowerCase(value) === "hidden") return true;
      if (name !== "hidden" || lowerCase(value) === "until-found") continue;
      // Any rule of the page's outweighs the attribute. The sheet that restores it may be one that is missing.
      if (!this.#hasAllSheets || /^(?:$|revert)/.test(this.#matches.value(element, "display") ?? "")) return true;
    }
    if (element.tag === "dialog") return !hasAttribute(element, "open");
    return element.tag === "noscript" ? holdsEscapedMarkup(element) : isUnrendered(element);
  }

  /**
   * Returns true if what is hidden from screen readers is words for the eye. With links or controls it is a closed menu
   * or dialog, and without its sheet only a short one can be trusted to be on show.
   */
  #isDrawn(element: Element): boolean {
    if (element.tag === "svg" || element.children.length === 0) return false;
    const last = lastIndexIn(element);
    if (!this.#hasAllSheets && (element.tag !== "span" || last - element.index > 8)) return false;
    const isWorkable = (inner: Element): boolean =>
      isControl(inner) || (inner.tag === "a" && hasAttribute(inner, "href"));
    return !this.#document.elements.slice(element.index, last + 1).some(isWorkable);
  }
}

/** Pages saved or prerendered with scripts on have each `noscript` turned into the text of its own markup. */
const holdsEscapedMarkup = ({ children: [only, more] }: Element): boolean =>
  only !== undefined && !more && isText(only) && /^\s*<[a-z!]/i.test(only.text);
