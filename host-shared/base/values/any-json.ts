// Canonical JSON has only integers. A value that holds more is recorded as its text.

import { isObject, type Json } from "./json.ts";

const TEXT = "$json";

/** Returns true if the kernel takes the value as it is. */
export function isCanonical(value: Json): boolean {
  if (typeof value === "number") return Number.isSafeInteger(value);
  if (typeof value === "string") return value.isWellFormed();
  if (typeof value !== "object" || value === null) return true;
  return Object.entries(value).every(([key, member]) => key.isWellFormed() && isCanonical(member ?? null));
}

const isPacked = (value: Json): value is { [TEXT]: string } => isObject(value) && typeof value[TEXT] === "string";

/** Returns the value itself where the kernel takes it, and otherwise `{$json: TEXT}`. */
export const packJson = (value: Json): Json =>
  isCanonical(value) && !isPacked(value) ? value : { [TEXT]: JSON.stringify(value) };

/** Text that is no JSON, as an export may hold, stays packed. */
export function unpackJson(value: Json): Json {
  try {
    return isPacked(value) ? JSON.parse(value[TEXT]) : value;
  } catch {
    return value;
  }
}
