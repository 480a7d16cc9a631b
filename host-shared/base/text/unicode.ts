// Character classes, case and normalization that are the same on every host, whichever Unicode it knows.

import { ASSIGNED_IN_15, BINARY, CATEGORIES, SCRIPTS } from "./generated/unicode-tables.ts";

/** Turns distances between the bounds of ranges into what goes inside a regular expression's brackets. */
function rangesOf(distances: number[]): string {
  let bound = 0;
  const escapes = distances.map((distance, at) => {
    bound += distance;
    return at % 2 === 0 ? `\\u{${bound.toString(16)}}-` : `\\u{${(bound - 1).toString(16)}}`;
  });
  return escapes.join("");
}

const PROPERTIES = new Map([
  ["", [...CATEGORIES, ...BINARY]],
  ["gc", CATEGORIES],
  ["General_Category", CATEGORIES],
  ["sc", SCRIPTS],
  ["Script", SCRIPTS],
]);

/** The ranges of a property in Unicode 17, such as `L` or `sc=Han`, for a class under the `u` flag. Empty if unknown. */
export function propertyRanges(property: string): string {
  const [value = "", key = ""] = property.split("=").reverse();
  return rangesOf(PROPERTIES.get(key)?.find(([names]) => names.includes(value))?.[1] ?? []);
}

/** A class of the characters that have any of these properties. */
export const anyOf = (...properties: string[]): string => `[${properties.map(propertyRanges).join("")}]`;

// Every host that can run this package knows Unicode 15.0, and Unicode's stability policy fixes how its characters
// normalize and pair by case. So the host is asked about those alone, and any later character is left as it is.
const ASSIGNED = rangesOf(ASSIGNED_IN_15);
const SETTLED_RUN = new RegExp(`[${ASSIGNED}]{1,4096}`, "gu");
const UNSETTLED = new RegExp(`([^${ASSIGNED}])`, "u");
const NOT_ASCII = /[\u0080-\uffff]/;

export function normalize(text: string, form: "NFC" | "NFKC" | "NFKD"): string {
  if (!NOT_ASCII.test(text)) return text;
  const parts = text.split(UNSETTLED);
  return parts.map((part, at) => (at % 2 === 0 ? part.normalize(form) : part)).join("");
}

/** An old letter can gain a new partner, as ɤ did in Unicode 16, so the host's answer is checked too. */
function recased(text: string, change: (text: string) => string): string {
  const settled = (letter: string): string => (UNSETTLED.test(change(letter)) ? letter : change(letter));
  return text.replace(SETTLED_RUN, (run) =>
    UNSETTLED.test(change(run)) ? Array.from(run, settled).join("") : change(run),
  );
}

/** For comparing. Every sigma becomes σ, since what counts as the end of a word differs between versions. */
export function lowerCase(text: string): string {
  if (!NOT_ASCII.test(text)) return text.toLowerCase();
  return recased(text.replace(/[Σς]/g, "σ"), (run) => run.toLowerCase());
}

export const upperCase = (text: string): string => recased(text, (run) => run.toUpperCase());
