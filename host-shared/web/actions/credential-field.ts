import { type CredentialKind, kindOfField } from "../../net/secrets/classify.ts";
import { attribute } from "../contract/dom.ts";
import type { Unit } from "../contract/page.ts";

/** Returns the kind of credential that a unit's field is for, if any. */
export function credentialOf({ source, name: label, role }: Unit): CredentialKind | undefined {
  if (!source || role !== "textbox") return undefined;
  const traits = ["autocomplete", "name", "id", "inputmode", "maxlength"].map((each) => [
    each,
    attribute(source.element, each),
  ]);
  return kindOfField({ type: source.controls.typeOf(source.element), label, ...Object.fromEntries(traits) });
}
