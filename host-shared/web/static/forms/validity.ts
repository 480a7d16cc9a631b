// Constraint validation (HTML §4.10.20). A complaint finishes a sentence that starts with the field's name,
// and never quotes the value, which may be a password.

import { URL } from "../../../base/text/url.ts";
import { hasPlaceholder } from "../../../base/values/placeholder.ts";
import { ancestor, attribute, countAttribute, type Element, hasAttribute } from "../../contract/dom.ts";
import { brief } from "../../contract/page.ts";
import { TEXT_TYPES } from "./control-types.ts";
import type { Controls } from "./controls.ts";
import { NUMERIC_TYPES, type NumericRange, type NumericType, numericRangeOf } from "./numeric.ts";
import { isDropDown } from "./options.ts";
import type { PatternMatcher } from "./pattern.ts";
import { addressesIn } from "./values.ts";

/** A slider and a colour well cannot hold a bad value. */
const NEVER_INVALID = new Set(["hidden", "submit", "image", "reset", "button", "range", "color"]);

/** Judges every control of a form and marks it. Returns the invalid ones, with one complaint for a radio group. */
export async function validate(controls: Controls, form: Element): Promise<Map<Element, string>> {
  const candidates = controls.controlsOf(form).filter((control) => !isBarred(controls, control));
  const hasPattern = candidates.some((control) => hasAttribute(control, "pattern") && controls.valueOf(control));
  const patterns = hasPattern ? new (await import("./pattern.ts")).PatternMatcher() : undefined;
  const judgedGroups = new Set<readonly Element[]>();
  const complaints = new Map<Element, string>();

  for (const control of candidates) {
    if (controls.typeOf(control) === "radio") {
      if (judgedGroups.has(controls.groupOf(control))) continue;
      judgedGroups.add(controls.groupOf(control));
    }
    const problem = missingValue(controls, control) ?? badValue(controls, control, patterns);
    controls.complain(control, problem);
    if (problem) complaints.set(control, problem);
  }
  return complaints;
}

const isBarred = (controls: Controls, control: Element): boolean =>
  NEVER_INVALID.has(controls.typeOf(control)) ||
  (control.tag !== "select" && hasAttribute(control, "readonly")) ||
  controls.isDisabled(control) ||
  ancestor(control, "datalist") !== null;

function missingValue(controls: Controls, control: Element): string | undefined {
  const type = controls.typeOf(control);
  if (type === "radio") {
    const group = controls.groupOf(control);
    const isRequired = Boolean(attribute(control, "name")) && group.some((radio) => hasAttribute(radio, "required"));
    return isRequired && !group.some((radio) => controls.isChecked(radio))
      ? "or another in its group must be checked"
      : undefined;
  }
  if (!hasAttribute(control, "required")) return undefined;
  if (type === "checkbox") return controls.isChecked(control) ? undefined : "must be checked";
  if (type === "file") return controls.filesOf(control).length > 0 ? undefined : "needs a file";
  if (type !== "select") return controls.valueOf(control) ? undefined : "is required";
  const [chosen] = controls.selectionOf(control);
  const isPlaceholder = (option: Element): boolean =>
    isDropDown(control) &&
    option === controls.optionsOf(control)[0] &&
    option.parent === control &&
    !controls.valueOf(option);
  return chosen && !isPlaceholder(chosen) ? undefined : "needs an option selected";
}

function badValue(controls: Controls, control: Element, patterns: PatternMatcher | undefined): string | undefined {
  const [type, value, author] = [controls.typeOf(control), controls.valueOf(control), controls.authorOf(control)];
  if (value === "" || author === "secret" || hasPlaceholder(value)) return undefined;
  const numeric = NUMERIC_TYPES[type];
  if (numeric) return badNumber(control, numeric, numeric.parse(value) as number);
  if (type !== "textarea" && !TEXT_TYPES.has(type)) return undefined;

  const values = type === "email" ? addressesIn(control, value) : [value];
  if (type === "email" && !values.every(isEmailAddress)) return "must be an email address, such as name@example.org";
  if (type === "url" && !URL.canParse(value)) return "must be a whole URL, such as https://example.org/";
  // A page's own text may be too short. Nothing can be too long, since typing stops at `maxlength`.
  const shortest = author === "user" ? (countAttribute(control, "minlength") ?? 0) : 0;
  if (value.length < shortest) return `needs at least ${shortest} characters`;

  const pattern = type === "textarea" ? undefined : attribute(control, "pattern");
  if (pattern === undefined || values.every((each) => patterns?.matches(pattern, each) !== false)) return undefined;
  const hint = attribute(control, "title");
  return `must match the pattern ${JSON.stringify(brief(pattern))}${hint ? `, described as ${JSON.stringify(brief(hint))}` : ""}`;
}

/** §4.10.5.1.5, a valid email address. */
function isEmailAddress(address: string): boolean {
  const domain = /^[\w.!#$%&'*+/=?^`{|}~-]+@([a-z\d.-]+)$/i.exec(address)?.[1];
  return domain?.split(".").every((label) => /^(?!-).{1,63}(?<!-)$/.test(label)) ?? false;
}

function badNumber(control: Element, type: NumericType, number: number): string | undefined {
  const limits = numericRangeOf(control, type);
  const { min = Number.NEGATIVE_INFINITY, max = Number.POSITIVE_INFINITY } = limits;
  // Only attributes that parsed are named, so these are digits and punctuation.
  const stated = (name: string): string => brief(attribute(control, name) ?? "");
  if (type === NUMERIC_TYPES.time && min > max) {
    // A reversed range runs through midnight.
    if (number < min && number > max) return `must be from ${stated("min")} to ${stated("max")}`;
  } else if (number < min) return `must be ${stated("min")} or ${type.unit ? "later" : "more"}`;
  else if (number > max) return `must be ${stated("max")} or ${type.unit ? "earlier" : "less"}`;

  if (limits.step === undefined || isOnStep(number, limits, limits.step)) return undefined;
  const base = ["min", "value"].find((name) => type.parse(attribute(control, name) ?? "") !== undefined);
  return `must be in steps of ${limits.step / type.scale}${type.unit ? ` ${type.unit}` : ""}${base ? ` from ${stated(base)}` : ""}`;
}

/** Browsers forgive an error of one part in 2^24 of a step. The rest allows for binary arithmetic. */
function isOnStep(number: number, { base }: NumericRange, step: number): boolean {
  const steps = (number - base) / step;
  const noise = ((Math.abs(number) + Math.abs(base)) / step) * Number.EPSILON * 2;
  return !(Math.abs(steps - Math.round(steps)) > Math.max(2 ** -24, noise));
}
