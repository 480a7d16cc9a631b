import type { FormFile } from "../../../net/http/http.ts";
import type { Document, Element } from "../../contract/dom.ts";

/** An element, with the document that holds it, which may be a `srcdoc` frame's. */
export type Source = { element: Element; document: Document; controls: Controls };

/** A document's form controls, with what has been typed and chosen in them. */
export interface Controls {
  /** An input's type after the standard's defaults, a button's `submit`, `reset` or `button`, `select` or `textarea`. */
  typeOf(control: Element): string;
  /** The form owner. */
  ownerOf(control: Element): Element | null;
  /** A form's default button. */
  defaultButtonOf(form: Element): Element | null;
  /** By its own attribute, or a fieldset's or an option group's. */
  isDisabled(control: Element): boolean;
  /** A field's current value, an option's value, or the names of the chosen files. */
  valueOf(control: Element): string;
  isChecked(control: Element): boolean;
  /** A select's list of options. */
  optionsOf(select: Element): Element[];
  isSelected(option: Element): boolean;
  /** Why the last attempt to submit found this control invalid, until it changes. */
  complaintOf(control: Element): string | undefined;
  /** Every control whose state has ever changed. */
  readonly changed: ReadonlySet<Element>;

  /** A form's buttons and fields, in tree order. */
  controlsOf(form: Element): readonly Element[];
  /** The radio buttons of which only one can be checked, this one included. */
  groupOf(radio: Element): readonly Element[];
  /** A select's selected options, in tree order. */
  selectionOf(select: Element): Element[];
  filesOf(control: Element): readonly FormFile[];
  /** Who supplied a field's value. A secret's is a placeholder, so nothing can be judged from its text. */
  authorOf(control: Element): "page" | "user" | "secret";

  /** Replaces a field's text as typing would, so `maxlength` may cut it. Refuses what the field cannot hold. */
  fill(control: Element, text: string): { cutAt?: number };
  fillSecret(control: Element, placeholder: string): void;
  setChecked(control: Element, checked: boolean): void;
  /** Selects just these options, each given by label or by value. */
  select(select: Element, wanted: readonly string[]): void;
  setFiles(control: Element, files: readonly FormFile[]): void;
  reset(form: Element): void;
  /** Records what validation found, or with `undefined` that it found nothing. */
  complain(control: Element, problem: string | undefined): void;
  /** Returns a function that undoes every change made since. */
  savepoint(): () => void;
}
