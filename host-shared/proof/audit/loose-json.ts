// Payloads and blobs come from callers and from exports, so they are read as if they could have any shape.

import type { History } from "../../base/ports.ts";
import { decodeJson, isHash, type Json } from "../../base/values/json.ts";

export type Loose = Json | undefined;

/** What lies down that path of members, if anything does. */
export function at(value: unknown, ...path: string[]): Loose {
  let found = value;
  for (const key of path) {
    const isThere = typeof found === "object" && found !== null && Object.hasOwn(found, key);
    found = isThere ? (found as Record<string, unknown>)[key] : undefined;
  }
  return found as Loose;
}

export const itemsOf = (value: Loose): Json[] => (Array.isArray(value) ? value : []);

export function toJson(value: Loose, indent?: number): string {
  try {
    return JSON.stringify(value, null, indent) ?? "nothing";
  } catch {
    return "(nested too deeply to show)";
  }
}

export const clip = (text: string, limit: number): string =>
  text.length > limit ? `${text.slice(0, limit).toWellFormed()}…` : text;

/** As JSON, so that foreign words cannot pass for the timeline's own. */
export const quoteValue = (value: Loose, limit = 80): string =>
  typeof value === "string" ? toJson(clip(value, limit)) : clip(toJson(value), limit);

/** A name, a number or an address as it is, and anything else quoted. */
export const word = (value: Loose, limit = 200): string =>
  typeof value === "string" && /^[^\s"]+$/.test(value) ? clip(value, limit) : quoteValue(value, limit);

/** Those words and the value, or nothing if there is no value. */
export const phrase = (words: string, value: Loose, say: (value: Loose) => string = word): string =>
  value === undefined || value === null ? "" : `${words}${say(value)}`;

/** The first few of a list, and how many more there are. */
export function some(values: Loose, say: (value: Json) => string = word, limit = 6): string {
  const items = itemsOf(values);
  const said = items.slice(0, limit).map((item) => say(item));
  return [...said, ...(items.length > limit ? [`and ${items.length - limit} more`] : [])].join(", ");
}

export type Unreadable = { unreadable: string };

/** A blob of JSON, or why it cannot be shown. */
export async function readJson(history: History, hash: Loose): Promise<{ json: Json } | Unreadable> {
  const bytes = isHash(hash) ? await history.blob(hash) : undefined;
  if (!bytes) return { unreadable: "pruned, or not in this file" };
  try {
    return { json: decodeJson(bytes) };
  } catch {
    return { unreadable: "damaged" };
  }
}
