import type { Zone } from "../contract/page.ts";
import { collapse, lineCut, proseCut, withoutUnseen } from "./text.ts";
import { type Source, UnitNode } from "./unit-node.ts";

/** What pages put between links only to keep them apart. */
const SEPARATORS = /^[\s|¦·•‣◦»«›‹>/\\,;:()[\]\-–—]*$/;

/** A run of text with the links in it, gathered until its block ends. */
export class TextRun {
  private text = "";
  /** Looking at the end of `text` would copy all of it, each time. */
  private lastAdded = "";
  private endsInSpace = true;
  private isAtLineStart = true;
  private hasWords = false;
  /** Links with their spans, and whatever else came up in mid-sentence. */
  private inlines: UnitNode[] = [];
  /** What parts the next text from the last, where spacing is kept. */
  private gap: "" | " " | "\n" = "";
  /** Whether a style has kept spacing that prose would lose. */
  private hasSpacing = false;
  preformatted = false;

  get isEmpty(): boolean {
    return this.text === "" && this.inlines.length === 0;
  }

  /** Whether there is more than links and separators. */
  get isSentence(): boolean {
    return this.hasWords;
  }

  /** The words that the next would run on from. */
  get ending(): string {
    return this.endsInSpace ? "" : this.lastAdded;
  }

  addText(raw: string): void {
    if (raw === "") return;
    if (this.preformatted) this.append(raw);
    else {
      const text = this.endsInSpace ? collapse(raw.trimStart()).trimStart() : collapse(raw);
      if (text === "") return;
      this.append(text);
    }
    this.lastAdded = raw;
    this.hasWords ||= !SEPARATORS.test(raw);
  }

  /** Adds text whose spaces and line breaks a style keeps. */
  addSpaced(raw: string): void {
    const text = withoutUnseen(raw);
    if (text === "") return;
    this.hasSpacing ||= /[\n\t]| {2}/.test(text) || (this.endsInSpace && text[0] === " ");
    this.append(text);
    this.lastAdded = text;
    this.hasWords ||= !SEPARATORS.test(text);
  }

  addSpace(): void {
    if (this.preformatted) this.gap ||= this.isAtLineStart ? "" : " ";
    else if (!this.endsInSpace) this.append(" ");
  }

  /** Has the next text start a line, unless it does so itself. */
  addBreak(): void {
    if (!this.isAtLineStart) this.gap = "\n";
  }

  private append(text: string): void {
    if (this.gap !== "" && text[0] !== "\n") {
      this.text += this.gap;
      this.hasSpacing ||= this.gap === "\n";
    }
    this.gap = "";
    this.text += text;
    const last = text.charCodeAt(text.length - 1);
    this.isAtLineStart = last === 0x0a;
    this.endsInSpace = last === 0x20 || last === 0x0a;
  }

  /** Adds a link whose name is part of the text. */
  addLink(link: UnitNode): void {
    this.append(link.name);
    link.span = [this.text.length - link.name.length, this.text.length];
    this.lastAdded = link.name;
    this.inlines.push(link);
  }

  /** Adds a unit that will follow the text without interrupting it. */
  addAside(draft: UnitNode): void {
    this.inlines.push(draft);
  }

  /** Moves the line into `out`, as pieces of text that hold their links, or as bare links if that is all it has. */
  drain(out: UnitNode[], zone: Zone, source?: Source): void {
    const links = this.inlines.filter((inline) => inline.span);
    if (this.hasWords || links.length === 0) {
      this.cut(out, links, zone, source);
      for (const inline of this.inlines) if (!inline.span) out.push(inline);
    } else {
      for (const inline of this.inlines) {
        inline.span = undefined;
        out.push(inline);
      }
    }
    this.text = "";
    this.endsInSpace = true;
    this.isAtLineStart = true;
    this.gap = "";
    this.hasSpacing = false;
    this.hasWords = false;
    if (this.inlines.length > 0) this.inlines = [];
  }

  private cut(out: UnitNode[], links: UnitNode[], zone: Zone, source: Source | undefined): void {
    const text = this.text.trimEnd();
    const preformatted = this.preformatted || (this.hasSpacing && /^\s|[\n\t]| {2}/.test(text));
    let next = 0;
    for (let start = 0, end = 0; start < text.length; start = end) {
      end = preformatted ? lineCut(text, start) : proseCut(text, start);
      const first = next;
      for (let span = links[next]?.span; span && span[0] < end; span = links[next]?.span) {
        if (span[1] > end && span[0] > start) end = span[0];
        else {
          end = Math.max(end, span[1]);
          next++;
        }
      }
      const whole = text.slice(start, end);
      const name = preformatted ? whole.replace(/\n$/, "") : whole.trim();
      if (name.trim() === "") continue;
      const piece = new UnitNode("text", name, zone, source);
      if (preformatted && (start === 0 || text[start - 1] === "\n")) piece.kind = "pre";
      else if (start > 0) piece.kind = "continued";
      piece.isJoined = piece.kind === "continued" && (preformatted || (text[start - 1] !== " " && text[start] !== " "));
      const offset = !preformatted && text[start] === " " ? start + 1 : start;
      if (next > first) piece.children = links.slice(first, next);
      for (const link of piece.children) link.span = link.span && [link.span[0] - offset, link.span[1] - offset];
      out.push(piece);
    }
  }
}
