import { isObject, type Json } from "../../base/values/json.ts";

/** Stands for text that nothing will use, so nothing has to remember it. */
export const BLANK = "[concealed]";

/** Returns a value of the same type that says nothing. */
export function blanked(value: Json): Json {
  if (typeof value === "string") return value && BLANK;
  if (typeof value === "number") return 0;
  if (Array.isArray(value)) return value.map(blanked);
  return isObject(value) ? {} : value;
}
