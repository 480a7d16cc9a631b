import { attribute, childWithTag, type Element, hasAttribute, isControl, isText } from "../contract/dom.ts";
import type { Role, Zone } from "../contract/page.ts";
import { resolveUrl } from "../contract/resolve-url.ts";
import { Display } from "../contract/visibility.ts";
import { Alerts } from "./alerts.ts";
import { type FrameReader, readFrame, readImage, readPlayer } from "./embedded.ts";
import { Fields } from "./fields.ts";
import { Flow } from "./flow.ts";
import { drawnFormula, formulaText, hasDrawnCopy, isDrawnFormula } from "./formulas.ts";
import { nameByIcon } from "./icons.ts";

import { readLink } from "./links.ts";
import {
  ariaStates,
  explicitRole,
  hasAriaLabel,
  hasHint,
  headingLevel,
  isBlock,
  isPresentational,
  setOf,
} from "./markup.ts";
import { Contains, type DocumentMetrics } from "./metrics.ts";
import { readScripted } from "./scripted.ts";
import { cardOf, headingOf, listItemOf } from "./shapes.ts";
import { dataRows, readRows, type TableRow } from "./tables.ts";
import { MAX_TEXT, tidy } from "./text.ts";
import { fullnessOf, marksAround, ordinalsOf } from "./typography.ts";
import type { UnitNode } from "./unit-node.ts";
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
const ICON = /icon|material-symbols/i;
const GROUPS = setOf("fieldset details section article");
const GROUP_ROLES = setOf("region group radiogroup tabpanel article form");

/** Walks a document in reading order and drafts its units. */
export class UnitExtractor {
  private readonly survey: DocumentMetrics;
  private readonly zones: Zones;
  private readonly alerts: Alerts;
  private readonly fields: Fields;
  private readonly contentOfFrame: FrameReader;
  private readonly flow: Flow;

  constructor(survey: DocumentMetrics, zone: Zone, contentOfFrame: FrameReader) {
    this.survey = survey;
    this.zones = new Zones(survey);
    this.alerts = new Alerts(survey, survey.snapshot.isAnswer);
    this.fields = new Fields(survey, this.alerts);
    this.contentOfFrame = contentOfFrame;
    this.flow = new Flow(survey, zone);
  }

  /** The drafts for what is inside an element. */
  readonly contentOf = (element: Element): UnitNode[] => {
    const outer = this.flow.open();
    this.readBlock(element);
    return this.flow.close(outer);
  };

  private readChildren(element: Element): void {
    const showsText = !this.flow.isSpoken && !this.survey.visibility.has(element, Display.invisible | Display.unseen);
    const generated = showsText ? this.survey.frame.generated?.get(element.index) : undefined;
    if (generated?.before) this.flow.addGenerated(element, generated.before);
    for (const child of element.children) {
      if (!isText(child)) this.read(child);
      else if (showsText) this.flow.addText(element, child.text);
    }
    if (generated?.after) this.flow.addGenerated(element, generated.after);
  }

  private readBlock(element: Element): void {
    this.flow.endLine();
    const outer = this.flow.block;
    this.flow.block = element;
    this.readChildren(element);
    this.flow.endLine();
    this.flow.block = outer;
  }

  private read(element: Element): void {
    const { visibility } = this.survey;
    if (isControl(element)) this.readControl(element);
    else if (visibility.isRemoved(element)) this.readRemoved(element);
    else if (visibility.isHidden(element)) this.readChildren(element);
    else {
      const { tone, isSpoken } = this.flow;
      const ownTone = this.alerts.tones.get(element);
      if (ownTone) {
        this.flow.endLine();
        this.flow.tone = ownTone === "notice" ? (tone ?? ownTone) : ownTone;
      }
      this.flow.isSpoken = !ownTone && (isSpoken || this.fields.spoken.has(element));
      this.flow.addEdge(element);
      this.readVisible(element, explicitRole(element));
      this.flow.addEdge(element);
      if (ownTone) this.flow.endLine();
      this.flow.tone = tone;
      this.flow.isSpoken = isSpoken;
    }
  }

  private readVisible(element: Element, role: string): void {
    const { tag } = element;
    const isLink = role === "link" || ((tag === "a" || tag === "area") && hasAttribute(element, "href"));
    const isImage = tag === "img" || role === "img" || role === "image";
    const isUnseen = this.survey.visibility.isUnseen(element);
    if (this.survey.snapshot.runsScripts && readScripted(this.flow, element, role, this.contentOf)) return;
    if (isImage && !isUnseen && readImage(this.flow, element, role)) return;
    const widget = WIDGETS.get(role);
    if (isLink) readLink(this.flow, element, this.contentOf);
    else if (widget && this.isLeaf(element) && tag !== "summary" && tag !== "label") this.readWidget(element, widget);
    else if (tag === "math") this.readFormula(element);
    else if (isUnseen && tag !== "form" && tag !== "label") this.readUnseen(element);
    else if (tag === "iframe" || tag === "frame") readFrame(this.flow, element, this.contentOfFrame);
    else if (tag === "video" || tag === "audio" || tag === "embed") readPlayer(this.flow, element);
    else if (tag === "progress" || tag === "meter") this.readBar(element);
    else if (tag === "label") this.readLabel(element);
    else if (tag === "br" && this.flow.line.preformatted) this.flow.line.addText("\n");
    else if (role !== "" || isBlock(element)) this.readZoned(element, role);
    else this.readInline(element);
  }

  private readRemoved(element: Element): void {
    const only = element.children.length <= 3 ? childWithTag(element, "input") : undefined;
    // An upload may be hidden by a wrapper of its own.
    if (only && isControl(only) && this.survey.stateOf(only).type === "file") this.readControl(only);
    if (this.flow.isSpoken) return;
    this.flow.line.addText(drawnFormula(element));
    if (this.survey.visibility.has(element, Display.drawn) && !isDrawnFormula(element)) this.readDrawn(element);
  }

  /** Reads what is only for the eye as bare words. An icon font draws a picture for its word. */
  private readDrawn(element: Element): void {
    if (!this.survey.visibility.has(element, Display.drawn) || hasHint(element, ICON)) return;
    const part = (): void => (isBlock(element) ? this.flow.endLine() : this.flow.addEdge(element));
    const { before = "", after = "" } = this.survey.frame.generated?.get(element.index) ?? {};
    part();
    if (before) this.flow.addGenerated(element, before);
    for (const child of element.children) {
      if (isText(child)) this.flow.addGenerated(element, child.text);
      else this.readDrawn(child);
    }
    if (after) this.flow.addGenerated(element, after);
    part();
  }

  /** Only its links and controls count, and any text that sets a size of its own again. */
  private readUnseen(element: Element): void {
    if (!/^(?:iframe|video|audio|progress|meter)$/.test(element.tag)) this.readPlain(element);
  }

  /** Typesetters clip the MathML, and draw a copy that is hidden from screen readers. */
  private readFormula(math: Element): void {
    const isOutOfSight = this.survey.visibility.isUnseen(math) && !hasDrawnCopy(math);
    if (!isOutOfSight && !this.flow.isSpoken) this.flow.line.addText(formulaText(math));
  }

  /** What it holds is for browsers that cannot draw it. */
  private readBar(bar: Element): void {
    const reading = attribute(bar, "aria-valuetext") ?? fullnessOf(bar);
    this.flow.line.addText(` ${this.flow.nameOf(bar)} ${reading} `);
  }

  private readInline(element: Element): void {
    const { line, isSpoken } = this.flow;
    const isMarkable = !isSpoken && !line.preformatted && this.survey.textIn(element) > 0;
    const marks = isMarkable ? marksAround(element, line.ending) : undefined;
    if (marks) line.addText(marks[0]);
    this.readChildren(element);
    if (marks) line.addText(marks[1]);
  }

  private readZoned(element: Element, role: string): void {
    const outer = this.flow.zone;
    const landmark = this.zones.landmarkOf(element, role);
    const zone = landmark ?? this.zones.guess(element, outer);
    if (!zone) {
      this.readStructure(element, role);
      return;
    }
    const around = this.flow.open();
    this.flow.zone = zone;
    this.readStructure(element, role);
    const content = this.flow.close(around);
    const isLandmark = landmark !== undefined && element.tag !== "form";
    const region = isLandmark
      ? this.flow.container("region", element, content)
      : this.flow.draft("region", "", element);
    if (!isLandmark) region.children = content;
    region.kind = zone;
    this.flow.zone = outer;
    const isWorthAUnit = region.name !== "" || (zone !== outer && (isLandmark || content.length > 1));
    this.flow.addAll(content.length > 0 && isWorthAUnit ? [region] : content);
  }

  private readStructure(element: Element, role: string): void {
    const { tag } = element;
    const isPlain = this.flow.tone !== undefined || this.flow.isSpoken || isPresentational(role);
    const level = headingLevel(element);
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
      this.flow.addAll(listItemOf(this.flow.draft("listitem", "", element), this.contentOf(element)));
    else if (role ? GROUP_ROLES.has(role) : GROUPS.has(tag)) this.readGroup(element);
    else this.readPlain(element);
  }

  private readPlain(element: Element): void {
    if (isBlock(element)) this.readBlock(element);
    else this.readChildren(element);
  }

  /** The cells of a layout table's row read on as one line. */
  private readLayoutCell(cell: Element): void {
    this.flow.line.addSpace();
    this.readChildren(cell);
    this.flow.line.addSpace();
  }

  private readPreformatted(element: Element): void {
    this.flow.endLine();
    const { preformatted } = this.flow.line;
    this.flow.line.preformatted = true;
    this.readBlock(element);
    this.flow.line.preformatted = preformatted;
  }

  private readHeading(element: Element, level: number): void {
    const heading = this.flow.draft("heading", tidy(this.survey.names.nameOf(element)), element);
    const isWhole = !this.survey.names.wasCut && heading.name.length <= MAX_TEXT;
    if (!isWhole) heading.name = "";
    heading.level = level;
    const { flow } = this;
    const { isInHeading } = flow;
    flow.endLine();
    const { preformatted } = flow.line;
    flow.isInHeading = true;
    flow.line.preformatted = false;
    flow.addAll(headingOf(heading, this.contentOf(element), hasAriaLabel(element)));
    flow.isInHeading = isInHeading;
    flow.line.preformatted = preformatted;
  }

  private readList(element: Element): void {
    const list = this.flow.container("list", element, this.contentOf(element));
    if (element.tag === "ol") this.number(list, element);
    const isList = list.name !== "" || list.children.length > 1 || list.children[0]?.role === "listitem";
    this.flow.addAll(isList ? [list] : list.children);
  }

  private number(list: UnitNode, element: Element): void {
    list.kind = "ordered";
    const isItem = (child: Element["children"][number]): child is Element =>
      child.tag === "li" && !this.survey.visibility.isRemoved(child as Element);
    const ordinals = ordinalsOf(element, element.children.filter(isItem));
    for (const item of list.children) {
      if (item.role === "listitem" && item.source) item.ordinal = ordinals.get(item.source.element);
    }
  }

  /** Fieldsets, disclosures and named sections. Closed details are read too, as anyone could open them. */
  private readGroup(element: Element): void {
    const { tag } = element;
    if (this.flow.nameOf(element) === "") {
      this.readPlain(element);
      return;
    }
    const region = this.flow.container("region", element, this.contentOf(element));
    region.kind = tag === "details" || tag === "fieldset" ? tag : undefined;
    if (tag === "details" && hasAttribute(element, "open")) region.states = ["expanded"];
    this.flow.add(region);
  }

  private readForm(element: Element): void {
    const form = this.flow.container("form", element, this.contentOf(element));
    const { document } = this.survey;
    const action = attribute(element, "action");
    form.destination = action ? resolveUrl(action, document)?.href : document.url;
    form.actions = ["submit"];
    form.identity ??= attribute(element, "name");
    this.flow.add(form);
  }

  private readTable(element: Element, rows: TableRow[]): void {
    const captions = element.children.filter((child): child is Element => child.tag === "caption");
    const table = this.flow.container("table", element, captions.flatMap(this.contentOf));
    // Only rows go in a table, so what its name could not take of the caption comes before it.
    this.flow.addAll(table.children);
    table.children = readRows(rows, this.flow.zone, this.survey, this.contentOf);
    if (table.children.length > 0 || table.name !== "") this.flow.add(table);
  }

  private isLeaf(element: Element): boolean {
    const { survey } = this;
    return (
      survey.textIn(element) <= MAX_TEXT && !survey.holds(element, Contains.link | Contains.button | Contains.field)
    );
  }

  private readControl(element: Element): void {
    const control = this.fields.take(element, this.flow.zone);
    if (!control) return;
    const { survey, flow } = this;
    if (survey.snapshot.runsScripts && element.tag === "button") control.name ||= nameByIcon(element, survey.document);
    const isWordy = control.name.length >= MAX_TEXT - 1 || survey.textIn(element) > MAX_TEXT;
    if (element.tag === "button" && (isWordy || survey.holds(element, Contains.link | Contains.field))) {
      const { isSpoken } = flow;
      flow.isSpoken = false;
      flow.addAll(cardOf(control, this.contentOf(element), survey.names.isLabelled(element)));
      flow.isSpoken = isSpoken;
    } else flow.add(control);
  }

  private readLabel(label: Element): void {
    const control = this.survey.names.controlOf(label);
    this.flow.line.addSpace();
    this.readChildren(label);
    this.flow.line.addSpace();
    if (control && this.survey.visibility.isHidden(control)) this.readControl(control);
  }

  private readWidget(element: Element, role: Role): void {
    const widget = this.flow.draft(role, this.flow.nameOf(element), element);
    widget.description = this.survey.names.unsaidWords(element, widget.name);
    widget.states = [...ariaStates(element), "inert"];
    if (widget.name !== "") this.flow.add(widget);
  }
}
