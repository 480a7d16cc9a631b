// The live state of controls, and of the widgets and editors that stand in for them.

import { kindOfField } from "../../../../../host-shared/net/secrets/classify.ts";
import { CONTROL_ACTIONS, TYPING } from "../../../../../host-shared/web/contract/control-actions.ts";
import type { ControlSnapshot, Handle, NodeAction } from "../../../../../host-shared/web/contract/snapshot.ts";
import { closest, descendantsOf, isElement, type PageNode, roleOf, textIn } from "./nodes.ts";

const INPUT_TYPES = new Set(
  `hidden text search tel url email password date month week time datetime-local number range color checkbox radio
   file submit image reset button`.split(/\s+/),
);
const CONTROL_TAGS = new Set(["input", "button", "select", "textarea", "form"]);
/** What a field shows in place of a credential. */
export const CONCEALED = "(hidden)";

/** What is known of a document's controls besides their markup. */
export type ControlContext = {
  handleOf(node: PageNode): Handle;
  withId(id: string): PageNode | undefined;
  labelOf(node: PageNode): string | undefined;
  complaints: ReadonlyMap<Handle, string>;
  /** The fields that a secret was typed into. */
  secretFields: ReadonlySet<Handle>;
};

export const isControl = ({ tag }: PageNode): boolean => CONTROL_TAGS.has(tag);

export const isEditor = ({ attributes }: PageNode): boolean =>
  /^(?:|true|plaintext-only)$/i.test(attributes.get("contenteditable") ?? "false");

export function typeOf({ tag, attributes }: PageNode): string {
  const type = attributes.get("type")?.toLowerCase() ?? "";
  if (tag === "input") return INPUT_TYPES.has(type) ? type : "text";
  if (tag === "button") return type === "reset" || type === "button" ? type : "submit";
  return tag;
}

export function controlOf(node: PageNode, context: ControlContext): ControlSnapshot {
  const { attributes } = node;
  const type = typeOf(node);
  if (type === "form") {
    const button = descendantsOf(node).find((each) => isControl(each) && /^(?:submit|image)$/.test(typeOf(each)));
    return { type, actions: ["submit"], submitter: button && context.handleOf(button) };
  }
  const handle = context.handleOf(node);
  const formId = attributes.get("form");
  const form = formId === undefined ? closest(node, ({ tag }) => tag === "form") : context.withId(formId);
  const isOff = isDisabled(node);
  const control: ControlSnapshot = {
    type,
    actions: isOff ? [] : (CONTROL_ACTIONS.get(type) ?? actionsOfField(node)),
    isDisabled: isOff || undefined,
    complaint: context.complaints.get(handle),
    form: form && context.handleOf(form),
  };
  if (type === "checkbox" || type === "radio") control.isChecked = node.isOn;
  else if (type === "password") control.isFilled = Boolean(node.value);
  else if (type === "file") control.value = node.value?.replace(/^.*\\/, "");
  else if (type === "select") {
    control.options = descendantsOf(node)
      .filter(({ tag }) => tag === "option")
      .map((option) => ({
        handle: context.handleOf(option),
        label: option.attributes.get("label") || textIn(option).replace(/\s+/g, " ").trim(),
        isSelected: option.isOn,
        isDisabled: option.attributes.has("disabled") || option.parent?.attributes.has("disabled") === true,
      }));
  } else if (!CONTROL_ACTIONS.has(type) && type !== "hidden") {
    const isPrivate = node.value && (context.secretFields.has(handle) || holdsCredential(node, type, context));
    control.value = isPrivate ? CONCEALED : (node.value ?? "");
  }
  return control;
}

/** A rich-text editor is a field whose value is its text. */
export function editorOf(node: PageNode, context: ControlContext): ControlSnapshot {
  const text = linesIn(node)
    .replace(/\n{2,}/g, "\n")
    .replace(/[\ufeff\u200b]/g, "")
    .replaceAll("\xa0", " ")
    .trim();
  const isPrivate = text && context.secretFields.has(context.handleOf(node));
  return { type: "editor", actions: TYPING, value: isPrivate ? CONCEALED : text };
}

function linesIn(node: PageNode): string {
  if (node.tag === "br") return "\n";
  if (!node.isLaidOut) return "";
  if (!isElement(node)) return node.tag === "#text" ? node.text : "";
  const text = node.children.map(linesIn).join("");
  return node.style && !node.style.display.startsWith("inline") ? `\n${text}\n` : text;
}

function actionsOfField(node: PageNode): readonly NodeAction[] {
  const typing: readonly NodeAction[] = node.attributes.has("readonly") ? ["press"] : TYPING;
  const suggests = roleOf(node) === "combobox" || node.attributes.has("aria-autocomplete");
  return suggests ? [...typing, "select"] : typing;
}

function isDisabled(node: PageNode): boolean {
  if (node.attributes.has("disabled") || node.attributes.get("aria-disabled") === "true") return true;
  const barrier = closest(
    node,
    ({ tag, attributes }) => tag === "legend" || (tag === "fieldset" && attributes.has("disabled")),
  );
  return barrier?.tag === "fieldset";
}

function holdsCredential(node: PageNode, type: string, context: ControlContext): boolean {
  const { attributes } = node;
  const traits = ["autocomplete", "name", "id", "inputmode", "maxlength"].map((name) => [name, attributes.get(name)]);
  const label = attributes.get("aria-label") ?? context.labelOf(node) ?? attributes.get("placeholder");
  return kindOfField({ type, label, ...Object.fromEntries(traits) }) !== undefined;
}
