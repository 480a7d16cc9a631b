// The places in a caller's URL, headers and body that are for a credential. Concealing puts a placeholder in each, and
// sending looks for placeholders there and nowhere else.

import { percentDecoded } from "../../base/values/percent-decoded.ts";
import { isCodeToVerify, kindOfParameter } from "./classify.ts";

/** How a value is written: as itself, percent-encoded, inside a JSON string, or as a JSON number. */
export type Escaping = "none" | "url" | "json" | "number";

/** Returns what to write in place of a value. Only a JSON string may become a `number`. */
export type Swap = (value: string, escaping: Escaping, name: string) => string | { number: string };

const PARAMETER = /(^|[?&#;])([^?&#;=]{1,100})=([^&#]*)/g;
/** In an address that is itself a parameter's value. */
const NESTED_PARAMETER = /(%3F|%26|%23)([\w.-]{1,100})%3D((?:(?!%26|%23)[^&#])*)/gi;
const MEMBER = /"([^"\\]{1,100})"(\s*:\s*)(\[[^[\]{}]*\]|"[^"\\]*(?:\\.[^"\\]*)*"|\d+(?![\d.eE]))/g;
const SCALAR = /"([^"\\]*(?:\\.[^"\\]*)*)"|-?\d[\d.eE+-]*/g;
const ADDRESS = /https?:[^\s\\"'<>)]+/g;
const PART = /(; name="([^"\r\n]{1,100})"\r?\n\r?\n)([^\r\n]*)/g;

export function swapInUrl(url: string, swap: Swap): string {
  const at = url.search(/[?#;]/);
  return at < 0 ? url : url.slice(0, at) + swapInQuery(url.slice(at), swap);
}

export function swapInHeader(name: string, value: string, swap: Swap): string {
  return kindOfParameter(name, value) ? String(swap(value, "none", name)) : swapInUrl(value, swap);
}

/** Goes by the body's shape, since callers often leave out its type. `url` is where it goes, if that is known. */
export function swapInBody(body: string, swap: Swap, url: string = ""): string {
  if (/^\s*[[{]/.test(body)) return swapInJson(body, swap, url);
  if (/^[^\s=]+=/.test(body) && !body.trimEnd().includes("\n")) return swapInQuery(body, swap);
  return body.replace(PART, (all, head, name, value) =>
    kindOfParameter(name, value) ? head + swap(value, "none", name) : all,
  );
}

function swapInQuery(query: string, swap: Swap, depth: number = 0): string {
  const swapNested = (all: string, mark: string, name: string, value: string): string =>
    kindOfParameter(name, value) ? all.slice(0, mark.length + name.length + 3) + swap(value, "url", name) : all;
  return query
    .replace(PARAMETER, (all, mark, name, value: string) => {
      if (kindOfParameter(percentDecoded(name), value)) return `${mark}${name}=${swap(value, "url", name)}`;
      const at = value.search(/[?;]/);
      return at < 0 || depth > 8
        ? all
        : `${mark}${name}=${value.slice(0, at)}${swapInQuery(value.slice(at), swap, depth + 1)}`;
    })
    .replace(NESTED_PARAMETER, swapNested);
}

function swapInJson(json: string, swap: Swap, url: string): string {
  return json.replace(MEMBER, (_, name, colon, values: string) => {
    const swapped = values.replace(SCALAR, (scalar, text?: string) => {
      if (!kindOfParameter(name, text ?? scalar) && !isCodeToVerify(name, text ?? scalar, url))
        return scalar.replace(ADDRESS, (address) => swapInUrl(address, swap));
      const value = swap(text ?? scalar, text === undefined ? "number" : "json", name);
      if (typeof value !== "string") return value.number;
      return value === scalar ? scalar : `"${value}"`;
    });
    return `"${name}"${colon}${swapped}`;
  });
}

/** Returns the numbers that stand outside any string, by their place. */
export function numbersInJson(json: string): Map<number, string> {
  const numbers = new Map<number, string>();
  let isInString = false;
  for (const { 0: token, index } of json.matchAll(/\\.|"|-?\d[\d.eE+-]*/g)) {
    if (token === '"') isInString = !isInString;
    else if (!isInString) numbers.set(index, token);
  }
  return numbers;
}

/** Writes a value that was escaped in one way in another. */
export function escapedAs(to: Escaping, text: string, from: Escaping): string {
  if (from === to) return text;
  const plain = from === "url" ? percentDecoded(text) : from === "json" ? unescapeJson(text) : text;
  if (to === "url") return encodeURIComponent(plain.toWellFormed());
  return to === "json" ? JSON.stringify(plain).slice(1, -1) : plain;
}

function unescapeJson(text: string): string {
  try {
    return JSON.parse(`"${text}"`);
  } catch {
    return text;
  }
}
