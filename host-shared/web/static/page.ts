// A response as the static engine holds it: parsed, with the state of its controls.

import { mediaTypeOf } from "../../net/http/decode.ts";
import type { WebResponse } from "../../net/http/http.ts";
import { attribute, type Document, type Element, hasScripts, withTag } from "../contract/dom.ts";
import { type ControlSnapshot, elementIn, type Handle, handleOf, type Snapshot } from "../contract/snapshot.ts";
import { Visibility } from "../contract/visibility.ts";
import { CONTROL_TAGS, type LiveFrame, snapshotOfControl } from "./control-snapshot.ts";
import { parseResponse } from "./decode.ts";
import { referrerPolicyOf, refreshOf } from "./directives.ts";
import { fileOf } from "./file.ts";
import { createControls } from "./forms/control-state.ts";
import type { Source } from "./forms/controls.ts";
import { checkFrameDepth, ParseBudget } from "./limits.ts";
import { scriptNeedsOf } from "./needs-scripts.ts";
import { parseDocument } from "./parse.ts";
import { statusNotices } from "./status-notices.ts";
import { displayOf } from "./visibility.ts";

export class StaticPage {
  readonly url: string;
  readonly refresh: Snapshot["refresh"];
  /** From `<meta name="referrer">` or the header. */
  readonly referrerPolicy?: string;
  /** The first handle after its own. */
  nextHandle: Handle;
  readonly #frames: LiveFrame[] = [];
  /** The page before any edit. */
  readonly #loaded: Snapshot;

  /** The same bytes give the same page on every host. Fails only with `limit_exceeded`. */
  constructor(response: WebResponse, firstHandle: Handle = 1) {
    const { url, status, method, headers } = response;
    const type = mediaTypeOf(response);
    const isHtml = type === "text/html" || type === "application/xhtml+xml";
    const allowance = new ParseBudget();
    const document = isHtml ? parseResponse(response, type, allowance) : undefined;
    this.url = url;
    this.nextHandle = firstHandle;
    this.refresh = refreshOf(response, document);
    this.referrerPolicy = document && referrerPolicyOf(headers, document);
    if (document) this.#addFrame(document, allowance, 0);
    this.#loaded = {
      url,
      status,
      notices: [],
      isAnswer: method !== "GET" || status >= 400,
      runsScripts: false,
      refresh: this.refresh,
      frames: this.#frames.map(({ frame }) => frame),
      controls: this.#describe(new Map(), ({ frame }) => CONTROL_TAGS.flatMap((tag) => withTag(frame.document, tag))),
      scripted: new Map(),
      ...(!document && fileOf(response, type)),
    };
    this.#loaded.notices = [...statusNotices(response), ...this.#loaded.notices];
    const [top] = this.#frames;
    if (top?.hasScripts()) this.#loaded.needsScripts = scriptNeedsOf(top.frame, this.#loaded.controls);
  }

  snapshot(): Snapshot {
    if (this.#frames.every(({ controls }) => controls.changed.size === 0)) return this.#loaded;
    const changed = ({ controls }: LiveFrame): Element[] => [...controls.changed].filter(({ tag }) => tag !== "option");
    return { ...this.#loaded, controls: this.#describe(new Map(this.#loaded.controls), changed) };
  }

  sourceOf(handle: Handle): Source {
    for (const { frame, controls } of this.#frames) {
      const element = elementIn(frame, handle);
      if (element) return { element, document: frame.document, controls };
    }
    throw new Error(`The handle ${handle} is not of this page.`);
  }

  /** Returns a function that undoes every edit made since. */
  savepoint(): () => void {
    const undos = this.#frames.map(({ controls }) => controls.savepoint());
    return () => {
      for (const undo of undos) undo();
    };
  }

  /** Adds a document, and then the `srcdoc` frames that it shows. */
  #addFrame(document: Document, allowance: ParseBudget, depth: number, owner?: Handle): void {
    const handles = new Uint32Array(document.elements.length);
    for (let index = 0; index < handles.length; index++) handles[index] = this.nextHandle++;
    const frame = { document, handles, display: displayOf(document), owner };
    let isScripted: boolean | undefined;
    this.#frames.push({
      frame,
      controls: createControls(document),
      hasScripts: () => (isScripted ??= hasScripts(document)),
    });

    const visibility = new Visibility(frame.display);
    for (const iframe of withTag(document, "iframe")) {
      const html = attribute(iframe, "srcdoc");
      if (html === undefined || visibility.isHidden(iframe)) continue;
      checkFrameDepth(depth + 1);
      const inner = parseDocument(html, this.url, "utf-8", { baseUrl: document.baseUrl, allowance });
      this.#addFrame(inner, allowance, depth + 1, handleOf(frame, iframe));
    }
  }

  #describe(into: Map<Handle, ControlSnapshot>, elementsOf: (live: LiveFrame) => Element[]): Snapshot["controls"] {
    for (const live of this.#frames) {
      for (const element of elementsOf(live)) into.set(handleOf(live.frame, element), snapshotOfControl(element, live));
    }
    return into;
  }
}
