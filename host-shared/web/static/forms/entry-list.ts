// Constructing the entry list (HTML §4.10.21.4). Where Chromium departs from the standard, as in sending the fields
// inside a datalist, servers were tested against Chromium, so it is followed.

import { hasPlaceholder } from "../../../base/values/placeholder.ts";
import type { FormEntry, FormFile } from "../../../net/http/http.ts";
import { attribute, countAttribute, type Element } from "../../contract/dom.ts";
import { BUTTON_TYPES, CHECKABLE_TYPES, keyword, TEXT_TYPES } from "./control-types.ts";
import type { Controls } from "./controls.ts";
import { directionOf } from "./direction.ts";
import { defaultValueOf } from "./values.ts";

const NO_FILE: FormFile = { filename: "", type: "application/octet-stream", bytes: new Uint8Array() };
/** Wider rows would overflow the stack of the expression that finds them. */
const WIDEST_ROW = 10_000;
const DIRNAME_TYPES = new Set([...TEXT_TYPES, "hidden", "submit", "textarea"]);

export function entryList(controls: Controls, form: Element, submitter: Element | null, charset: string): FormEntry[] {
  return controls.controlsOf(form).flatMap((field) => {
    const type = controls.typeOf(field);
    if (BUTTON_TYPES.has(type) && field !== submitter) return [];
    if (CHECKABLE_TYPES.has(type) && !controls.isChecked(field)) return [];
    if (controls.isDisabled(field)) return [];

    const name = attribute(field, "name") ?? "";
    // With no pointer, an image button is pressed at its origin, as it is from a keyboard.
    if (type === "image") return ["x", "y"].map((axis) => ({ name: name ? `${name}.${axis}` : axis, value: "0" }));
    if (!name) return [];

    const isCharset = type === "hidden" && keyword(field, "name") === "_charset_";
    const values = isCharset ? [charset] : valuesOf(controls, field, type);
    const author = controls.authorOf(field);
    const isEdited = author !== "page" && (type === "textarea" || TEXT_TYPES.has(type));
    const provenance: Pick<FormEntry, "was" | "isSecret"> = {
      ...(isEdited && { was: defaultValueOf(field) }),
      ...(author === "secret" && { isSecret: true }),
    };
    const entries = values.map((value): FormEntry => ({ name, value, ...provenance }));
    const dirname = attribute(field, "dirname");
    if (dirname === undefined || !DIRNAME_TYPES.has(type) || field.tag === "button") return entries;
    const direction = { name: dirname, value: directionOf(field, controls.valueOf(field)) };
    return type === "submit" ? [direction, ...entries] : [...entries, direction];
  });
}

function valuesOf(controls: Controls, field: Element, type: string): readonly FormEntry["value"][] {
  if (type === "select") {
    const chosen = controls.selectionOf(field).filter((option) => !controls.isDisabled(option));
    return chosen.map((option) => controls.valueOf(option));
  }
  if (type === "file") return controls.filesOf(field).length > 0 ? controls.filesOf(field) : [NO_FILE];
  // Browsers send the label that they drew.
  if (type === "submit" && field.tag === "input") return [attribute(field, "value") ?? "Submit"];
  const value = controls.valueOf(field);
  // A break inside a placeholder would keep the secret from being put back.
  const wraps = type === "textarea" && keyword(field, "wrap") === "hard" && !hasPlaceholder(value);
  return [wraps ? hardWrapped(value, Math.min(countAttribute(field, "cols") || 20, WIDEST_ROW)) : value];
}

/** §4.10.11: breaks lines after a space where it can. A browser's exact breaks also depend on its font. */
function hardWrapped(text: string, columns: number): string {
  const row = new RegExp(`.{1,${columns}}(?: +|$)|.{${columns}}`, "gsu");
  // Not a pattern for the lines: V8 stops optimising patterns in a busy process, and a long line then overflows.
  return text
    .split("\n")
    .flatMap((line) => line.match(row) ?? line)
    .join("\n");
}
