// A response as the static engine holds it: parsed, with the state of its controls.

import { mediaTypeOf } from "../../net/http/decode.ts";
import type { WebResponse } from "../../net/http/http.ts";
import { attribute, type Element, hasScripts, withTag } from "../contract/dom.ts";
import { type ControlSnapshot, elementIn, type Handle, handleOf, type Snapshot } from "../contract/snapshot.ts";
import { Visibility } from "../contract/visibility.ts";
import { CONTROL_TAGS, type LiveFrame, snapshotOfControl } from "./control-snapshot.ts";
import { appearanceOf } from "./css/display.ts";
import { StyleSources } from "./css/page-styles.ts";
import { referrerPolicyOf, refreshOf } from "./directives.ts";
import { fileOf } from "./file.ts";
import { createControls } from "./forms/control-state.ts";
import type { Source } from "./forms/controls.ts";
import { type ParsedHtml, parseHtml } from "./html.ts";
import { checkFrameDepth } from "./limits.ts";
import { scriptNeedsOf } from "./needs-scripts.ts";
import { parseDocument } from "./parse.ts";
import { statusNotices } from "./status-notices.ts";

const IGNORED_SHEETS = "The page's styles are too costly to follow, so some of this text may be hidden from a person.";

export class StaticPage {
  readonly url: string;
  readonly refresh: Snapshot["refresh"];
  /** From `<meta name="referrer">` or the header. */
  readonly referrerPolicy?: string;
  /** The first handle after its own. */
  nextHandle: Handle;
  readonly #frames: LiveFrame[] = [];
  #ignoresSheets = false;
  /** The page before any edit. */
  readonly #loaded: Snapshot;

  /** The same bytes give the same page on every host. Fails only with `limit_exceeded`. */
  constructor(response: WebResponse, firstHandle: Handle = 1, html: ParsedHtml | undefined = parseHtml(response)) {
    const { url, status, method, headers } = response;
    const type = mediaTypeOf(response);
    const document = html?.document;
    this.url = url;
    this.nextHandle = firstHandle;
    this.refresh = refreshOf(response, document);
    this.referrerPolicy = document && referrerPolicyOf(headers, document);
    if (html) this.#addFrame(html, 0);
    this.#loaded = {
      url,
      status,
      notices: [...(html?.sources.notices ?? []), ...(this.#ignoresSheets ? [IGNORED_SHEETS] : [])],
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
  #addFrame({ document, sources, allowance }: ParsedHtml, depth: number, owner?: Handle): void {
    const handles = new Uint32Array(document.elements.length);
    for (let index = 0; index < handles.length; index++) handles[index] = this.nextHandle++;
    const { isTooCostly = false, ...appearance } = appearanceOf(document, sources.styles);
    this.#ignoresSheets ||= isTooCostly;
    const frame = { document, handles, ...appearance, owner };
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
      this.#addFrame(
        { document: inner, sources: new StyleSources(inner, sources.policy), allowance },
        depth + 1,
        handleOf(frame, iframe),
      );
    }
  }

  #describe(into: Map<Handle, ControlSnapshot>, elementsOf: (live: LiveFrame) => Element[]): Snapshot["controls"] {
    for (const live of this.#frames) {
      for (const element of elementsOf(live)) into.set(handleOf(live.frame, element), snapshotOfControl(element, live));
    }
    return into;
  }
}
