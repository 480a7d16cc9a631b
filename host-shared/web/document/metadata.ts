// What a document says about itself, apart from its content.

import { attribute, type Document, type Element, textContent, withTag } from "../dom.ts";
import { isReferrerPolicy } from "../forms/referrer.ts";
import type { Page, Unit } from "../page.ts";
import { isField } from "./draft.ts";
import { clip, tidy } from "./text.ts";

const LEGACY_POLICIES = new Map([
  ["never", "no-referrer"],
  ["always", "unsafe-url"],
  ["origin-when-crossorigin", "origin-when-cross-origin"],
]);
const ASKS_FOR_SCRIPTS = /java\s?script/i;

export function titleOf(document: Document): string {
  const title = withTag(document, "title").find(({ namespace }) => namespace === document.root.namespace);
  return title ? clip(tidy(textContent(title))) : "";
}

/** The `content` of each `<meta>` whose attribute has that value. */
export const metaContents = (document: Document, name: string, value: string): string[] =>
  withTag(document, "meta")
    .filter((element) => attribute(element, name)?.toLowerCase() === value)
    .map((meta) => attribute(meta, "content") ?? "");

/** The standard's shared declarative refresh steps, for the first directive that parses. */
export function refreshOf(directives: string[], url: string, baseUrl: string): Page["refresh"] {
  for (const directive of directives) {
    const parts = /^([\d.]+)(?:$|(?=[\s;,])\s*[;,]?\s*(?:url\s*=\s*)?(.*))/is.exec(directive.trim());
    if (!parts) continue;
    const [, delay = "", rest = ""] = parts;
    const target = /^["']/.test(rest) ? (rest.slice(1).split(rest[0] as string, 1)[0] as string) : rest;
    const href = target === "" ? url : URL.parse(target, baseUrl)?.href;
    if (href && !href.startsWith("javascript:"))
      return { url: href, seconds: Math.min(Number.parseInt(`0${delay}`, 10), 2 ** 31) };
  }
  return undefined;
}

/** The last valid policy wins. */
export const referrerPolicyOf = (candidates: string[]): string | undefined =>
  candidates
    .map((candidate) => candidate.trim().toLowerCase())
    .map((candidate) => LEGACY_POLICIES.get(candidate) ?? candidate)
    .findLast(isReferrerPolicy);

const isProgram = (element: Element): boolean => /^$|module|script/i.test(attribute(element, "type") ?? "");

/** Whether a page with scripts is nearly empty, asks for them, or has mostly controls that are dead without them. */
export function seemsToNeedScripts(document: Document, units: readonly Unit[]): boolean {
  let text = 0;
  let live = 0;
  let dead = 0;
  let isAsked = false;
  for (const unit of units.slice(1)) {
    if (!unit.span) text += unit.name.length;
    if (text > 1500) return false;
    isAsked ||= unit.role !== "link" && ASKS_FOR_SCRIPTS.test(unit.name);
    if (unit.states.includes("inert")) dead++;
    else if (unit.role === "button" || unit.role === "link" || isField(unit)) live++;
  }
  const hasScripts = withTag(document, "script").some(isProgram);
  const hasHandlers = document.elements.some(({ attrs }) => attrs.some(({ name }) => name === "onclick"));
  return (hasScripts && (isAsked || (text < 100 && live === 0))) || ((hasScripts || hasHandlers) && dead > live);
}
