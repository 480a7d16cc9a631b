import { attribute, type Element, isText, textContent } from "../../../../host-shared/web/contract/dom.ts";
import { Visibility } from "../../../../host-shared/web/contract/visibility.ts";
import { isBlock } from "../../../../host-shared/web/extract/markup.ts";
import { tidy } from "../../../../host-shared/web/extract/text.ts";
import { displayOf } from "../../../../host-shared/web/static/html.ts";
import { checkSize } from "../../../../host-shared/web/static/limits.ts";
import { parseDocument } from "../../../../host-shared/web/static/parse.ts";

/** Each line repeats them, so without a bound a small message could outgrow its batch. */
const MAX_QUOTE_MARKS = 6;
const PARAGRAPH = /^(?:p|h[1-6]|blockquote|pre|ul|ol|hr)$/;

// Mail clients drop `display: none` often enough that senders hide text in these ways too.
const TRANSPARENT = /(?:^|;)\s*opacity\s*:\s*0(?:\.0*)?\s*(?:[;!]|$)/i;
const FLAT = /(?:^|;)\s*(?:max-)?(?:height|width)\s*:\s*0[a-z]*\s*(?:[;!]|$)/i;
const CLIPPED = /overflow\s*:\s*hidden/i;
const FONT_SIZE = /(?:^|;)\s*font-size\s*:\s*([^;!]*)/i;
const TOO_SMALL = /^(?:0(?:\.0*)?[a-z%]*|(?:1|0?\.\d+)p[xt])\s*$/i;

/** What a person would see of an HTML message, then where its links lead. Fails only with `limit_exceeded`. */
export function textOfHtml(html: string): string {
  checkSize(html.length);
  const document = parseDocument(html, "about:blank", "utf-8");
  return new TextWriter(new Visibility(displayOf(document))).textOf(document.root);
}

class TextWriter {
  readonly #visibility: Visibility;
  readonly #lines: string[] = [];
  readonly #links = new Set<string>();
  #line = "";
  #marker = "";
  #quoteDepth = 0;
  #preDepth = 0;

  constructor(visibility: Visibility) {
    this.#visibility = visibility;
  }

  textOf(root: Element): string {
    this.#write(root, false);
    this.#endParagraph();
    return [...this.#lines, ...this.#links].join("\n").trim();
  }

  #write(element: Element, inTinyFont: boolean): void {
    const { tag } = element;
    const style = attribute(element, "style") ?? "";
    if (this.#visibility.isRemoved(element) || tag === "iframe") return;
    if (style && (TRANSPARENT.test(style) || (FLAT.test(style) && CLIPPED.test(style)))) return;
    const size = FONT_SIZE.exec(style)?.[1];
    const isTiny = size === undefined ? inTinyFont : TOO_SMALL.test(size);
    const isHidden = this.#visibility.isHidden(element);

    this.#separate(element);
    if (tag === "li") this.#marker = "- ";
    if (tag === "img" && !isHidden) this.#line += ` ${attribute(element, "alt") ?? ""} `;
    if (tag === "blockquote") this.#quoteDepth++;
    if (tag === "pre") this.#preDepth++;
    for (const child of element.children) {
      if (!isText(child)) this.#write(child, isTiny);
      else if (!isHidden && !isTiny) this.#line += child.text;
    }
    if (tag === "a" && !isHidden) this.#noteLink(element);
    if (tag !== "br") this.#separate(element);
    if (tag === "li") this.#marker = "";
    if (tag === "blockquote") this.#quoteDepth--;
    if (tag === "pre") this.#preDepth--;
  }

  #noteLink(link: Element): void {
    const url = attribute(link, "href")?.trim() ?? "";
    if (/^https?:\/\/\S+$/i.test(url) && !textContent(link).includes(url)) this.#links.add(`<${url}>`);
  }

  #separate(element: Element): void {
    const { tag } = element;
    if (tag === "td" || tag === "th") this.#line += " ";
    else if (PARAGRAPH.test(tag) || (tag === "br" && tidy(this.#line) === "")) this.#endParagraph();
    else if (isBlock(element)) this.#endLine();
    else if (this.#visibility.isBoxed(element)) this.#line += " ";
  }

  #endLine(): void {
    const text = this.#preDepth > 0 ? this.#line.trimEnd() : tidy(this.#line);
    this.#line = "";
    if (text === "") return;
    const marks = "> ".repeat(Math.min(this.#quoteDepth, MAX_QUOTE_MARKS));
    for (const line of (this.#marker + text).split("\n")) this.#lines.push(marks + line);
    this.#marker = "";
  }

  #endParagraph(): void {
    this.#endLine();
    if (this.#lines.at(-1)) this.#lines.push("");
  }
}
