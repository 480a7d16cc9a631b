// The state of a document's controls. The tree is never changed: edits lie over it, and all else is worked out
// from it when first asked for.

import { failure } from "../../../base/errors/failure.ts";
import type { FormFile } from "../../../net/http/http.ts";
import {
  ancestor,
  attribute,
  type Element,
  hasAttribute,
  isControl,
  type Document as Tree,
} from "../../contract/dom.ts";
import { SUBMIT_TYPES, typeOf } from "./control-types.ts";
import type { Controls } from "./controls.ts";
import { defaultSelection, findOptions, isOptionDisabled, listOfOptions, optionValue } from "./options.ts";
import { defaultValueOf, typedValue } from "./values.ts";

/** What was done to one control. It is replaced whole, never changed, so that a savepoint can share it. */
type Edit = {
  value?: string;
  isSecret?: boolean;
  checked?: boolean;
  selection?: ReadonlySet<Element>;
  files?: readonly FormFile[];
};

export const createControls = (tree: Tree): Controls => new ControlState(tree);

function remembered<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as Value;
  };
}

function groupBy<Key>(elements: readonly Element[], keyOf: (element: Element) => Key): Map<Key, Element[]> {
  const groups = new Map<Key, Element[]>();
  for (const element of elements) {
    const key = keyOf(element);
    const group = groups.get(key);
    if (group) group.push(element);
    else groups.set(key, [element]);
  }
  return groups;
}

class ControlState implements Controls {
  readonly changed = new Set<Element>();
  readonly #tree: Tree;
  readonly #edits = new Map<Element, Edit>();
  /** Each holds for as long as the control has the edit that was judged. */
  readonly #complaints = new Map<Element, { problem: string; edit: Edit | undefined }>();
  #byOwner: Map<Element | null, Element[]> | undefined;

  constructor(tree: Tree) {
    this.#tree = tree;
  }

  readonly typeOf = typeOf;
  readonly optionsOf = remembered((select: Element) => listOfOptions(select));
  readonly defaultButtonOf = remembered(
    (form: Element) => this.controlsOf(form).find((control) => SUBMIT_TYPES.has(typeOf(control))) ?? null,
  );

  readonly #firstLegend = remembered((fieldset: Element) => fieldset.children.find(({ tag }) => tag === "legend"));
  readonly #defaultSelection = remembered(
    (select: Element) => new Set(defaultSelection(select, this.optionsOf(select))),
  );
  readonly #radioGroups = remembered((owner: Element | null) => {
    const radios = this.controlsOf(owner).filter((control) => typeOf(control) === "radio");
    return groupBy(radios, (radio) => attribute(radio, "name") || radio);
  });
  /** Keyed by the group, in which the last to be marked wins. */
  readonly #defaultRadio = remembered((group: readonly Element[]) =>
    group.findLast((radio) => hasAttribute(radio, "checked")),
  );

  /** §4.10.17.3. A `form` attribute that names no form leaves the control without an owner. */
  ownerOf(control: Element): Element | null {
    // Only a declarative shadow root's template has content here, and no form reaches into or out of one.
    const shadowRoot = ancestor(control, "template");
    const id = attribute(control, "form");
    const pointed = shadowRoot ? null : control.parserForm;
    const owner = id === undefined ? (pointed ?? ancestor(control, "form")) : this.#tree.ids.get(id);
    return owner?.tag === "form" && ancestor(owner, "template") === shadowRoot ? owner : null;
  }

  controlsOf(form: Element | null): readonly Element[] {
    this.#byOwner ??= groupBy(this.#tree.elements.filter(isControl), (control) => this.ownerOf(control));
    return this.#byOwner.get(form) ?? [];
  }

  groupOf(radio: Element): readonly Element[] {
    return this.#radioGroups(this.ownerOf(radio)).get(attribute(radio, "name") || radio) ?? [radio];
  }

  /** §4.10.18.5. A disabled fieldset spares what is in its first legend. */
  isDisabled(control: Element): boolean {
    if (control.tag === "option") return isOptionDisabled(control);
    if (hasAttribute(control, "disabled")) return true;
    for (let child = control; child.parent; child = child.parent) {
      const { parent } = child;
      if (parent.tag === "fieldset" && hasAttribute(parent, "disabled") && child !== this.#firstLegend(parent)) {
        return true;
      }
    }
    return false;
  }

  valueOf(control: Element): string {
    const type = typeOf(control);
    if (type === "option") return optionValue(control);
    if (type === "file") return Array.from(this.filesOf(control), ({ filename }) => filename).join(", ");
    if (type === "select") return Array.from(this.#selected(control), optionValue).join(", ");
    return this.#edits.get(control)?.value ?? defaultValueOf(control);
  }

  authorOf(control: Element): "page" | "user" | "secret" {
    const edit = this.#edits.get(control);
    if (!edit) return "page";
    return edit.isSecret ? "secret" : "user";
  }

  isChecked(control: Element): boolean {
    const edited = this.#edits.get(control)?.checked;
    if (edited !== undefined) return edited;
    if (!hasAttribute(control, "checked")) return false;
    return typeOf(control) !== "radio" || this.#defaultRadio(this.groupOf(control)) === control;
  }

  isSelected(option: Element): boolean {
    const select = ancestor(option, "select");
    return select !== null && this.#selected(select).has(option);
  }

  selectionOf(select: Element): Element[] {
    return [...this.#selected(select)];
  }

  filesOf(control: Element): readonly FormFile[] {
    return this.#edits.get(control)?.files ?? [];
  }

  complaintOf(control: Element): string | undefined {
    const complaint = this.#complaints.get(control);
    return complaint?.edit === this.#edits.get(control) ? complaint?.problem : undefined;
  }

  fill(control: Element, text: string): { cutAt?: number } {
    const { value, ...outcome } = typedValue(control, text);
    this.#apply(control, { value });
    return outcome;
  }

  fillSecret(control: Element, placeholder: string): void {
    this.#apply(control, { value: placeholder, isSecret: true });
  }

  setChecked(control: Element, checked: boolean): void {
    if (checked === this.isChecked(control)) return;
    if (typeOf(control) === "radio") {
      if (!checked)
        throw failure("invalid_value", { problem: "is a radio button: check another in its group instead" });
      for (const radio of this.groupOf(control)) {
        if (this.isChecked(radio)) this.#apply(radio, { checked: false });
        this.complain(radio, undefined);
      }
    }
    this.#apply(control, { checked });
  }

  select(select: Element, wanted: readonly string[]): void {
    const options = findOptions(select, this.optionsOf(select), wanted);
    this.#apply(select, { selection: new Set(options.sort((a, b) => a.index - b.index)) });
  }

  setFiles(control: Element, files: readonly FormFile[]): void {
    if (files.length > 1 && !hasAttribute(control, "multiple")) {
      throw failure("invalid_value", { problem: "takes only one file" });
    }
    this.#apply(control, { files });
  }

  reset(form: Element): void {
    for (const control of this.controlsOf(form)) {
      this.#apply(control, undefined);
      this.complain(control, undefined);
    }
  }

  complain(control: Element, problem: string | undefined): void {
    if (problem !== undefined) this.#complaints.set(control, { problem, edit: this.#edits.get(control) });
    if (problem !== undefined || this.#complaints.delete(control)) this.changed.add(control);
  }

  savepoint(): () => void {
    const saved = new Map(this.#edits);
    return () => {
      for (const control of [...this.#edits.keys(), ...saved.keys()]) this.#apply(control, saved.get(control));
    };
  }

  #selected(select: Element): ReadonlySet<Element> {
    return this.#edits.get(select)?.selection ?? this.#defaultSelection(select);
  }

  #apply(control: Element, edit: Edit | undefined): void {
    if (edit === this.#edits.get(control)) return;
    this.#markChanged(control);
    if (edit) this.#edits.set(control, edit);
    else this.#edits.delete(control);
    this.#markChanged(control);
  }

  #markChanged(control: Element): void {
    this.changed.add(control);
    if (control.tag === "select") for (const option of this.#selected(control)) this.changed.add(option);
  }
}
