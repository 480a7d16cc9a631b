import type { Element } from "../dom.ts";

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
}
