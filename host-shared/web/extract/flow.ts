import { attribute, type Element } from "../contract/dom.ts";
import type { Role, Zone } from "../contract/page.ts";
import { Display } from "../contract/visibility.ts";
import type { AlertKind } from "./alerts.ts";
import { nameByNeighbours } from "./guesses.ts";
import type { DocumentMetrics } from "./metrics.ts";
import { clipText, tidy, withoutUnseen } from "./text.ts";
import { TextRun } from "./text-run.ts";
import { UnitNode } from "./unit-node.ts";

/** Generated bullets, arrows, quotes and separators, which say nothing. A sign, a tick or a currency does. */
const ORNAMENT = /^[\s|¦·•‣◦«»‹›<>/\\,;:.()[\]–—"'`“”‘’¶§#\u2190-\u21ff\u25a0-\u25ff]*$/;

/** Where a walk through a document has got to, and the drafts that it has made there. */
export class Flow {
  readonly survey: DocumentMetrics;
  readonly line = new TextRun();
  /** The block that the line belongs to. */
  block: Element;
  zone: Zone;
  /** Set inside a message. */
  tone: AlertKind | undefined;
  /** Set inside text that a control has taken as its name or description. */
  isSpoken = false;
  isInHeading = false;
  private out: UnitNode[] = [];

  constructor(survey: DocumentMetrics, zone: Zone) {
    this.survey = survey;
    this.block = survey.document.root;
    this.zone = zone;
  }

  draft(role: Role, name: string, element: Element): UnitNode {
    const draft = new UnitNode(role, name, this.zone, this.survey.sourceOf(element));
    draft.identity = attribute(element, "id");
    return draft;
  }

  nameOf(element: Element): string {
    return clipText(tidy(this.survey.names.nameOf(element)));
  }

  /** A named container. Its name is often its first words, such as a legend or heading, which are then said once. */
  container(role: Role, element: Element, content: UnitNode[]): UnitNode {
    const name = this.nameOf(element);
    const first = content[0];
    const takesFirst = first?.name === name && first.role === "text" && first.children.length === 0 && !first.kind;
    const isSaid =
      name !== "" &&
      !takesFirst &&
      ((first?.role === "heading" && first.name === name) || this.survey.names.isNamedFromWithin(element));
    const container = this.draft(role, isSaid ? "" : name, element);
    container.children = takesFirst ? content.slice(1) : content;
    return container;
  }

  /** Adds an element's own text, with the spacing that its style keeps. */
  addText(element: Element, text: string): void {
    const { visibility } = this.survey;
    const isStyled = visibility.has(element, Display.keepsSpaces | Display.keepsLines);
    if (!isStyled || this.line.preformatted || this.isInHeading || this.tone) this.line.addText(text);
    else if (visibility.has(element, Display.keepsSpaces)) this.line.addSpaced(text);
    else {
      text.split("\n").forEach((part, at) => {
        if (at > 0) this.line.addBreak();
        this.line.addText(part);
      });
    }
  }

  /** Adds text that is only drawn, unless it is an ornament. */
  addGenerated(element: Element, text: string): void {
    const shown = withoutUnseen(text);
    const isCode = this.line.preformatted || this.survey.visibility.has(element, Display.keepsSpaces);
    if (isCode || !ORNAMENT.test(shown)) this.addText(element, shown);
    else this.line.addSpace();
  }

  /** Parts a styled box from the text before or after it. */
  addEdge(element: Element): void {
    const { visibility } = this.survey;
    if (!visibility.isBoxed(element)) return;
    const isCode = this.line.preformatted || (visibility.has(element, Display.keepsSpaces) && !this.isInHeading);
    if (isCode && visibility.has(element, Display.block)) this.line.addBreak();
    else this.line.addSpace();
  }

  add(draft: UnitNode): void {
    this.endLine();
    this.out.push(draft);
  }

  addAll(drafts: readonly UnitNode[]): void {
    for (const draft of drafts) this.add(draft);
  }

  /** Starts a container, and gives what `close` needs to return from it. */
  open(): UnitNode[] {
    this.endLine();
    const outer = this.out;
    this.out = [];
    return outer;
  }

  /** Gives all that was added since `open`. */
  close(outer: UnitNode[]): UnitNode[] {
    this.endLine();
    const content = nameByNeighbours(this.out);
    this.out = outer;
    return content;
  }

  endLine(): void {
    if (this.line.isEmpty) return;
    const first = this.out.length;
    this.line.drain(this.out, this.zone, this.survey.sourceOf(this.block));
    if (!this.tone) return;
    for (const draft of this.out.slice(first)) {
      if (draft.role !== "text") continue;
      draft.role = "alert";
      draft.kind = this.tone;
    }
  }
}
