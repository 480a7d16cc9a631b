// The MCP SDK parses with JSON.parse, which rounds. So a number that a double cannot hold crosses it as a marked string.

import { randomUUID } from "node:crypto";

/** Nothing outside this process can write it. */
const MARK = randomUUID();
const MARKED = new RegExp(`"${MARK}([-+.\\deE]+)"`, "g");
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*(?:"|\\?$)|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/gs;
/** A double holds any number of up to 15 digits with an exponent of up to two. */
const MAY_ROUND = /\d[\d.]{15}|\d[eE][+-]?\d{3}/;

/** Replaces each string and number of a JSON text, keys included. Both are given and returned as JSON. */
export const mapTokens = (json: string, change: (token: string) => string): string => json.replace(TOKEN, change);

export function markNumbers(json: string): string {
  if (!MAY_ROUND.test(json)) return json;
  return mapTokens(json, (token) =>
    token.startsWith('"') || !MAY_ROUND.test(token) || String(Number(token)) === token ? token : `"${MARK}${token}"`,
  );
}

export const unmarkNumbers = (json: string): string => (json.includes(MARK) ? json.replace(MARKED, "$1") : json);

export const parseExactly = <Value = unknown>(json: string): Value => JSON.parse(markNumbers(json));

export const stringifyExactly = (value: unknown, indent?: number): string =>
  unmarkNumbers(JSON.stringify(value, null, indent));

/** The same JSON with its keys in order, so that two spellings of one value compare equal. */
export function sortedJson(json: string, indent?: number): string {
  const sorted = (_: string, value: unknown): unknown =>
    typeof value === "object" && value !== null && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return unmarkNumbers(JSON.stringify(parseExactly(json), sorted, indent));
}
