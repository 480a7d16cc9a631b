import type { Element } from "./dom.ts";

/** How an element is shown, as bits. None is set for visible, inline text. */
export const Display = {
  /** The element or an ancestor has no box, or is hidden from assistive technology. */
  removed: 1,
  /** By `visibility`, which a descendant can undo. */
  invisible: 2,
  /** Styled as something other than inline text, so its words stand apart from their neighbours. */
  boxed: 4,
  /** A screen reader says it, but no eye sees it: of zero size or opacity, off the screen, or clipped. Set on descendants too. */
  unseen: 8,
  /** Its own text keeps its spaces and line breaks, by `white-space: pre`, `pre-wrap` or `break-spaces`. */
  keepsSpaces: 16,
  /** Its own text keeps only its line breaks, by `white-space: pre-line`. */
  keepsLines: 32,
  /** Styled to take lines of its own: a block, but not an item in a row of a flex or grid container. Set with `boxed`. */
  block: 64,
  /** Set with `removed`, on words that are seen but hidden from assistive technology. They are read, and name nothing. */
  drawn: 128,
} as const;

/** Elements whose content is never shown as text. */
const UNRENDERED = new Set(
  `head title script style link meta base datalist noembed noframes param source track rp
   defs desc metadata symbol annotation annotation-xml`.split(/\s+/),
);

export const isUnrendered = (element: Element): boolean => UNRENDERED.has(element.tag);

/** Reads a frame's `display`. */
export class Visibility {
  private readonly display: Uint8Array;

  constructor(display: Uint8Array) {
    this.display = display;
  }

  /** Whether nothing in it can be seen. */
  isRemoved(element: Element): boolean {
    return ((this.display[element.index] as number) & Display.removed) !== 0;
  }

  /** Whether the element itself, with its own text, is out of sight. */
  isHidden(element: Element): boolean {
    return ((this.display[element.index] as number) & (Display.removed | Display.invisible)) !== 0;
  }

  isBoxed(element: Element): boolean {
    return this.has(element, Display.boxed);
  }

  isUnseen(element: Element): boolean {
    return this.has(element, Display.unseen);
  }

  has({ index }: Element, anyOf: number): boolean {
    return ((this.display[index] as number) & anyOf) !== 0;
  }
}
