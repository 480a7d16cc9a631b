import { attribute, type Document, type Element, hasAttribute, isControl, isText, type Node } from "../contract/dom.ts";
import {
  type ControlSnapshot,
  type FrameSnapshot,
  handleOf,
  type NodeAction,
  type Snapshot,
} from "../contract/snapshot.ts";
import { Visibility } from "../contract/visibility.ts";
import { AccessibleNames } from "./accname.ts";
import { headingLevel, isBlock, setOf } from "./markup.ts";
import type { Source } from "./unit-node.ts";

/** What an element can hold, as bits. It counts as holding itself. */
export const Contains = { link: 1, button: 2, field: 4, heading: 8, table: 16, structure: 32 } as const;

const STRUCTURES = setOf("ul ol dl form blockquote pre iframe");
/** A block's own words count as prose from this length. */
const MIN_PARAGRAPH = 80;

/** A page with this much prose is an article, rather than an app with some help text. */
export const LONG_PROSE = 2000;

/** What is known of a document before it is read in order. The arrays go by element index, and count what is visible. */
export class DocumentMetrics {
  readonly snapshot: Snapshot;
  readonly frame: FrameSnapshot;
  readonly document: Document;
  readonly visibility: Visibility;
  readonly names: AccessibleNames;
  /** Characters of text in each element, of those the ones in links, and the ones in paragraphs. */
  private readonly text: Uint32Array;
  private readonly linked: Uint32Array;
  private readonly prose: Uint32Array;
  private readonly fields: Uint32Array;
  private readonly held: Uint8Array;

  constructor(snapshot: Snapshot, frame: FrameSnapshot) {
    const { document } = frame;
    this.snapshot = snapshot;
    this.frame = frame;
    this.document = document;
    this.visibility = new Visibility(frame.display);
    this.names = new AccessibleNames(frame, this.visibility, (control) => this.stateOf(control));
    const count = document.elements.length;
    this.text = new Uint32Array(count);
    this.linked = new Uint32Array(count);
    this.prose = new Uint32Array(count);
    this.fields = new Uint32Array(count);
    this.held = new Uint8Array(count);
    this.measure(document.root);
  }

  sourceOf(element: Element): Source {
    return { element, handle: handleOf(this.frame, element) };
  }

  stateOf(control: Element): ControlSnapshot {
    return this.snapshot.controls.get(handleOf(this.frame, control)) as ControlSnapshot;
  }

  /** What scripts let an element do, if anything. */
  scriptedActionsOf(element: Element): readonly NodeAction[] | undefined {
    return this.snapshot.scripted.get(handleOf(this.frame, element));
  }

  textIn({ index }: Element): number {
    return this.text[index] as number;
  }

  linkTextIn({ index }: Element): number {
    return this.linked[index] as number;
  }

  proseIn({ index }: Element): number {
    return this.prose[index] as number;
  }

  fieldsIn({ index }: Element): number {
    return this.fields[index] as number;
  }

  holds({ index }: Element, anyOf: number): boolean {
    return ((this.held[index] as number) & anyOf) !== 0;
  }

  /** Fills in the arrays, and gives the length of the unlinked text that runs on into the enclosing block. */
  private measure(element: Element): number {
    const { index, tag } = element;
    let held = kindOf(element);
    let fields = held === Contains.field ? 1 : 0;
    const isLink = held === Contains.link;
    let text = 0;
    let linked = 0;
    let prose = 0;
    let running = 0;
    const count = fields > 0 || tag === "iframe" ? 0 : element.children.length;
    for (let at = 0; at < count; at++) {
      const child = element.children[at] as Node;
      if (isText(child)) {
        const length = this.visibility.isUnseen(element) ? 0 : child.text.trim().length;
        text += length;
        running += length;
      } else if (!this.visibility.isRemoved(child)) {
        running += this.measure(child);
        text += this.textIn(child);
        linked += this.linkTextIn(child);
        prose += this.proseIn(child);
        fields += this.fieldsIn(child);
        held |= this.held[child.index] as number;
      }
    }
    const endsRun = isLink || isBlock(element);
    this.text[index] = text;
    this.linked[index] = isLink ? text : linked;
    this.prose[index] = isLink ? 0 : prose + (endsRun && running >= MIN_PARAGRAPH ? running : 0);
    this.fields[index] = fields;
    this.held[index] = held;
    return endsRun ? 0 : running;
  }
}

function kindOf(element: Element): number {
  const { tag } = element;
  if (tag === "a") return hasAttribute(element, "href") ? Contains.link : 0;
  if (isControl(element)) {
    const isButton = tag === "button" || /^(?:submit|reset|button|image)$/i.test(attribute(element, "type") ?? "");
    return isButton ? Contains.button : Contains.field;
  }
  if (tag === "table") return Contains.table;
  if (headingLevel(element) > 0) return Contains.heading;
  return STRUCTURES.has(tag) ? Contains.structure : 0;
}
