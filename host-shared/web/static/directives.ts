// What a page tells a browser to do, by a header or a `<meta>`.

import { lowerCase } from "../../base/text/unicode.ts";
import { parseReference } from "../../base/text/url.ts";
import type { WebResponse } from "../../net/http/http.ts";
import { isReferrerPolicy } from "../../net/http/referrer.ts";
import { attribute, type Document, withTag } from "../contract/dom.ts";
import type { Snapshot } from "../contract/snapshot.ts";

const LEGACY_POLICIES = new Map([
  ["never", "no-referrer"],
  ["always", "unsafe-url"],
  ["origin-when-crossorigin", "origin-when-cross-origin"],
]);

/** The `content` of each `<meta>` whose attribute has that value. */
const metaContents = (document: Document, name: string, value: string): string[] =>
  withTag(document, "meta")
    .filter((element) => lowerCase(attribute(element, name) ?? "") === value)
    .map((meta) => attribute(meta, "content") ?? "");

/** The standard's shared declarative refresh steps, for the first directive that parses. */
export function refreshOf({ url, headers }: WebResponse, document?: Document): Snapshot["refresh"] {
  const inPage = document ? metaContents(document, "http-equiv", "refresh") : [];
  for (const directive of [headers.refresh ?? "", ...inPage]) {
    const parts = /^([\d.]+)(?:$|(?=[\s;,])\s*[;,]?\s*(?:url\s*=\s*)?(.*))/is.exec(directive.trim());
    if (!parts) continue;
    const [, delay = "", rest = ""] = parts;
    const target = /^["']/.test(rest) ? (rest.slice(1).split(rest[0] as string, 1)[0] as string) : rest;
    const href = target === "" ? url : parseReference(target, document?.baseUrl ?? url)?.href;
    if (href && !href.startsWith("javascript:"))
      return { url: href, seconds: Math.min(Number.parseInt(`0${delay}`, 10), 2 ** 31) };
  }
  return undefined;
}

/** The last valid policy wins. */
export const referrerPolicyOf = (headers: WebResponse["headers"], document: Document): string | undefined =>
  [...(headers["referrer-policy"] ?? "").split(","), ...metaContents(document, "name", "referrer")]
    .map((candidate) => lowerCase(candidate.trim()))
    .map((candidate) => LEGACY_POLICIES.get(candidate) ?? candidate)
    .findLast(isReferrerPolicy);
