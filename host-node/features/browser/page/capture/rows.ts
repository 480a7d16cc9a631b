// From Chromium's trees to the rows that are sealed. What no reader needs is left out.

import type { Row, RowDetails } from "../../../../../host-shared/web/browser/rows.ts";
import type { Handle, NodeAction } from "../../../../../host-shared/web/contract/snapshot.ts";
import { Display } from "../../../../../host-shared/web/contract/visibility.ts";
import { attributesOf, Ids } from "./attributes.ts";
import { judgeClicks, type Surround } from "./clickable.ts";
import { type ControlContext, controlOf, editorOf, isControl, isEditor } from "./controls.ts";
import type { FramePlace, Handles, Place } from "./handles.ts";
import {
  closest,
  descendantsOf,
  isElement,
  isGenerated,
  type PageDocument,
  type PageNode,
  roleOf,
  textIn,
} from "./nodes.ts";

const DROPPED = new Set(["script", "style", "link", "meta", "noscript", "template", "defs", "symbol", "base"]);
const SVG_WITH_WORDS = new Set(["svg", "g", "a", "text", "tspan", "title", "use", "foreignobject"]);
const SPACING: Record<string, number> = {
  preserve: Display.keepsSpaces,
  "break-spaces": Display.keepsSpaces,
  "preserve-breaks": Display.keepsLines,
};
const MAX_DEPTH = 400;
const ASKS_FOR_FILE = /upload|attach|import|browse|file/i;
const FAR = 900;
const VIEW_HEIGHT = 720;

/** One process's documents, and the frames in them that other processes show, by their owners' node ids. */
export type CapturedFrame = { sessionId: string; document: PageDocument; remote: Map<number, CapturedFrame> };

export type CaptureContext = Pick<ControlContext, "complaints" | "secretFields"> & {
  handles: Handles;
  /** Changes whenever the frame gets another document. */
  loadOf(frameId: string): string;
};

export type CapturedRows = { rows: Row[]; modal?: Handle };

type Inherited = Surround & {
  isRemoved?: boolean;
  isInvisible?: boolean;
  /** Its text is transparent, or out of sight. Controls are often so, under a drawing of them. */
  isFaded?: boolean;
  /** It is shown, though it has no box: an option, or content that is laid out only when it comes into view. */
  needsNoBox?: boolean;
  /** Hidden words that name or describe something are kept. */
  keepsText?: boolean;
  isSvg?: boolean;
};

export function rowsOf(top: CapturedFrame, context: CaptureContext): CapturedRows {
  const captured: CapturedRows = { rows: [] };
  context.handles.begin();
  new DocumentWriter(top, top.document, context, captured).write(0);
  return captured;
}

class DocumentWriter {
  readonly #process: CapturedFrame;
  readonly #document: PageDocument;
  readonly #context: CaptureContext;
  readonly #out: CapturedRows;
  readonly #frame: FramePlace;
  readonly #ids: Ids;
  readonly #hidesFileField: boolean;
  readonly #controls: ControlContext;

  constructor(
    process: CapturedFrame,
    document: PageDocument,
    context: CaptureContext,
    out: CapturedRows,
    owner?: Place,
  ) {
    this.#process = process;
    this.#document = document;
    this.#context = context;
    this.#out = out;
    this.#frame = { sessionId: process.sessionId, url: document.url, owner };
    this.#ids = new Ids(document.nodes);
    this.#hidesFileField = document.nodes.some(
      (node) => node.attributes.get("type") === "file" && (node.box?.width ?? 0) < 2,
    );
    const handleOf = context.handles.inDocument(context.loadOf(document.frameId), this.#frame);
    const labels = new Map(
      document.nodes.filter(({ tag }) => tag === "label").map((label) => [label.attributes.get("for"), label]),
    );
    this.#controls = {
      ...context,
      handleOf: (node) => handleOf(node.backendNodeId),
      withId: (id) => this.#ids.find(id),
      labelOf(node) {
        const label = labels.get(node.attributes.get("id") ?? "") ?? closest(node, ({ tag }) => tag === "label");
        return label && textIn(label).trim();
      },
    };
  }

  write(depth: number): void {
    const { root, nodes, url, baseUrl } = this.#document;
    const frame = { url, baseUrl };
    if (root) this.#element(root, depth, {}, { frame });
    else this.#out.rows.push([depth, "html", this.#controls.handleOf(nodes[0] as PageNode), 0, [], { frame }]);
  }

  #element(node: PageNode, depth: number, above: Inherited, details: RowDetails = {}): void {
    const { tag, attributes, style } = node;
    const { rows } = this.#out;
    const isSvg = tag === "svg" || above.isSvg;
    const isAbsent = above.isRemoved || !(node.isLaidOut || above.needsNoBox || details.frame);
    const { actions, within } = isAbsent ? { actions: undefined, within: above } : judgeClicks(node, above);
    if (isSvg && !actions && !SVG_WITH_WORDS.has(tag)) return;
    // An icon that is hidden from screen readers can still be clicked.
    const isUnspoken = attributes.get("aria-hidden") === "true" && !(actions && node.length === 0);
    const isRemoved = isAbsent || isUnspoken || (attributes.has("hidden") && !style);
    const isTarget = within.isInTarget || actions !== undefined;
    const isFaded = above.isFaded || (style?.opacity === "0" && this.#isInView(node)) || isPutAway(node);
    const isInvisible = style ? style.visibility !== "visible" : above.isInvisible;
    const id = attributes.get("id");
    const keepsText = above.keepsText || /^(?:title|option|label)$/.test(tag) || this.#ids.referenced.has(id ?? " ");
    const inherited: Inherited = {
      ...above,
      ...within,
      isRemoved,
      isInvisible,
      isFaded,
      keepsText,
      needsNoBox: above.needsNoBox || tag === "select" || (style?.contentVisibility === "auto" && node.length === 0),
      isSvg: isSvg && tag !== "foreignobject",
    };

    const handle = this.#controls.handleOf(node);
    if (isSvg) details.isSvg = true;
    else if (isControl(node)) details.control = controlOf(node, this.#controls);
    else if (isEditor(node) && !isRemoved && !isFaded && !descendantsOf(node).some(isEditor)) {
      details.control = editorOf(node, this.#controls);
    }
    if (actions && !isRemoved) details.scripted = this.#withFiles(node, actions);
    if (details.control?.actions.includes("press") && /^(?:button|submit)$/.test(details.control.type)) {
      details.control.actions = this.#withFiles(node, details.control.actions);
    }
    const isHidden = isInvisible === true;
    const isUnseen = isFaded && !isTarget;
    if (!isRemoved && !isHidden && !isFaded && isModal(node)) this.#out.modal = handle;
    const display = isRemoved
      ? Display.removed
      : (isHidden ? Display.invisible : 0) | (isUnseen ? Display.unseen : 0) | layoutOf(node);
    const row: Row = [depth, tag, handle, display, attributesOf(node, this.#ids)];
    if (Object.keys(details).length > 0) row.push(details);
    const count = rows.push(row);

    // A field's text is its value, which may be one to hide.
    const isField = tag === "textarea" || details.control?.type === "editor";
    if (depth < MAX_DEPTH && !isField) this.#children(node, depth + 1, inherited);
    if (!isRemoved && !isHidden) this.#innerFrame(node, depth + 1);
    const isNeeded = id !== undefined || details.control || keepsText || (isUnspoken && !isAbsent) || tag === "use";
    if (isRemoved && !isNeeded && rows.length === count) rows.pop();
  }

  #children(node: PageNode, depth: number, inherited: Inherited): void {
    const isClosed = node.tag === "details" && !node.attributes.has("open");
    const isSkipped = node.style?.contentVisibility === "hidden";
    for (const child of node.children) {
      const isFolded =
        isSkipped || (isClosed && child.tag !== "summary" && !child.children.some(({ tag }) => tag === "summary"));
      const around = isFolded ? { ...inherited, isRemoved: true } : inherited;
      if (isElement(child)) {
        if (!DROPPED.has(child.tag)) this.#element(child, depth, around);
        continue;
      }
      const text = shownText(child, around);
      if (text) this.#out.rows.push([depth, text]);
    }
  }

  #innerFrame(node: PageNode, depth: number): void {
    const remote = this.#process.remote.get(node.backendNodeId);
    const document = remote?.document ?? node.content;
    if (!document || !node.box || node.box.width < 2 || node.box.height < 2) return;
    const owner = { backendNodeId: node.backendNodeId, frame: this.#frame };
    new DocumentWriter(remote ?? this.#process, document, this.#context, this.#out, owner).write(depth);
  }

  /** A button may open the file dialog of a field that is hidden, or that its script makes. */
  #withFiles(node: PageNode, actions: readonly NodeAction[]): readonly NodeAction[] {
    if (actions[0] !== "press" && actions[0] !== "submit") return actions;
    const words = node.attributes.get("aria-label") ?? (node.length < 60 ? textIn(node) : "");
    return this.#hidesFileField || ASKS_FOR_FILE.test(words) ? [...actions, "upload"] : actions;
  }

  /** Much content fades in only when it is scrolled to. */
  #isInView({ box }: PageNode): boolean {
    return (box?.top ?? 0) < this.#document.scrollTop + VIEW_HEIGHT;
  }
}

function shownText(node: PageNode, { isRemoved, isInvisible, keepsText, needsNoBox }: Inherited): string {
  // An icon font's glyph says nothing.
  if (isGenerated(node)) return !isRemoved && /[\p{L}\p{N}]/u.test(node.text) ? node.text : "";
  if (node.tag !== "#text" || ((isRemoved || isInvisible) && !keepsText)) return "";
  return node.isLaidOut || keepsText || needsNoBox ? node.text : node.text.trim() ? "" : " ";
}

/** Text for screen readers alone is clipped to a point, or moved far off the page. */
function isPutAway({ style, box }: PageNode): boolean {
  if (!box || style?.position !== "absolute") return false;
  return (box.width === 1 && box.height === 1) || box.left + box.width < -FAR;
}

function layoutOf({ style, parent }: PageNode): number {
  if (!style) return 0;
  const spacing = SPACING[style.whiteSpace] ?? 0;
  if (style.display === "inline") return spacing;
  const isInRow = /flex|grid/.test(parent?.style?.display ?? "") && parent?.style?.isColumn === false;
  const isBlock = /^(?:block|flex|grid|flow-root|list-item)$/.test(style.display) && !isInRow;
  return spacing | Display.boxed | (isBlock ? Display.block : 0);
}

function isModal(node: PageNode): boolean {
  if (node.tag === "dialog")
    return node.children.some(({ tag }) => tag === "::backdrop") || node.style?.position === "fixed";
  return node.attributes.get("aria-modal") === "true" && roleOf(node).endsWith("dialog") && node.length > 0;
}
