// What running scripts make usable: ARIA widgets, editors, and plain elements that take a click.

import { attribute, type Element, hasAttribute, lastIndexIn } from "../contract/dom.ts";
import type { Role } from "../contract/page.ts";
import { handleOf } from "../contract/snapshot.ts";
import { Display } from "../contract/visibility.ts";
import type { Flow } from "./flow.ts";
import { iconClass, nameByIcon } from "./icons.ts";
import { ariaStates, explicitRole, headingLevel, isBlock } from "./markup.ts";
import { Contains } from "./metrics.ts";
import { cardOf } from "./shapes.ts";
import { clipText, MAX_TEXT, SHORT_NAME, tidy } from "./text.ts";
import type { UnitNode } from "./unit-node.ts";

type ContentOf = (element: Element) => UnitNode[];

const ROLES = new Map<string, Role>([
  ["checkbox", "checkbox"],
  ["switch", "checkbox"],
  ["menuitemcheckbox", "checkbox"],
  ["radio", "radio"],
  ["menuitemradio", "radio"],
  ["combobox", "select"],
  ["listbox", "select"],
  ["slider", "textbox"],
  ["spinbutton", "textbox"],
  ["textbox", "textbox"],
  ["searchbox", "textbox"],
]);
/** Roles that say more than their unit's does. */
const KINDS = /^(?:tab|menuitem|option|treeitem|switch|slider|spinbutton|listbox)$/;

/** Returns false if the element is none of these, and is to be read as usual. */
export function readScripted(flow: Flow, element: Element, role: string, contentOf: ContentOf): boolean {
  const { survey } = flow;
  const editor = survey.snapshot.controls.get(handleOf(survey.frame, element));
  const actions = editor?.type === "editor" ? editor.actions : survey.scriptedActionsOf(element);
  const isAddressed = element.tag === "a" && hasAttribute(element, "href") && !ROLES.has(role) && role !== "option";
  if (!actions) return readIcon(flow, element);
  if (isAddressed || role === "link" || element.tag === "label") return false;

  const unit = flow.draft(editor ? "textbox" : (ROLES.get(role) ?? "button"), flow.nameOf(element), element);
  unit.actions = actions;
  unit.states = ariaStates(element);
  const isOpen = element.tag === "summary" && element.parent && hasAttribute(element.parent, "open");
  if (isOpen) unit.states = [...unit.states, "expanded"];
  if (attribute(element, "aria-pressed") === "true") unit.states = [...unit.states, "checked"];
  if (KINDS.test(role)) unit.kind = role;

  if (editor) readEditor(flow, unit, element, editor.value);
  else if (unit.role === "select" || unit.role === "textbox") readChooser(flow, unit, element, contentOf);
  else readClickable(flow, unit, element, contentOf);
  return true;
}

/** A picture that a style draws says something too, such as a tick in a table. */
function readIcon(flow: Flow, element: Element): boolean {
  const isEmpty = (element.tag === "i" || element.tag === "span") && element.children.length === 0;
  const word = isEmpty && !flow.isSpoken && !flow.isInHeading && iconClass(element);
  if (!word || (element.parent && flow.survey.scriptedActionsOf(element.parent))) return false;
  flow.line.addText(` (${word} icon) `);
  return true;
}

function soleTargetIn(draft: UnitNode): UnitNode | undefined {
  if (draft.actions.length > 0) return draft;
  const [link] = draft.children;
  return draft.children.length === 1 && link?.name === draft.name ? link : undefined;
}

function readEditor(flow: Flow, unit: UnitNode, element: Element, text: string | undefined): void {
  unit.kind = "editor";
  unit.name ||= clipText(tidy(attribute(element, "aria-placeholder") ?? ""));
  unit.value = text || undefined;
  flow.add(unit);
}

/** A widget that has a value. What it holds besides, such as an open list or a field to search it, follows it. */
function readChooser(flow: Flow, unit: UnitNode, element: Element, contentOf: ContentOf): void {
  const content = contentOf(element);
  const isWords = (draft: UnitNode): boolean => draft.role === "text" && draft.children.length === 0;
  const words = unit.kind === "listbox" ? [] : content.filter(isWords);
  const shown = clipText(words.map(({ name }) => name).join(" "));
  const value = attribute(element, "aria-valuetext") ?? attribute(element, "aria-valuenow") ?? shown;
  // With no label, a menu's button is known by the words on it.
  if (unit.name === "" && unit.role === "select" && attribute(element, "aria-haspopup") === "menu") unit.name = shown;
  else unit.value = tidy(value) || undefined;
  flow.addAll([unit, ...content.filter((draft) => !words.includes(draft))]);
}

function readClickable(flow: Flow, unit: UnitNode, element: Element, contentOf: ContentOf): void {
  const { survey, line } = flow;
  const { names } = survey;
  const inner = survey.document.elements.slice(element.index + 1, lastIndexIn(element) + 1);
  const holdsMore =
    survey.holds(element, Contains.link | Contains.button | Contains.field | Contains.table) ||
    inner.some((each) => survey.scriptedActionsOf(each));
  const isCard = explicitRole(element) === "" && survey.textIn(element) > SHORT_NAME && inner.some(isBlock);
  if (holdsMore || isCard || survey.textIn(element) > MAX_TEXT) {
    const content = contentOf(element);
    const [first] = content;
    // A wrapper adds nothing to the one link or control that it holds.
    const only = content.length === 1 && first && soleTargetIn(first);
    const isWrapper = unit.role === "button" && first && first.actions.length > 0 && explicitRole(element) === "";
    if (only && unit.role === "button") {
      only.states = [...new Set([...only.states, ...unit.states])];
      flow.addAll(content);
    } else if (isWrapper) flow.addAll(content);
    else flow.addAll(cardOf(unit, content, names.isLabelled(element)));
    unit.name ||= clipText(first?.name ?? "", SHORT_NAME);
    return;
  }
  const words = clipText(tidy(names.wordsOf(element)));
  unit.description = names.unsaidWords(element, unit.name);
  if (!names.isLabelled(element)) unit.name = words || unit.name;
  if (unit.role === "button") unit.name ||= nameByIcon(element, survey.document);
  const isInline = !isBlock(element) && !survey.visibility.has(element, Display.boxed) && headingLevel(element) === 0;
  if (!isInline || words === "" || explicitRole(element) !== "" || flow.isSpoken) {
    flow.add(unit);
    return;
  }
  // Words that take a click stay in their sentence, as a link's do.
  const spaced = names.wordsOf(element);
  unit.role = "link";
  line.addText(spaced.slice(0, spaced.length - spaced.trimStart().length));
  line.addLink(unit);
  line.addText(spaced.slice(spaced.trimEnd().length));
}
