// Finds the credentials that a server sent, by where they stand. It reads markup with patterns, since a response is
// sealed before it is parsed, and comments, templates and scripts are sealed with it.

import { percentDecoded } from "../../base/values/percent-decoded.ts";
import { type CredentialKind, isPlainWords, kindOfField, kindOfParameter, looksMadeUp } from "./classify.ts";
import { printedCodes, type Span } from "./printed-codes.ts";
import type { Escaping } from "./swap.ts";

export type Detected = {
  index: number;
  spelled: string;
  kind: CredentialKind;
  escaping: Escaping;
  /** The origin of the absolute URL that holds it. */
  bound?: string;
  /** It is the value of a one-line field, which a browser sends without line breaks. */
  isSingleLine?: boolean;
};

const TAG = /<(input|meta|textarea)\s([^<>"']*(?:(?:"[^"]*"|'[^']*')[^<>"']*){0,64})>/gi;
const ATTRIBUTE = /([^\s"'=/]{1,64})\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))/g;
const LABEL = /<label\b([^<>]*)>((?:(?!<input|<label)[\s\S])*)$/i;

/** The usual endings of a credential's name. Testing for them first is much faster than classifying every name. */
const ENDING =
  "token|key|secret|pass(?:word|wd|phrase|code)?|pwd?|[cx]srf|sectok|nonce|auth|authorization|jwt|code|sig|signature|credentials?|s(?:ession)?_?id|session|ticket|otp|pin|cv[vc]|number";
const PARAMETER = new RegExp(`(?:=|%3D)(?!["'])(?<=(?:${ENDING})\\d?(?:\\]|%5D)?(?:=|%3D))`, "gi");
const PARAMETER_NAME = /(?:[?&#;]|\\u0026|%3F|%26|%23)((?:[\w.[\]-]|%5[BD]){1,64})$/i;
const VALUE = /(?:[^\s"'<>&#\\`{}]|\\\/|&#(?:x2[BF]|x3D|43|47|61);)+/iy;
const NESTED_VALUE = /(?:[\w.~+-]|%(?!2[36]))+/y;
const MEMBER =
  /(token|api[_-]?key|secret|password|[cx]srf|sectok|sesskey)(?:\\?["']|&quot;)?\s?[:=]\s?(?:\\?["']|&quot;)((?:[\w.+/=~:!@$%*-]|\\\/)+)(?=\\?["']|&quot;)/gi;
const CODE_NAME = "otp|fa|token|password|codes?|number|num|no|card|pan|cv[vc]2?|csc";
const CODE_VALUE = String.raw`(?:"[\w -]{3,40}"|\d{3,40}(?![\w.]))`;
/** A code or a card in JSON, as a string or a number, alone or in a list, where it need not look made up. */
const CODE_MEMBER = new RegExp(
  String.raw`(?:${CODE_NAME})"\s*:\s*(${CODE_VALUE}|\[(?:\s*${CODE_VALUE}(?:\s*,)?){1,64}\s*\])`,
  "gi",
);
const WITHIN_CARD = /card"\s*:\s*\{[^{}]*$/i;
/** How far back a name, a label or the start of a URL is looked for. */
const REACH = 400;

const before = (text: string, index: number, reach: number = REACH): string =>
  text.slice(Math.max(0, index - reach), index);

/** `filled` has the names of the fields in which the request sent a credential. */
export function detectInBody(text: string, filled: ReadonlyMap<string, CredentialKind>): Detected[] {
  const printed = printedCodes(text).map(
    ({ index, spelled }): Detected => ({ index, spelled, kind: "code", escaping: "none" }),
  );
  return [...inTags(text, filled), ...detectInUrls(text, true), ...inMembers(text), ...inCodeMembers(text), ...printed];
}

/** With `mayBeProse`, an address outside quotation marks may be an example, so its value must look real. */
export function detectInUrls(text: string, mayBeProse: boolean): Detected[] {
  const found: Detected[] = [];
  let end = 0;
  for (const { 0: equals, index: at } of text.matchAll(PARAMETER)) {
    const index = at + equals.length;
    const name = at < end ? undefined : PARAMETER_NAME.exec(before(text, at, 80))?.[1];
    if (!name) continue;
    const pattern = equals === "=" ? VALUE : NESTED_VALUE;
    pattern.lastIndex = index;
    const value = pattern.exec(text)?.[0] ?? "";
    // Reading a long value again for each name inside it would take quadratic time.
    if (value.length > REACH) end = index + value.length;
    const lead = before(text, at);
    const start = Math.max(...[...`"'<> \n`].map((mark) => lead.lastIndexOf(mark)));
    const isProse = mayBeProse && !/["']/.test(lead[start] ?? '"') && !/^\w+=/.test(lead.slice(start + 1));
    const spelled = isProse ? value.replace(/[.,;:)\]]{1,4}$/, "") : value;
    const kind = kindOfParameter(percentDecoded(name), spelled);
    if (!kind || spelled === "$" || (isProse && !looksMadeUp(spelled))) continue;
    const bound = /https?:\/\/[^/?#]+/.exec(lead.slice(start + 1).replaceAll("\\/", "/"))?.[0];
    found.push({ index, spelled, kind, escaping: "url", bound });
    end = index + spelled.length;
  }
  return found;
}

function* inTags(text: string, filled: ReadonlyMap<string, CredentialKind>): Generator<Detected> {
  for (const { 0: whole, 1: written = "", 2: source = "", index: start } of text.matchAll(TAG)) {
    const tag = written.toLowerCase();
    const attributes = attributesOf(source, start + tag.length + 2);
    const value =
      tag === "textarea" ? contentAt(text, start + whole.length) : attributes.get(tag === "meta" ? "content" : "value");
    if (!value?.spelled) continue;
    const [name = "", id = "", autocomplete, stated, hint] = ["name", "id", "autocomplete", "type", "aria-label"].map(
      (each) => attributes.get(each)?.spelled,
    );
    const type = tag === "input" ? stated?.toLowerCase() || "text" : tag;
    if (/^(?:submit|button|reset|image|checkbox|radio)$/.test(type)) continue;
    const kind =
      type === "hidden" || type === "meta"
        ? (kindOfParameter(name, value.spelled) ?? kindOfParameter(id, value.spelled))
        : kindOfField({
            type,
            autocomplete,
            name,
            id,
            label: hint ?? labelBefore(text, start, id) ?? attributes.get("placeholder")?.spelled,
          });
    const known = kind ?? (tag === "meta" ? undefined : filled.get(name));
    if (known) yield { ...value, kind: known, escaping: "none", isSingleLine: tag === "input" && type !== "hidden" };
  }
}

function attributesOf(source: string, offset: number): Map<string, Span> {
  const attributes = new Map<string, Span>();
  for (const { 0: whole, 1: name = "", 2: double, 3: single, 4: bare, index } of source.matchAll(ATTRIBUTE)) {
    const spelled = double ?? single ?? bare ?? "";
    const end = offset + index + whole.length - (bare === undefined ? 1 : 0);
    // A tag in a script's string has its quotation marks escaped, and they must stay.
    if (!attributes.has(name.toLowerCase()) && !bare?.startsWith("\\"))
      attributes.set(name.toLowerCase(), { index: end - spelled.length, spelled });
  }
  return attributes;
}

function contentAt(text: string, start: number): Span | undefined {
  const [, lineBreak = "", spelled] = /^(\r?\n)?([^<]*)<\/textarea/i.exec(text.slice(start, start + 8192)) ?? [];
  return spelled?.trim() ? { index: start + lineBreak.length, spelled } : undefined;
}

function labelBefore(text: string, index: number, id: string): string | undefined {
  const [, attributes = "", content] = LABEL.exec(before(text, index)) ?? [];
  const target = attributesOf(attributes, 0).get("for")?.spelled ?? id;
  return target === id ? content?.replace(/<\/label[\s\S]*|<[^<>]*>/gi, " ").trim() : undefined;
}

/** In JSON, a script or a data attribute. */
function* inMembers(text: string): Generator<Detected> {
  for (const { 0: whole, 1: ending = "", 2: spelled = "", index } of text.matchAll(MEMBER)) {
    if (!looksMadeUp(spelled)) continue;
    const kind = kindOfParameter((/[\w-]*$/.exec(before(text, index, 40))?.[0] ?? "") + ending, spelled);
    if (kind) yield { index: index + whole.length - spelled.length, spelled, kind, escaping: "json" };
  }
}

function* inCodeMembers(text: string): Generator<Detected> {
  for (const { 0: whole, 1: values = "", index } of text.matchAll(CODE_MEMBER)) {
    const name = (/[\w-]*$/.exec(before(text, index, 40))?.[0] ?? "") + whole.slice(0, whole.indexOf('"'));
    // A bare `number` is as often an order's, which may pass for a card's.
    if (name === "number" && !WITHIN_CARD.test(before(text, index))) continue;
    const start = index + whole.length - values.length;
    for (const { 0: scalar, 1: quoted, index: at } of values.matchAll(/"([^"]+)"|\d+/g)) {
      const spelled = quoted ?? scalar;
      const kind = kindOfCode(name, spelled);
      if (kind) yield { index: start + at + (quoted ? 1 : 0), spelled, kind, escaping: quoted ? "json" : "number" };
    }
  }
}

/** Translations use these names for words, and a code of three digits is a status. */
function kindOfCode(name: string, value: string): CredentialKind | undefined {
  const kind = /\d/.test(value) ? kindOfParameter(name, value) : undefined;
  if (kind === "card") return /^[\d -]+$/.test(value) ? kind : undefined;
  if (kind === "password") return /^\d{4,}$/.test(value) ? kind : undefined;
  const isCode = kind === "code" && value.length > 3 && !isPlainWords(value.replace(/\b\d{1,2}\b-?/g, "a"));
  return isCode ? kind : undefined;
}
