// Reading a result, which may have any shape or size, and wording it the same way in every locale and zone.

import { printable, printableLines } from "../../../host-shared/base/values/printable.ts";

const MAX_LABEL = 120;
const MAX_DEPTH = 16;
const TIME_FIELD = /^(time|timestamp|date|at|when|expires)$|[a-z](At|Time|_at|_time)$/;
/** 1973 to 9999 in milliseconds. A smaller number is more likely a duration or a count of seconds. */
const TIMES = { from: 1e11, to: 253_402_300_799_999 };

export const arrayOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export const member = (value: unknown, key: string): unknown =>
  typeof value === "object" && value !== null && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined;

/** What a JSON Pointer (RFC 6901) leads to. */
export function valueAt(root: unknown, pointer: unknown): unknown {
  if (typeof pointer !== "string" || !/^(\/|$)/.test(pointer)) return undefined;
  const keys = pointer.split("/").slice(1);
  return keys.reduce((value, key) => member(value, key.replaceAll("~1", "/").replaceAll("~0", "~")), root);
}

/** A lone value counts as one item. */
export const widgetItemsOf = (value: unknown): unknown[] =>
  Array.isArray(value) ? value : value === undefined || value === null ? [] : [value];

export const pointerTo = (parent: string, key: string): string =>
  `${parent}/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`;

export const cut = (text: string, limit: number): string =>
  text.length > limit ? `${text.slice(0, limit).replace(/\p{Cs}$/u, "")}…` : text;

export const lineOf = (value: unknown): string => (typeof value === "string" ? printable(cut(value, MAX_LABEL)) : "");

/** `openOrders` and `open_orders` both become "Open orders". */
export function fieldLabelOf(field: string): string {
  const words = cut(field, MAX_LABEL)
    .replace(/([a-z])([A-Z])(?=[a-z])/g, (_, before, initial) => `${before} ${initial.toLowerCase()}`)
    .replaceAll("_", " ");
  return printable(words.charAt(0).toUpperCase() + words.slice(1)).trim() || "Value";
}

/** A value in about `limit` characters at most, however large or deep it is. */
export function textOf(value: unknown, limit: number, field = ""): string {
  if (value === undefined || value === null) return "—";
  if (typeof value === "string" && value.trim() === "") return value === "" ? "(empty)" : "(blank)";
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (typeof value === "number" && TIME_FIELD.test(field) && value >= TIMES.from && value <= TIMES.to) {
    return `${new Date(value).toISOString().slice(0, 19).replace("T", " ")} UTC`;
  }
  const text = typeof value === "string" ? value : jsonOf(value, limit);
  return printableLines(cut(text, limit).replaceAll("\r\n", "\n"));
}

/** JSON with sorted keys, which stops soon after `limit` characters. */
export function jsonOf(root: unknown, limit: number, indent = ""): string {
  let text = "";
  const quoted = (value: string): string => JSON.stringify(cut(value, limit));
  const lineAt = (depth: number): string => indent && `\n${indent.repeat(depth)}`;
  const write = (value: unknown, depth: number): void => {
    if (typeof value !== "object" || value === null) text += typeof value === "string" ? quoted(value) : String(value);
    else if (depth === MAX_DEPTH) text += "…";
    else {
      const isList = Array.isArray(value);
      let separator = "";
      text += isList ? "[" : "{";
      for (const key of isList ? value.keys() : Object.keys(value).sort()) {
        if (text.length > limit) return;
        text += separator + lineAt(depth + 1) + (isList ? "" : `${quoted(String(key))}: `);
        write(member(value, String(key)), depth + 1);
        separator = indent ? "," : ", ";
      }
      text += (separator && lineAt(depth)) + (isList ? "]" : "}");
    }
  };
  write(root, 0);
  return text;
}
