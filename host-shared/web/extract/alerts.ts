import { lowerCase } from "../../base/text/unicode.ts";
import { addTo, ancestor, attribute, type Element, isControl, isText } from "../contract/dom.ts";
import { explicitRole, hasHint, hintPattern, hintsOf, setOf } from "./markup.ts";
import { Contains, type DocumentMetrics, LONG_PROSE } from "./metrics.ts";

export type AlertKind = "error" | "warning" | "success" | "notice";

const ANY_HINT = /err|invalid|danger|fail|warn|success|alert|flash|noti[cf]|message|msg|toast|info|help-/i;
const TONES: [RegExp, AlertKind][] = [
  [hintPattern("[a-z]*error(?:s|list|note|msg|message|box|text)?|err|invalid|danger|failure|failed"), "error"],
  [hintPattern("warn|warning(?:box)?"), "warning"],
  [hintPattern("success(?:box)?"), "success"],
  [hintPattern("alerts?|flash(?:es)?|notice|notify|notification|messages?|messagelist|msg|toast|^ info$"), "notice"],
];
const COLOURS = new Map<string, AlertKind>([
  ["red", "error"],
  ["green", "success"],
]);
/** Colours of widgets, standing small print, and advice to turn scripts on. */
const NOT_A_MESSAGE = hintPattern(
  "btn|button|badge|label|icon|bg|border|progress|admonition|cookies?|copyright|legal|privacy|commit|template|javascript",
);
/** Classes that frameworks hide in their own style sheets, until a script has something to say. */
const DORMANT = /(?:^|\s)(?:(?:is-|u-|ng-)?hid(?:den|e)|d-none|modal|collapse)(?:\s|$)/;
const NEVER_INSIDE = setOf("pre code a button nav footer blockquote noscript");
const CARRIERS = setOf("div p span ul ol li section small strong em b font label output aside h2 h3 h4");

const MAX_MESSAGE = 600;
/** How many look-alikes outside forms make a list of posts or log lines, rather than news. */
const MAX_ALIKE = 4;
/** After this much prose, a box marked "warning" is part of an article. */
const MAX_PROSE_BEFORE = 500;

/** Finds the messages that tell how the last action went, with or without an ARIA role, and the fields that they blame. */
export class Alerts {
  readonly tones = new Map<Element, AlertKind>();
  readonly blamed = new Set<Element>();
  private readonly survey: DocumentMetrics;
  private readonly isAnswer: boolean;
  private readonly isArticle: boolean;
  private readonly proseBefore = new Map<Element, number>();

  /** `isAnswer` says that the page answers a submission or reports a failure, so that messages are to be expected. */
  constructor(survey: DocumentMetrics, isAnswer: boolean) {
    this.survey = survey;
    this.isAnswer = isAnswer;
    this.isArticle = survey.proseIn(survey.document.root) > LONG_PROSE;
    const alike = new Map<string, Element[]>();
    for (const element of survey.document.elements) {
      const length = survey.textIn(element);
      if (element.attrs.length === 0 || length < 2) continue;
      const role = explicitRole(element);
      if (role === "alert" || role === "status") {
        if (length <= 2 * MAX_MESSAGE) this.tones.set(element, toneOf(hintsOf(element)) ?? "notice");
        continue;
      }
      if (survey.holds(element, Contains.field)) continue;
      const tone = length <= MAX_MESSAGE && CARRIERS.has(element.tag) && this.guessTone(element);
      if (!tone) continue;
      this.tones.set(element, tone);
      if (tone === "error" && ancestor(element, "form")) continue;
      addTo(alike, attribute(element, "class") ?? "", element);
    }
    for (const [look, group] of alike) {
      if (group.length <= (/^(?:message|msg)$/.test(look) ? MAX_ALIKE / 2 : MAX_ALIKE)) continue;
      for (const element of group) if (!this.isListOfErrors(element)) this.withdraw(element);
    }
    for (const [element, tone] of this.tones) if (tone === "error") this.blameBeside(element);
  }

  private isListOfErrors(element: Element): boolean {
    return this.isAnswer && this.tones.get(element) === "error";
  }

  /** What is one of many is no message, and nor is the wrapper that holds them all. */
  private withdraw(element: Element): void {
    this.tones.delete(element);
    if (element.parent && explicitRole(element.parent) === "") this.tones.delete(element.parent);
  }

  private guessTone(element: Element): AlertKind | undefined {
    const isHinted = hasHint(element, ANY_HINT);
    const coloured = this.isArticle ? undefined : colourOf(element);
    if (!isHinted && !coloured) return undefined;
    const hints = hintsOf(element);
    const isFieldHelp = /help-(?:block|inline)/.test(hints) && hasMarkedWrapper(element);
    const tone = isFieldHelp ? "error" : (toneOf(hints) ?? coloured);
    if (!tone || NOT_A_MESSAGE.test(hints)) return undefined;
    if (element.tag === "label" && tone !== "error") return undefined;
    // On a publisher's page, a long name such as "promo-alert-text" is a part of its design.
    if (this.isArticle && tone === "notice" && /[a-z]+[-_]+[a-z]+[-_]+[a-z]/.test(hints)) return undefined;
    if (this.survey.linkTextIn(element) === this.survey.textIn(element)) return undefined;
    return this.isWellPlaced(element, tone, hints) ? tone : undefined;
  }

  private isWellPlaced(element: Element, tone: AlertKind, hints: string): boolean {
    let inForm = false;
    let inContent = false;
    for (let outer: Element | null = element; outer && outer.tag !== "body"; outer = outer.parent) {
      if (NEVER_INSIDE.has(outer.tag) || (outer.tag === "tr" && this.isRecord(outer))) return false;
      if (!this.isAnswer && DORMANT.test(attribute(outer, "class") ?? "")) return false;
      inForm ||= outer.tag === "form";
      inContent ||=
        outer.tag === "article" || (outer.tag === "p" && outer !== element && this.survey.proseIn(outer) > 0);
    }
    // Bootstrap shows these only beside a field that is marked invalid.
    if (hints.includes("invalid-feedback") && !hints.includes("d-block")) return hasMarkedSibling(element);
    if (inForm) return this.isAnswer || !this.isArticle;
    return (this.isAnswer && tone === "error") || (!inContent && this.proseAhead(element) <= MAX_PROSE_BEFORE);
  }

  /** In a row of data, "failed" or "success" is a datum. */
  private isRecord(row: Element): boolean {
    const hasCells = row.children.slice(0, 8).filter((child) => !isText(child)).length > 2;
    return hasCells && !(this.isAnswer && this.survey.fieldsIn(row) > 0);
  }

  /** How much prose comes before an element. Siblings are summed once, however many ask. */
  private proseAhead(element: Element): number {
    if (element.parent && !this.proseBefore.has(element)) {
      let sum = this.proseAhead(element.parent);
      for (const sibling of element.parent.children) {
        if (isText(sibling)) continue;
        this.proseBefore.set(sibling, sum);
        if (!this.tones.has(sibling)) sum += this.survey.proseIn(sibling);
      }
    }
    return this.proseBefore.get(element) ?? 0;
  }

  /** Blames the one field that shares a small wrapper with a message, or else the field that it sits against. */
  private blameBeside(message: Element): void {
    const { survey } = this;
    const hints = hintsOf(message);
    if (!ancestor(message, "form") || /nonfield|errornote|summary|explanation/.test(hints)) return;
    if (survey.fieldsIn(message) > 1) return;
    let wrapper = message;
    while (survey.fieldsIn(wrapper) === 0 && wrapper.tag !== "form") wrapper = wrapper.parent as Element;
    const isAlone = survey.fieldsIn(wrapper) === 1;
    // Django lists a field's errors above it, and nearly everyone else below.
    const field = isAlone
      ? this.fieldNear(wrapper.index, 1, Number.POSITIVE_INFINITY)
      : hints.includes("errorlist")
        ? this.fieldNear(message.index, 1, 12)
        : this.fieldNear(message.index, -1, 2);
    if (field) this.blamed.add(field);
  }

  private fieldNear(start: number, step: number, reach: number): Element | undefined {
    for (let distance = 1; distance <= Math.min(reach, 200); distance++) {
      const element = this.survey.document.elements[start + distance * step];
      const control = element?.tag === "option" ? ancestor(element, "select") : element;
      if (control && isControl(control) && this.survey.fieldsIn(control) > 0) return control;
    }
    return undefined;
  }
}

const toneOf = (hints: string): AlertKind | undefined => TONES.find(([pattern]) => pattern.test(hints))?.[1];

/** Scaffolds and older apps only colour their messages. */
function colourOf(element: Element): AlertKind | undefined {
  const style = element.tag === "p" || element.tag === "div" ? attribute(element, "style") : undefined;
  const colour = element.tag === "font" ? attribute(element, "color") : style?.match(/(?<![\w-])color:\s*(\w+)/i)?.[1];
  return colour === undefined ? undefined : COLOURS.get(lowerCase(colour));
}

/** Whether a field's own classes, or those of a wrapper such as Rails adds, call it invalid. */
export const isMarkedInvalid = (element: Element): boolean =>
  /(?:^|\s)(?:(?:is|has)-(?:invalid|error|danger)|invalid|errors?|field_with_errors|input-validation-error)(?:\s|$)/.test(
    attribute(element, "class") ?? "",
  );

const hasMarkedWrapper = ({ parent }: Element): boolean =>
  [parent, parent?.parent].some((wrapper) => wrapper && isMarkedInvalid(wrapper));

const hasMarkedSibling = ({ parent }: Element): boolean =>
  parent?.children.slice(0, 50).some((sibling) => !isText(sibling) && hasHint(sibling, /is-invalid/)) ?? false;
