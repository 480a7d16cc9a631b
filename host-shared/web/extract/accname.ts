// Accessible Name and Description Computation 1.2, with HTML-AAM's rules for the host language.
// Struck, raised and lowered text keeps its marks, as `$20$10` and `103` would say something else.

import { lowerCase } from "../../base/text/unicode.ts";
import {
  addTo,
  attribute,
  childWithTag,
  type Document,
  type Element,
  hasAttribute,
  isControl,
  isText,
  lastIndexIn,
  textContent,
  tokensOf,
  withTag,
} from "../contract/dom.ts";
import type { ControlSnapshot, FrameSnapshot } from "../contract/snapshot.ts";
import { isUnrendered, type Visibility } from "../contract/visibility.ts";
import { explicitRole, hasAriaLabel, headingLevel, isBlock, isPresentational, setOf } from "./markup.ts";
import { MAX_TEXT, tidy } from "./text.ts";
import { marksAround } from "./typography.ts";

const NAMED_BY_CONTENT = setOf(`button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox
  menuitemradio option radio row rowheader switch tab tooltip treeitem`);
const TAGS_NAMED_BY_CONTENT = setOf("a button h1 h2 h3 h4 h5 h6 option summary td th tr");
const RANGES = setOf("slider spinbutton progressbar scrollbar meter");
const CAPTION_TAGS = new Map([
  ["fieldset", "legend"],
  ["table", "caption"],
  ["details", "summary"],
  ["figure", "figcaption"],
  ["svg", "title"],
]);
const DEFAULT_LABELS = new Map([
  ["submit", "Submit"],
  ["reset", "Reset"],
  ["button", ""],
]);

// Names can overlap without end, as when every field is labelled by the whole page. So that naming everything costs
// linear time, each name has an allowance of steps, and a smaller one once the document has used up its own.
const STEPS_PER_NAME = 20_000;
const STEPS_PER_LATE_NAME = 400;
const STEPS_PER_DOCUMENT = 10_000_000;
/** A character is one step. */
const STEPS_PER_ELEMENT = 8;

type Traversal = { visited: Set<Element>; root: Element; isReferenced: boolean; includesHidden: boolean };

function captionOf(element: Element): Element | undefined {
  const tag = CAPTION_TAGS.get(element.tag);
  return tag ? childWithTag(element, tag) : undefined;
}

const isBlank = (text: string): boolean => !/[^\t\n\f\r ]/.test(text);
/** Generated icons and punctuation would only make a name harder to write. */
const wordsIn = (generated = ""): string => (/[\dA-Za-z\xc0-\u1fff\u3040-\ud7ff]/.test(generated) ? generated : "");
const flatten = (text: string): string => text.replace(/[\t\n\f\r ]+/g, " ").replace(/^ | $/g, "");

export class AccessibleNames {
  private readonly document: Document;
  private readonly generated: FrameSnapshot["generated"];
  private readonly visibility: Visibility;
  private readonly stateOf: (control: Element) => ControlSnapshot;
  private readonly labels = new Map<Element, Element[]>();
  private readonly labelled = new Map<Element, Element>();
  private readonly choices = new Map<Element, string>();
  private lastText = "";
  private steps = 0;
  private limit = 0;

  constructor(
    { document, generated }: FrameSnapshot,
    visibility: Visibility,
    stateOf: (control: Element) => ControlSnapshot,
  ) {
    this.document = document;
    this.generated = generated;
    this.visibility = visibility;
    this.stateOf = stateOf;
    for (const label of withTag(document, "label")) {
      const control = this.findControl(label);
      if (!control) continue;
      this.labelled.set(label, control);
      addTo(this.labels, control, label);
    }
  }

  /** Whether the last name or text was cut short. */
  get wasCut(): boolean {
    return this.steps > this.limit;
  }

  labelsOf(control: Element): readonly Element[] {
    return this.labels.get(control) ?? [];
  }

  controlOf(label: Element): Element | undefined {
    return this.labelled.get(label);
  }

  /** The elements that an attribute such as `aria-labelledby` refers to. */
  referenced(element: Element, name: string): Element[] {
    const ids = attribute(element, name);
    return ids ? tokensOf(ids).flatMap((id) => this.document.ids.get(id) ?? []) : [];
  }

  nameOf(element: Element): string {
    return flatten(this.spacedNameOf(element));
  }

  /** The name with the white space around it, which parts a link from the words beside it. */
  spacedNameOf(element: Element): string {
    return this.alternative(element, this.begin(element));
  }

  /** The words in an element, whatever its role, with the white space around them. */
  wordsOf(element: Element): string {
    return this.content(element, this.begin(element));
  }

  /** What an element contributes when `root` is labelled or described by it. */
  textFor(root: Element, target: Element): string {
    return flatten(this.follow(target, this.begin(root), true));
  }

  /** Whether a container's name is a visible part of its content, such as a legend or a heading. */
  isNamedFromWithin(element: Element): boolean {
    const last = lastIndexIn(element);
    const isWithin = (part: Element | undefined): boolean =>
      part !== undefined &&
      part.index > element.index &&
      part.index <= last &&
      !this.visibility.isHidden(part) &&
      !this.visibility.isUnseen(part);
    const targets = this.referenced(element, "aria-labelledby");
    if (targets.length > 0) return targets.some(isWithin);
    return isBlank(attribute(element, "aria-label") ?? "") && isWithin(captionOf(element));
  }

  /** Whether a link or button is named by something other than its content. */
  isLabelled(element: Element): boolean {
    return hasAriaLabel(element) || this.labels.has(element);
  }

  /** The visible words of a link or button that a label has replaced with others. */
  unsaidWords(element: Element, name: string): string | undefined {
    if (!this.isLabelled(element)) return undefined;
    const words = tidy(this.content(element, this.begin(element)));
    const isUnsaid = words.length > 2 && words.length <= MAX_TEXT && !lowerCase(name).includes(lowerCase(words));
    return isUnsaid ? words : undefined;
  }

  private begin(root: Element): Traversal {
    this.limit = this.steps + (this.steps < STEPS_PER_DOCUMENT ? STEPS_PER_NAME : STEPS_PER_LATE_NAME);
    this.lastText = "";
    return { visited: new Set(), root, isReferenced: false, includesHidden: false };
  }

  private findControl(label: Element): Element | undefined {
    const isLabelable = (element: Element | undefined): boolean =>
      element !== undefined && isControl(element) && this.stateOf(element).type !== "hidden";
    const id = attribute(label, "for");
    if (id !== undefined) return [this.document.ids.get(id)].find(isLabelable);
    const last = lastIndexIn(label);
    for (let index = label.index + 1; index <= last; index++) {
      if (isLabelable(this.document.elements[index])) return this.document.elements[index];
    }
    return undefined;
  }

  private follow(target: Element, traversal: Traversal, isReferenced: boolean): string {
    if (this.wasCut) return "";
    const includesHidden = this.visibility.isHidden(target);
    const text = this.alternative(target, { ...traversal, isReferenced, includesHidden });
    traversal.visited.add(target);
    return text;
  }

  private alternative(element: Element, traversal: Traversal): string {
    this.steps += STEPS_PER_ELEMENT;
    const isRoot = element === traversal.root;
    if (!isRoot && !traversal.includesHidden && this.visibility.isHidden(element)) {
      return this.visibility.isRemoved(element) ? "" : this.content(element, traversal);
    }
    if (!traversal.isReferenced && hasAttribute(element, "aria-labelledby")) {
      const targets = this.referenced(element, "aria-labelledby").filter((target) => !traversal.visited.has(target));
      const text = targets.map((target) => this.follow(target, traversal, true)).join(" ");
      if (!isBlank(text)) return text;
    }
    const role = explicitRole(element);
    const value = isRoot ? undefined : this.embeddedValue(element, role, traversal);
    if (value !== undefined) return ` ${this.counted(value)} `;
    const authored = attribute(element, "aria-label") ?? "";
    const label = isBlank(authored) ? this.hostLabel(element, role, traversal) : this.counted(authored);
    if (!isBlank(label)) return isRoot ? label : ` ${label} `;

    const allowsContent = NAMED_BY_CONTENT.has(role) || TAGS_NAMED_BY_CONTENT.has(element.tag);
    const content = !isRoot || allowsContent || traversal.isReferenced ? this.content(element, traversal) : "";
    if (!isBlank(content)) return content;
    const placeholder = isRoot ? attribute(element, "placeholder") : undefined;
    return this.counted(attribute(element, "title") || placeholder || content);
  }

  private counted(text: string): string {
    const room = Math.max(0, this.limit + 1 - this.steps);
    this.steps += Math.min(text.length, room);
    return text.length > room ? text.slice(0, room).toWellFormed() : text;
  }

  private content(element: Element, traversal: Traversal): string {
    if (element.tag === "select" || element.tag === "textarea" || element.tag === "iframe") return "";
    const showsText = traversal.includesHidden || element === traversal.root || !this.visibility.isHidden(element);
    const generated = showsText ? this.generated?.get(element.index) : undefined;
    let text = this.counted(wordsIn(generated?.before));
    for (const child of element.children) {
      if (this.wasCut) break;
      if (isText(child)) {
        this.lastText = showsText ? this.counted(child.text) : "";
        text += this.lastText;
      } else if (this.isSpent(child, traversal) || isUnrendered(child) || this.isUnseenInHeading(child, traversal))
        this.steps++;
      else {
        const isApart = isBlock(child) || this.visibility.isBoxed(child);
        if (isApart) this.lastText = "";
        const marks = marksAround(child, this.lastText);
        const words = this.alternative(child, traversal);
        const part = marks && !isBlank(words) ? marks[0] + words + marks[1] : words;
        text += isApart ? ` ${part} ` : part;
        if (isApart) this.lastText = "";
      }
    }
    return text + this.counted(wordsIn(generated?.after));
  }

  /** A heading is text to be read, so it says only what is seen. */
  private isUnseenInHeading(element: Element, { root }: Traversal): boolean {
    return this.visibility.isUnseen(element) && headingLevel(root) > 0;
  }

  /** Whether an element has had its say, unless it now refers to others that have not. */
  private isSpent(element: Element, { root, visited, isReferenced }: Traversal): boolean {
    return element === root || (visited.has(element) && (isReferenced || !hasAttribute(element, "aria-labelledby")));
  }

  private hostLabel(element: Element, role: string, traversal: Traversal): string {
    const { tag } = element;
    if (tag === "img" || tag === "area")
      return isPresentational(role) ? "" : this.counted(attribute(element, "alt") ?? "");
    if (tag === "option" || tag === "optgroup") return this.counted(attribute(element, "label") ?? "");
    if (isControl(element)) {
      const labels = element === traversal.root ? this.labelsOf(element) : [];
      const unseen = labels.filter((label) => !traversal.visited.has(label));
      for (const label of unseen) traversal.visited.add(label);
      const text = unseen.map((label) => this.follow(label, traversal, traversal.isReferenced)).join(" ");
      return isBlank(text) && tag === "input" ? this.counted(this.buttonLabel(element)) : text;
    }
    const caption = element === traversal.root || tag === "svg" ? captionOf(element) : undefined;
    if (!caption) return "";
    return tag === "svg" ? this.counted(textContent(caption)) : this.follow(caption, traversal, traversal.isReferenced);
  }

  private buttonLabel(input: Element): string {
    const type = this.stateOf(input).type;
    if (type === "image") return attribute(input, "alt") || attribute(input, "value") || "";
    const fallback = DEFAULT_LABELS.get(type);
    return fallback === undefined ? "" : (attribute(input, "value") ?? fallback);
  }

  /** What a control inside a label contributes to it. */
  private embeddedValue(element: Element, role: string, traversal: Traversal): string | undefined {
    if (element.tag === "select") {
      if (!this.choices.has(element)) this.choices.set(element, chosenLabels(this.stateOf(element)).join(" "));
      return this.choices.get(element);
    }
    if (element.tag === "input" || element.tag === "textarea") {
      const type = this.stateOf(element).type;
      if (type === "password" || type === "hidden") return "";
      return /^(?:checkbox|radio|file|image|submit|reset|button)$/.test(type) ? undefined : this.stateOf(element).value;
    }
    if (role === "") return undefined;
    if (RANGES.has(role)) return attribute(element, "aria-valuetext") ?? attribute(element, "aria-valuenow");
    if (role === "textbox" || role === "combobox") return this.content(element, traversal);
    if (role !== "listbox") return undefined;
    const chosen = element.children.filter((child) => !isText(child) && attribute(child, "aria-selected") === "true");
    return chosen.map((option) => this.content(option as Element, traversal)).join(" ");
  }
}

export const chosenLabels = ({ options = [] }: ControlSnapshot): string[] =>
  options.filter(({ isSelected }) => isSelected).map(({ label }) => label);
