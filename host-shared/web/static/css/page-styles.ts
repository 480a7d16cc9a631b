// A page's style sheets: its own, those that it links to, and their imports.

import { fromBase64 } from "@exodus/bytes/base64.js";
import { BoundedMap } from "../../../base/bounded-map.ts";
import { CounterfoilError } from "../../../base/errors/error.ts";
import { lowerCase } from "../../../base/text/unicode.ts";
import { URL } from "../../../base/text/url.ts";
import { percentDecoded } from "../../../base/values/percent-decoded.ts";
import { withoutFragment } from "../../../base/web-url.ts";
import { CHARSET, decodeAs, inPageEncoding } from "../../../net/http/decode.ts";
import { referrerHeaders } from "../../../net/http/referrer.ts";
import type { SheetReader, SheetResponse } from "../../../net/wire/sheet-reader.ts";
import {
  attribute,
  type Document,
  type Element,
  hasAttribute,
  textContent,
  tokensOf,
  withTag,
} from "../../contract/dom.ts";
import type { PageStyles } from "./cascade.ts";
import { mediaApplies } from "./conditions.ts";
import type { StylePolicy } from "./style-policy.ts";
import { Stylesheet } from "./stylesheet.ts";

/** How long to wait for a page's links, and then for each level of imports. */
const WAITS_MS = [3000, 2000, 1000, 1000];
const MAX_SHEETS = 100;
/** In characters, for one page and for the sheets that are kept between pages. */
const MAX_CSS = 10_000_000;

/** Sheets by their bytes' hash and encoding. What is here only saves time, and changes no answer. */
const parsed = new BoundedMap<Stylesheet>(MAX_CSS, [], { sizeOf: ({ size }) => size + 1000 });

/** One use of a sheet. `url` is what its imports resolve against. Until it is read, it has no `sheet`. */
type Source = {
  url: string;
  layer: string;
  isCertain: boolean;
  policy: StylePolicy;
  nonce?: string;
  sheet?: Stylesheet;
  importer?: Source;
  imports: Source[];
};

export class StyleSources {
  /** The page's policy, with that of each `<meta>`. */
  readonly policy: StylePolicy;
  readonly #document: Document;
  readonly #sources: Source[] = [];
  #unread: Source[] = [];
  #isBlocked = false;
  /** Why each missing sheet is missing. */
  readonly #problems: string[] = [];
  #count = 0;
  #size = 0;

  constructor(document: Document, headerPolicy: StylePolicy) {
    this.#document = document;
    let policy = headerPolicy;
    let preferred: string | undefined;
    const elements = ["meta", "style", "link"].flatMap((tag) => withTag(document, tag));
    for (const element of elements.sort((a, b) => a.index - b.index)) {
      if (isPolicy(element)) policy = policy.and(attribute(element, "content"));
      if (!isStylesheet(element)) continue;
      // Of sheets with titles, only those with the first are in use.
      const title = attribute(element, "title") || undefined;
      preferred ??= title;
      const applies = (!title || title === preferred) && mediaApplies(attribute(element, "media") ?? "");
      if (applies === false) continue;
      const nonce = attribute(element, "nonce");
      const source: Source = {
        url: document.baseUrl,
        layer: "",
        isCertain: applies === true,
        policy,
        nonce,
        imports: [],
      };
      this.#sources.push(source);
      if (element.tag === "link") this.#link(source, attribute(element, "href") ?? "");
      else if (policy.allowsInline("elem", textContent(element), nonce))
        this.#fill(source, new Stylesheet(textContent(element)));
    }
    this.policy = policy;
  }

  /** Fetches a level at a time, so that the order of the requests does not depend on which answers first. It never fails. */
  async fetch(wire: SheetReader, referrerPolicy: string | undefined): Promise<void> {
    const from = this.#document.url;
    for (const waitMs of WAITS_MS) {
      const level = this.#unread;
      if (level.length === 0) return;
      this.#unread = [];
      const asked = new Map<string, Promise<SheetResponse>>();
      const requests = level.map(({ url, policy, nonce }) => {
        const headers = referrerHeaders({ from, to: url, method: "GET", policy: referrerPolicy });
        const mayRedirectTo = (next: string): boolean => policy.allowsSheet(new URL(next), nonce, true);
        const response = asked.get(url) ?? wire.stylesheet({ url, from, headers, waitMs, mayRedirectTo });
        asked.set(url, response);
        return response;
      });
      (await Promise.allSettled(requests)).forEach((outcome, at) => {
        const source = level[at] as Source;
        const problem =
          outcome.status === "fulfilled" ? this.#accept(source, outcome.value) : problemOf(outcome.reason);
        if (problem) this.#problems.push(`${new URL(source.url).origin}: ${problem}`);
      });
    }
    for (const _ of this.#unread) this.#problems.push("imported too deeply");
  }

  /** Says that sheets are missing. Those that the page's own policy blocks are not, since no browser has them either. */
  get notices(): string[] {
    const { length } = this.#problems;
    if (length === 0) return [];
    const reasons = [...new Set(this.#problems)].slice(0, 2).join("; ");
    const subject = length === 1 ? "A style sheet is" : `${length} style sheets are`;
    return [`${subject} missing (${reasons}), so some of this text may be hidden from a person.`];
  }

  get styles(): PageStyles {
    const styles: PageStyles = {
      sheets: [],
      layers: [],
      allowsAttribute: (style) => this.policy.allowsInline("attr", style),
      isComplete: !this.#isBlocked && this.#problems.length === 0 && this.#unread.length === 0,
    };
    const place = ({ sheet, layer, isCertain, imports }: Source): void => {
      if (!sheet) return;
      const name = (names: Iterable<string>): void => {
        for (const own of names) styles.layers.push(layer + own);
      };
      name([...sheet.layers].slice(0, sheet.layersBeforeRules));
      imports.forEach(place);
      name(sheet.layers);
      styles.sheets.push({ sheet, layer, isCertain });
    };
    this.#sources.forEach(place);
    return styles;
  }

  #link(source: Source, href: string): void {
    const written = href.trim() === "" ? null : URL.parse(href, source.url);
    if (!written || !/^(?:https?|data):$/.test(written.protocol)) return;
    const url = source.policy.upgraded(written);
    source.url = withoutFragment(url.href);
    for (let outer = source.importer; outer; outer = outer.importer)
      if (outer.sheet && outer.url === source.url) return;
    if (!source.policy.allowsSheet(url, source.nonce)) this.#isBlocked = true;
    else if (++this.#count > MAX_SHEETS) this.#problems.push(`over ${MAX_SHEETS} sheets`);
    else if (url.protocol !== "data:") this.#unread.push(source);
    else this.#readData(source);
  }

  #readData(source: Source): void {
    const [, type = "", data = ""] = /^data:([^,]*),(.*)$/s.exec(source.url) ?? [];
    if (!/^text\/css/i.test(type)) return;
    try {
      const text = percentDecoded(data);
      this.#fill(source, new Stylesheet(/;base64$/i.test(type) ? decodeAs(fromBase64(text), "utf-8") : text));
    } catch {
      this.#problems.push("broken data: address");
    }
  }

  /** Returns what is wrong with a response, if it cannot be used. */
  #accept(source: Source, { url, status, type, hash, body }: SheetResponse): string | undefined {
    if (status < 200 || status > 299) return `HTTP ${status}`;
    if (!/^\s*(?:text\/css\s*(?:;|$)|$)/i.test(type)) return "not CSS";
    this.#size += body.length;
    if (this.#size > MAX_CSS) return "too large";
    const declared =
      CHARSET.exec(type)?.[1] ?? /^@charset "([^"]+)"/.exec(decodeAs(body.subarray(0, 60), "utf-8"))?.[1];
    const encoding = inPageEncoding(declared) ?? this.#document.encoding;
    const key = `${hash} ${encoding}`;
    const sheet = parsed.get(key) ?? new Stylesheet(decodeAs(body, encoding));
    parsed.set(key, sheet);
    source.url = url;
    this.#fill(source, sheet);
    return undefined;
  }

  #fill(source: Source, sheet: Stylesheet): void {
    source.sheet = sheet;
    for (const { href, layer, isCertain } of sheet.imports.slice(0, MAX_SHEETS + 1)) {
      const { url, policy } = source;
      const inner = {
        url,
        policy,
        layer: source.layer + layer,
        isCertain: isCertain && source.isCertain,
        importer: source,
        imports: [],
      };
      source.imports.push(inner);
      this.#link(inner, href);
    }
  }
}

const isPolicy = (element: Element): boolean =>
  element.parent?.tag === "head" && lowerCase(attribute(element, "http-equiv") ?? "") === "content-security-policy";

function isStylesheet(element: Element): boolean {
  if (element.tag === "meta" || !/^(?:text\/css.*)?$/i.test(attribute(element, "type") ?? "")) return false;
  if (element.tag === "style") return true;
  const relations = tokensOf(lowerCase(attribute(element, "rel") ?? ""));
  return relations.includes("stylesheet") && !relations.includes("alternate") && !hasAttribute(element, "disabled");
}

function problemOf(error: unknown): string {
  const code = error instanceof CounterfoilError ? error.code : "";
  return code === "timeout" ? "too slow" : code === "destination_denied" ? "not allowed" : "no answer";
}
