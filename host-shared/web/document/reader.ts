import { attribute, childWithTag, type Element, hasAttribute, isText } from "../dom.ts";
import { countAttribute, isControl } from "../forms/control-types.ts";
import type { Role, Zone } from "../page.ts";
import { Alerts, type Tone } from "./alerts.ts";
import { Draft } from "./draft.ts";
import { ariaStates, Fields } from "./fields.ts";
import { nameByNeighbours } from "./guesses.ts";
import { Line } from "./line.ts";
import { linkDraft, resolveUrl } from "./links.ts";
import { explicitRole, isBlock, isPresentational, setOf } from "./markup.ts";
import { headingOf, listItemOf, regionOf } from "./shapes.ts";
import { Holds, headingLevel, type Survey } from "./survey.ts";
import { dataRows, type Row, readRows } from "./tables.ts";
import { clip, MAX_TEXT, tidy } from "./text.ts";
import { Zones } from "./zones.ts";

/** Widgets that only a script can work, by the role of their unit. */
const WIDGETS = new Map<string, Role>([
  ["button", "button"],
  ["tab", "button"],
  ["menuitem", "button"],
  ["checkbox", "checkbox"],
  ["switch", "checkbox"],
  ["radio", "radio"],
]);
const PREFORMATTED = setOf("pre listing xmp plaintext");
const GROUPS = setOf("fieldset details section article figure");
const GROUP_ROLES = setOf("region group radiogroup tabpanel article form");

/** Reads a `srcdoc` frame's markup, or declines to. */
export type FrameReader = (html: string, zone: Zone) => Draft[];

/** Walks a document in reading order and drafts its units. */
export class Reader {
  private readonly survey: Survey;
  private readonly zones: Zones;
  private readonly alerts: Alerts;
  private readonly fields: Fields;
  private readonly readFrame: FrameReader;
  private readonly line = new Line();
  private out: Draft[] = [];
  private block: Element;
  private zone: Zone;
  /** Set inside a message. */
  private tone: Tone | undefined;
  /** Set inside text that a control has taken as its name or description. */
  private isSpoken = false;

  constructor(survey: Survey, isAnswer: boolean, zone: Zone, readFrame: FrameReader) {
    this.survey = survey;
    this.zones = new Zones(survey);
    this.alerts = new Alerts(survey, isAnswer);
    this.fields = new Fields(survey, this.alerts);
    this.readFrame = readFrame;
    this.block = survey.document.root;
    this.zone = zone;
  }

  /** The drafts for what is inside an element. */
  contentOf(element: Element): Draft[] {
    this.endLine();
    const outer = this.out;
    this.out = [];
    this.readBlock(element);
    const content = nameByNeighbours(this.out);
    this.out = outer;
    return content;
  }

  private add(draft: Draft | undefined): void {
    if (!draft) return;
    this.endLine();
    this.out.push(draft);
  }

  private addAll(drafts: readonly Draft[]): void {
    for (const draft of drafts) this.add(draft);
  }

  private draft(role: Role, name: string, element: Element): Draft {
    const draft = new Draft(role, name, this.zone, this.survey.sourceOf(element));
    draft.identity = attribute(element, "id");
    return draft;
  }

  private nameOf(element: Element): string {
    return tidy(this.survey.names.nameOf(element));
  }

  private endLine(): void {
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

  private readChildren(element: Element): void {
    const showsText = !this.isSpoken && !this.survey.visibility.isHidden(element);
    for (const child of element.children) {
      if (!isText(child)) this.read(child);
      else if (showsText) this.line.addText(child.text);
    }
  }

  private readBlock(element: Element): void {
    this.endLine();
    const outer = this.block;
    this.block = element;
    this.readChildren(element);
    this.endLine();
    this.block = outer;
  }

  private read(element: Element): void {
    const { visibility } = this.survey;
    if (isControl(element)) this.readControl(element);
    else if (visibility.isRemoved(element)) return;
    else if (visibility.isHidden(element)) this.readChildren(element);
    else {
      const { tone, isSpoken } = this;
      const ownTone = this.alerts.tones.get(element);
      if (ownTone) {
        this.endLine();
        this.tone = ownTone === "notice" ? (tone ?? ownTone) : ownTone;
      }
      this.isSpoken = !ownTone && (isSpoken || this.fields.spoken.has(element));
      const isBoxed = visibility.isBoxed(element);
      if (isBoxed) this.line.addSpace();
      this.readVisible(element, explicitRole(element));
      if (isBoxed) this.line.addSpace();
      if (ownTone) this.endLine();
      this.tone = tone;
      this.isSpoken = isSpoken;
    }
  }

  private readVisible(element: Element, role: string): void {
    const { tag } = element;
    const href = tag === "a" || tag === "area" ? attribute(element, "href") : undefined;
    const widget = WIDGETS.get(role);
    if (href !== undefined || role === "link") this.readLink(element, href);
    else if (widget && this.isLeaf(element) && tag !== "summary" && tag !== "label") this.readWidget(element, widget);
    else if (tag === "img" || role === "img" || role === "image") this.readImage(element, role);
    else if (tag === "iframe" || tag === "frame") this.readEmbedded(element);
    else if (tag === "video" || tag === "audio" || tag === "embed") this.readMedia(element);
    else if (tag === "label") this.readLabel(element);
    else if (tag === "br" && this.line.preformatted) this.line.addText("\n");
    else if (role !== "" || isBlock(element)) this.readZoned(element, role);
    else this.readChildren(element);
  }

  private readZoned(element: Element, role: string): void {
    const outer = this.zone;
    const landmark = this.zones.landmarkOf(element, role);
    const zone = landmark ?? this.zones.guess(element, outer);
    if (!zone) {
      this.readStructure(element, role);
      return;
    }
    this.endLine();
    const around = this.out;
    this.out = [];
    this.zone = zone;
    this.readStructure(element, role);
    this.endLine();
    const content = nameByNeighbours(this.out);
    const name = landmark && element.tag !== "form" ? clip(this.nameOf(element)) : "";
    const region = this.draft("region", name, element);
    region.kind = zone;
    this.out = around;
    this.zone = outer;
    const isWorthNaming =
      name !== "" || (zone !== outer && (content.length > 1 || (landmark && element.tag !== "form")));
    this.addAll(isWorthNaming ? regionOf(region, content) : content);
  }

  private readStructure(element: Element, role: string): void {
    const { tag } = element;
    const isPlain = this.tone !== undefined || this.isSpoken || isPresentational(role);
    const level =
      role === "heading" ? countAttribute(element, "aria-level") || headingLevel(element) || 2 : headingLevel(element);
    const isTable = tag === "table" || role === "table" || role === "grid";
    const rows = isTable && !isPlain ? dataRows(element, role, this.survey) : undefined;
    if (tag === "form") this.readForm(element);
    else if (PREFORMATTED.has(tag)) this.readPreformatted(element);
    else if (rows) this.readTable(element, rows);
    else if (tag === "td" || tag === "th") this.readLayoutCell(element);
    else if (isPlain) this.readPlain(element);
    else if (level > 0) this.readHeading(element, level);
    else if (tag === "ul" || tag === "ol" || tag === "menu" || role === "list") this.readList(element);
    else if (tag === "li" || role === "listitem")
      this.addAll(listItemOf(this.draft("listitem", "", element), this.contentOf(element)));
    else if (role ? GROUP_ROLES.has(role) : GROUPS.has(tag)) this.readGroup(element);
    else this.readPlain(element);
  }

  private readPlain(element: Element): void {
    if (isBlock(element)) this.readBlock(element);
    else this.readChildren(element);
  }

  /** The cells of a layout table's row read on as one line. */
  private readLayoutCell(cell: Element): void {
    this.line.addSpace();
    this.readChildren(cell);
    this.line.addSpace();
  }

  private readPreformatted(element: Element): void {
    this.endLine();
    const { preformatted } = this.line;
    this.line.preformatted = true;
    this.readBlock(element);
    this.line.preformatted = preformatted;
  }

  private readHeading(element: Element, level: number): void {
    const heading = this.draft("heading", this.nameOf(element), element);
    const isWhole = !this.survey.names.wasCut && heading.name.length <= MAX_TEXT;
    if (!isWhole) heading.name = "";
    heading.level = level;
    this.addAll(headingOf(heading, this.contentOf(element)));
  }

  private readList(element: Element): void {
    const list = this.draft("list", clip(this.nameOf(element)), element);
    list.kind = element.tag === "ol" ? "ordered" : undefined;
    list.children = this.contentOf(element);
    const isList = list.children.length > 1 || list.children[0]?.role === "listitem";
    this.addAll(isList ? [list] : list.children);
  }

  /** Fieldsets, disclosures and named sections. Closed details are read too, as anyone could open them. */
  private readGroup(element: Element): void {
    const { tag } = element;
    const summary = tag === "details" && childWithTag(element, "summary");
    const name = tag === "figure" ? "" : clip(this.nameOf(summary || element));
    if (name === "") {
      this.readPlain(element);
      return;
    }
    const region = this.draft("region", name, element);
    region.kind = tag === "details" || tag === "fieldset" ? tag : undefined;
    if (tag === "details" && hasAttribute(element, "open")) region.states = ["expanded"];
    this.addAll(regionOf(region, this.contentOf(element)));
  }

  private readForm(element: Element): void {
    const form = this.draft("form", clip(this.nameOf(element)), element);
    const { document } = this.survey;
    const action = attribute(element, "action");
    form.destination = action ? resolveUrl(action, document) : document.url;
    form.actions = ["submit"];
    form.identity ??= attribute(element, "name");
    form.children = this.contentOf(element);
    this.add(form);
  }

  private readTable(element: Element, rows: Row[]): void {
    const table = this.draft("table", clip(this.nameOf(element)), element);
    const caption = childWithTag(element, "caption");
    const above = caption ? this.contentOf(caption) : [];
    this.addAll(above.filter((part) => part.role !== "text" || part.children.length > 0 || part.name !== table.name));
    if (above.some((part) => part.name === table.name && (part.role !== "text" || part.children.length > 0)))
      table.name = "";
    table.children = readRows(rows, this.zone, this.survey, (cell) => this.contentOf(cell));
    if (table.children.length > 0 || table.name !== "") this.add(table);
  }

  private isLeaf(element: Element): boolean {
    const { survey } = this;
    return survey.textIn(element) <= MAX_TEXT && !survey.holds(element, Holds.link | Holds.button | Holds.field);
  }

  private readControl(element: Element): void {
    const control = this.fields.take(element, this.zone);
    this.add(control);
    // A button too wordy for its name, or named apart from its words, has them read as well.
    if (control && element.tag === "button" && this.survey.textIn(element) > MAX_TEXT) this.readBlock(element);
  }

  private readLabel(label: Element): void {
    const control = this.survey.names.controlOf(label);
    this.line.addSpace();
    this.readChildren(label);
    this.line.addSpace();
    if (control && this.survey.visibility.isHidden(control)) this.readControl(control);
  }

  private readWidget(element: Element, role: Role): void {
    const widget = this.draft(role, clip(this.nameOf(element)), element);
    widget.states = [...ariaStates(element), "inert"];
    if (widget.name !== "") this.add(widget);
  }

  private readLink(element: Element, href: string | undefined): void {
    const { survey, line } = this;
    const spaced = survey.names.spacedNameOf(element);
    const link = linkDraft(tidy(spaced), href, this.zone, survey.sourceOf(element));
    if (survey.names.wasCut || link.name.length > MAX_TEXT || survey.holds(element, Holds.field | Holds.button)) {
      // A card, or a tag left open: its first words name it, and the rest is read as usual.
      const content = this.contentOf(element);
      const first = content[0];
      const isName =
        first?.children.length === 0 && (first.role === "text" || first.role === "heading" || first.role === "image");
      link.name = isName ? first.name : clip(link.name, 80);
      this.addAll([link, ...content.slice(isName ? 1 : 0)]);
    } else if (link.name === "" || this.isSpoken) line.addAside(link);
    else if (survey.holds(element, Holds.heading | Holds.structure)) this.add(link);
    else if (line.preformatted) {
      line.addText(spaced.slice(0, spaced.length - spaced.trimStart().length));
      line.addLink(link);
      line.addText(spaced.slice(spaced.trimEnd().length));
    } else {
      if (/^\s/.test(spaced)) line.addSpace();
      line.addLink(link);
      if (spaced.trimEnd().length < spaced.length) line.addSpace();
    }
  }

  private readImage(element: Element, role: string): void {
    const isDecorative =
      isPresentational(role) || (attribute(element, "alt") === "" && !hasAttribute(element, "aria-label"));
    const name = isDecorative || this.isSpoken ? "" : this.nameOf(element);
    if (name === "") this.readChildren(element);
    // An emoji drawn as an image is a word of its sentence.
    else if (this.line.isSentence && name.length <= 2) this.line.addText(name);
    else if (this.line.isEmpty) this.add(this.draft("image", name, element));
    else this.line.addAside(this.draft("image", name, element));
  }

  private readEmbedded(frame: Element): void {
    const name = clip(this.nameOf(frame) || tidy(attribute(frame, "name") ?? ""));
    const html = frame.tag === "iframe" ? attribute(frame, "srcdoc") : undefined;
    const isSpeck = ["width", "height"].some((side) => (countAttribute(frame, side) ?? 2) < 2);
    if (html !== undefined) {
      const region = this.draft("region", name, frame);
      region.kind = "frame";
      this.addAll(regionOf(region, this.readFrame(html, this.zone)));
    } else if (!isSpeck) this.offer(frame, name, "frame");
  }

  /** A player's fallback content is not shown, but its file can be fetched. */
  private readMedia(media: Element): void {
    const source = childWithTag(media, "source");
    const holder = hasAttribute(media, "src") ? media : source;
    if (holder) this.offer(holder, clip(this.nameOf(media)), media.tag);
  }

  private offer(element: Element, name: string, kind: string): void {
    const link = linkDraft(name, attribute(element, "src") || undefined, this.zone, this.survey.sourceOf(element));
    link.kind = kind;
    if (link.destination?.startsWith("http")) this.add(link);
  }
}
