// What a window shows now.

import { type Row, snapshotOf } from "../../../../../host-shared/web/browser/rows.ts";
import { attribute, textContent } from "../../../../../host-shared/web/contract/dom.ts";
import { elementOf, type Handle, type Snapshot } from "../../../../../host-shared/web/contract/snapshot.ts";
import { type BrowserWindow, unlessGone } from "../window/window.ts";
import { Handles } from "./handles.ts";
import { type RawSnapshot, readDocuments, STYLES } from "./nodes.ts";
import { type CapturedFrame, type CapturedRows, rowsOf } from "./rows.ts";

/** A page as it is, secrets included. */
export type Capture = CapturedRows & { url: string; load: string };

/** What lies behind a dialog that opened before any page could be read. */
export const BLANK: Capture = {
  url: "about:blank",
  load: "blank",
  rows: [[0, "html", 0, 0, [], { frame: { url: "about:blank", baseUrl: "about:blank" } }]],
};

/** Captures a tab's pages, and keeps what must last from one capture to the next. */
export class Camera {
  readonly handles = new Handles();
  /** Why the browser refused each field, until it is edited. */
  readonly complaints = new Map<Handle, string>();
  readonly secretFields = new Set<Handle>();
  latest?: Capture;
  #tree?: Snapshot;

  async capture(window: BrowserWindow): Promise<Capture> {
    const top = await captureProcess(window, window.sessionId);
    const { handles, complaints, secretFields } = this;
    const rows = rowsOf(top, { handles, complaints, secretFields, loadOf: (frameId) => window.loadOf(frameId) });
    this.latest = { ...rows, url: top.document.url, load: window.loadOf(window.targetId) };
    this.#tree = undefined;
    return this.latest;
  }

  /** What to call an element in an error. */
  wordsOf(handle: Handle): string | undefined {
    const element = elementOf(this.tree, handle);
    const words = element && (attribute(element, "aria-label") ?? textContent(element));
    return words?.replace(/\s+/g, " ").trim();
  }

  /** The latest capture as a tree, for finding elements. It is never given out. */
  get tree(): Snapshot {
    const rows: Row[] = this.latest?.rows ?? [];
    this.#tree ??= snapshotOf({ url: "", status: 0, notices: [], isAnswer: false }, rows);
    return this.#tree;
  }
}

async function captureProcess(window: BrowserWindow, sessionId: string): Promise<CapturedFrame> {
  const remote = new Map<number, CapturedFrame>();
  const inner = [...window.remoteFrames].filter(([, { parentSessionId }]) => parentSessionId === sessionId);
  const [raw] = await Promise.all([
    window.send<RawSnapshot>("DOMSnapshot.captureSnapshot", { computedStyles: STYLES }, sessionId),
    ...inner.map(([innerId, { frameId }]) =>
      Promise.all([
        window.send<{ backendNodeId: number }>("DOM.getFrameOwner", { frameId }, sessionId),
        captureProcess(window, innerId),
      ]).then(([owner, frame]) => remote.set(owner.backendNodeId, frame), unlessGone),
    ),
  ]);
  return { sessionId, document: readDocuments(raw), remote };
}
