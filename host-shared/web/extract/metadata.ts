// What a document says about itself, apart from its content.

import { lowerCase } from "../../base/text/unicode.ts";
import { parseReference } from "../../base/text/url.ts";
import { isReferrerPolicy } from "../../net/http/referrer.ts";
import {
  attribute,
  type Document,
  type Element,
  hasAttribute,
  lastIndexIn,
  textContent,
  withTag,
} from "../contract/dom.ts";
import { isField, type Page, type Unit } from "../contract/page.ts";
import { clipText, tidy } from "./text.ts";

const LEGACY_POLICIES = new Map([
  ["never", "no-referrer"],
  ["always", "unsafe-url"],
  ["origin-when-crossorigin", "origin-when-cross-origin"],
]);
const ASKS_FOR_SCRIPTS =
  /(?:enabl|requir|need|turn on|activ|aktiv).{0,40}javascript|javascript.{0,40}(?:abled|requir|activ|aktiv)/i;
/** Where frameworks draw their app. */
const MOUNT_IDS = ["root", "app", "__next", "__nuxt"];

export function titleOf(document: Document): string {
  const title = withTag(document, "title").find(({ namespace }) => namespace === document.root.namespace);
  return title ? clipText(tidy(textContent(title))) : "";
}

/** The `content` of each `<meta>` whose attribute has that value. */
export const metaContents = (document: Document, name: string, value: string): string[] =>
  withTag(document, "meta")
    .filter((element) => lowerCase(attribute(element, name) ?? "") === value)
    .map((meta) => attribute(meta, "content") ?? "");

/** The standard's shared declarative refresh steps, for the first directive that parses. */
export function refreshOf(directives: string[], url: string, baseUrl: string): Page["refresh"] {
  for (const directive of directives) {
    const parts = /^([\d.]+)(?:$|(?=[\s;,])\s*[;,]?\s*(?:url\s*=\s*)?(.*))/is.exec(directive.trim());
    if (!parts) continue;
    const [, delay = "", rest = ""] = parts;
    const target = /^["']/.test(rest) ? (rest.slice(1).split(rest[0] as string, 1)[0] as string) : rest;
    const href = target === "" ? url : parseReference(target, baseUrl)?.href;
    if (href && !href.startsWith("javascript:"))
      return { url: href, seconds: Math.min(Number.parseInt(`0${delay}`, 10), 2 ** 31) };
  }
  return undefined;
}

/** The last valid policy wins. */
export const referrerPolicyOf = (candidates: string[]): string | undefined =>
  candidates
    .map((candidate) => lowerCase(candidate.trim()))
    .map((candidate) => LEGACY_POLICIES.get(candidate) ?? candidate)
    .findLast(isReferrerPolicy);

const isProgram = (element: Element): boolean => /^$|module|script/i.test(attribute(element, "type") ?? "");

export const hasScripts = (document: Document): boolean =>
  withTag(document, "script").some(isProgram) || document.elements.some((element) => hasAttribute(element, "onclick"));

/** Whether a short page with scripts is an empty shell, asks for them, or has mostly controls that need them. */
export function seemsToNeedScripts(document: Document, units: readonly Unit[]): boolean {
  let text = 0;
  let live = 0;
  let dead = 0;
  let isAsked = false;
  for (const unit of units.slice(1)) {
    if (!unit.span) text += unit.name.length;
    if (text > 1500) return false;
    isAsked ||= ASKS_FOR_SCRIPTS.test(unit.name);
    if (unit.states.includes("inert")) dead++;
    else if (unit.role === "button" || unit.role === "link" || isField(unit)) live++;
  }
  isAsked ||= withTag(document, "noscript").some(
    (noscript) => noscript.parent?.tag === "body" && /javascript/i.test(textContent(noscript)),
  );
  const mount = MOUNT_IDS.map((id) => document.ids.get(id)).find(Boolean);
  const isShell =
    (text < 16 && live === 0) ||
    (mount !== undefined && lastIndexIn(mount) - mount.index < 3 && textContent(mount).trim().length < 16);
  return (isAsked || isShell || dead > live) && hasScripts(document);
}
