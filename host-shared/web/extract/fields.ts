import { ancestor, attribute, type Element, hasAttribute, isControl, lastIndexIn, withTag } from "../contract/dom.ts";
import type { Role, Unit, UnitState, Zone } from "../contract/page.ts";
import { type ControlSnapshot, elementIn, type OptionSnapshot } from "../contract/snapshot.ts";
import { chosenLabels } from "./accname.ts";
import { type Alerts, isMarkedInvalid } from "./alerts.ts";
import { Contains, type DocumentMetrics } from "./metrics.ts";
import { clipText, MAX_TEXT, SHORT_NAME, tidy } from "./text.ts";
import { NONE, UnitNode } from "./unit-node.ts";

const ROLES = new Map<string, Role>([
  ["checkbox", "checkbox"],
  ["radio", "radio"],
  ["select", "select"],
  ["submit", "button"],
  ["image", "button"],
  ["reset", "button"],
  ["button", "button"],
  ["file", "button"],
]);
/** Types that the role says in full. */
const PLAIN_TYPES = new Set(["text", "checkbox", "radio", "select", "submit", "image", "button"]);
const CHANGING_STATES = new Set<UnitState>(["checked", "filled"]);

/** How many elements away a hidden upload's button may be. */
const NEARBY = 20;

type Wording = { name: string; description: string | undefined };

/** Makes the units of a document's form controls, and knows which text they have already said. */
export class Fields {
  /** Labels and help texts that became a control's name or description. */
  readonly spoken = new Set<Element>();
  private readonly wordings = new Map<Element, Wording>();
  private readonly survey: DocumentMetrics;
  private readonly alerts: Alerts;

  constructor(survey: DocumentMetrics, alerts: Alerts) {
    this.survey = survey;
    this.alerts = alerts;
    for (const element of ["input", "select", "textarea", "button"].flatMap((tag) => withTag(survey.document, tag))) {
      if (!isControl(element) || (survey.visibility.isHidden(element) && !this.isBehindLabel(element))) continue;
      this.wordings.set(element, this.word(element));
    }
  }

  /** A control's unit, once. Undefined if it is out of sight. An empty name is left for its surroundings to fill. */
  take(element: Element, zone: Zone): UnitNode | undefined {
    const wording = this.wordings.get(element);
    if (!wording) return undefined;
    this.wordings.delete(element);
    const control = this.survey.stateOf(element);
    const { type } = control;
    const draft = new UnitNode(ROLES.get(type) ?? "textbox", wording.name, zone, this.survey.sourceOf(element));
    const fixed = this.fixedStates(element, control);
    draft.actions = control.actions;
    draft.kind = PLAIN_TYPES.has(type) ? undefined : type;
    draft.identity = identityOf(element, draft.role);
    Object.assign(draft, currentState({ role: draft.role, states: fixed, description: wording.description }, control));
    if (type === "select") {
      if (hasAttribute(element, "multiple")) draft.kind = "multiple";
      draft.children = (control.options ?? []).flatMap((option) => this.option(option, zone) ?? []);
    }
    return draft;
  }

  private option(option: OptionSnapshot, zone: Zone): UnitNode | undefined {
    const element = elementIn(this.survey.frame, option.handle);
    if (!element || this.survey.visibility.isHidden(element)) return undefined;
    const name = tidy(attribute(element, "aria-label") || option.label);
    const draft = new UnitNode("option", name, zone, this.survey.sourceOf(element));
    const group = element.parent?.tag === "optgroup" ? attribute(element.parent, "label") : undefined;
    draft.states = optionStates(option);
    draft.description = group && clipText(tidy(group));
    draft.identity = attribute(element, "value");
    return draft;
  }

  /** Styled uploads, switches and choices hide the control and show its label, which works it just as well. */
  private isBehindLabel(element: Element): boolean {
    const { names, visibility } = this.survey;
    const { type } = this.survey.stateOf(element);
    if (!/^(?:file|checkbox|radio)$/.test(type)) return false;
    return (
      names.labelsOf(element).some((label) => !visibility.isHidden(label)) ||
      (type === "file" && this.isOpenedNearby(element))
    );
  }

  /** A hidden upload in a part that is on show is opened by a button or a drop zone there. One in a closed part is not. */
  private isOpenedNearby(upload: Element): boolean {
    const { visibility, document } = this.survey;
    const { parent } = upload;
    if (!parent) return false;
    const isAlone = lastIndexIn(parent) === parent.index + 1 && document.elements[parent.index + 1] === upload;
    const place = isAlone && visibility.isHidden(parent) ? parent.parent : parent;
    return place !== null && !visibility.isHidden(place);
  }

  /** Returns the words of the scripted button that opens a hidden upload: one that names its id, or else the nearest. */
  private openerWords(upload: Element): string {
    const { document, names, visibility } = this.survey;
    const id = attribute(upload, "id");
    const isOpener = (element: Element): boolean =>
      !visibility.isHidden(element) &&
      (isControl(element)
        ? this.survey.stateOf(element).type === "button"
        : hasAttribute(element, "onclick") || attribute(element, "role") === "button");
    const distance = ({ index }: Element): number => Math.abs(index - upload.index);
    const near = document.elements.slice(Math.max(0, upload.index - NEARBY), upload.index + NEARBY).filter(isOpener);
    const namesIt = (element: Element): boolean =>
      ["'", '"', "#"].some((mark) => attribute(element, "onclick")?.includes(mark + id));
    const opener =
      near.find(namesIt) ??
      near.filter(({ parent }) => parent === upload.parent).sort((a, b) => distance(a) - distance(b))[0];
    return opener ? tidy(names.textFor(upload, opener)) : "";
  }

  private word(control: Element): Wording {
    const { names } = this.survey;
    const isHiddenUpload = this.survey.visibility.isHidden(control) && this.survey.stateOf(control).type === "file";
    const accessible = tidy(names.nameOf(control)) || (isHiddenUpload ? this.openerWords(control) : "");
    const hints = [attribute(control, "title"), attribute(control, "placeholder")].map((hint) => tidy(hint ?? ""));
    // A title that only advertises an access key, as in "[F]", names nothing.
    const whole = /^\[.\]$/.test(accessible) ? (hints[1] as string) : accessible;
    // A label too long to be a name is read as text, so a few of its words are enough.
    const name = whole.length > MAX_TEXT && control.tag !== "button" ? clipText(whole, SHORT_NAME) : clipText(whole);
    const labels = names.labelsOf(control).concat(names.referenced(control, "aria-labelledby"));
    for (const label of labels) {
      if (!this.isPlain(label) && label.tag !== "label") continue;
      const text = tidy(names.textFor(control, label));
      if (!names.wasCut && name.includes(text) && !this.alerts.tones.has(label)) this.spoken.add(label);
    }
    const notes: string[] = [];
    for (const note of names.referenced(control, "aria-describedby")) {
      if (!this.isPlain(note) || this.alerts.tones.has(note)) continue;
      const text = tidy(names.textFor(control, note));
      if (names.wasCut || text.length > MAX_TEXT) continue;
      notes.push(text);
      this.spoken.add(note);
    }
    const description =
      notes.join(" ").trim() ||
      names.unsaidWords(control, name) ||
      clipText(hints.find((hint) => !name.includes(hint) && hint !== accessible) ?? "");
    return { name, description: description || undefined };
  }

  /** Whether an element is only words, and not a part of a table, which would be left with a hole. */
  private isPlain(element: Element): boolean {
    const isInTable = ancestor(element, "tr") !== null;
    return (
      !isInTable && !this.survey.holds(element, Contains.link | Contains.button | Contains.field | Contains.heading)
    );
  }

  /** The states that no action can change. */
  private fixedStates(element: Element, { type, isDisabled, isInert }: ControlSnapshot): UnitState[] {
    const role = ROLES.get(type);
    const all: UnitState[] = attribute(element, "aria-expanded") === "true" ? ["expanded"] : [];
    if (isDisabled) all.push("disabled");
    if (hasAttribute(element, "required") || attribute(element, "aria-required") === "true") all.push("required");
    if (role === undefined && hasAttribute(element, "readonly")) all.push("readonly");
    if ((role !== "button" || type === "file") && this.isRejected(element)) all.push("invalid");
    if (isInert) all.push("inert");
    // Styled choices and uploads lie unseen over their picture. An unseen text field is often a trap for robots.
    const isDrawnOver = role === "checkbox" || role === "radio" || role === "select" || type === "file";
    if (!isDrawnOver && this.survey.visibility.isUnseen(element)) all.push("invisible");
    return all;
  }

  /** Whether the server marked a field as wrong. */
  private isRejected(field: Element): boolean {
    const { survey, alerts } = this;
    const declared = attribute(field, "aria-invalid");
    if (declared) return declared !== "false";
    if (alerts.blamed.has(field)) return true;
    if (survey.names.referenced(field, "aria-describedby").some((note) => alerts.tones.get(note) === "error"))
      return true;
    for (let wrapper: Element | null = field, level = 0; wrapper && level < 4; wrapper = wrapper.parent, level++) {
      if (survey.fieldsIn(wrapper) > 1 || wrapper.tag === "form" || wrapper.tag === "body") break;
      if (isMarkedInvalid(wrapper)) return true;
    }
    return false;
  }
}

function identityOf(control: Element, role: Role): string | undefined {
  const name = attribute(control, "name");
  if (!name) return attribute(control, "id");
  return role === "textbox" || role === "select" ? name : `${name}=${attribute(control, "value") ?? ""}`;
}

type State = Pick<Unit, "states" | "value" | "description">;

/** What a control's unit says now, given what it said when the page was first read. */
export function currentState(first: State & Pick<Unit, "role">, control: ControlSnapshot): State {
  const { role, description } = first;
  const { type, complaint } = control;
  const states: UnitState[] = first.states.filter((state) => !CHANGING_STATES.has(state));
  if (control.isChecked) states.push("checked");
  if (complaint !== undefined && !states.includes("invalid")) states.push("invalid");
  let value: string | undefined;
  if (role === "select") value = chosenLabels(control).map(tidy).join(", ");
  else if (type === "password") {
    if (control.isFilled) states.push("filled");
  } else if (role === "textbox" || type === "file") value = control.value;
  return { states, value: value?.toWellFormed() || undefined, description: complaint ?? description };
}

export function optionStates({ isDisabled, isSelected }: OptionSnapshot): readonly UnitState[] {
  const states: readonly UnitState[] = isDisabled ? ["disabled"] : NONE;
  return isSelected ? [...states, "selected"] : states;
}
