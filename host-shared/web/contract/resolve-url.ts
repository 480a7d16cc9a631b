// Importing the full encoding module is what gives the percent-encoder its multi-byte tables.
import "@exodus/bytes/encoding.js";
import { percentEncodeAfterEncoding } from "@exodus/bytes/whatwg.js";
import { outputEncoding } from "../../base/text/charset.ts";
import { parseReference } from "../../base/text/url.ts";
import type { Document } from "./dom.ts";

/** The printable ASCII of the URL standard's special-query percent-encode set (§1.3). */
const QUERY_SET = " \"#'<>";

/** HTML §2.4.2, encoding-parsing a URL: the query takes the page's encoding, and all else is UTF-8. */
export function resolveUrl(reference: string, { baseUrl, encoding }: Document): URL | null {
  const url = parseReference(reference, baseUrl);
  if (!url) return null;
  if (!/[^ -~]/.test(reference) || outputEncoding(encoding) === "utf-8") return url;
  const query = /^[^?#]*\?([^#]*)/.exec(withoutUrlWhitespace(reference))?.[1];
  if (query) url.search = `?${percentEncodeAfterEncoding(encoding, query, QUERY_SET)}`;
  return url;
}

/** A start that decides the scheme, the host and the folder, then a path, query and fragment that need no escaping. */
const PLAIN = /^((?:https?:)?\/\/[\w.:-]+\/|\/(?!\/)|(?![^/?#]*:|\/))([\w!$%&()*+,./:;=?@[\]~#-]+)$/;
const DOT_SEGMENT = /(?:^|\/)(?:\.|%2e){1,2}(?:[/?#]|$)/i;

const startsOf = new WeakMap<Document, Map<string, string | undefined>>();

/**
 * The `href` that `resolveUrl` gives. The parser is slow for thousands of links, but most are plain and share their
 * start with others, so it parses each start once.
 */
export function resolveHref(reference: string, document: Document): string | undefined {
  const [, start, rest] = PLAIN.exec(reference) ?? [];
  if (rest === undefined || DOT_SEGMENT.test(rest) || !/^https?:/.test(document.baseUrl)) {
    return resolveUrl(reference, document)?.href;
  }
  // One character stands in for the rest.
  const sample = start ? `${start}x` : rest[0] === "#" || rest[0] === "?" ? rest[0] : "x";
  const starts = startsOf.get(document) ?? new Map<string, string | undefined>();
  if (starts.size === 0) startsOf.set(document, starts);
  if (!starts.has(sample)) starts.set(sample, resolveUrl(sample, document)?.href.slice(0, -1));
  const resolved = starts.get(sample);
  return resolved && resolved + rest;
}

/** What the URL parser ignores: tabs and line breaks, and spaces and controls at the end. */
function withoutUrlWhitespace(reference: string): string {
  let end = reference.length;
  while (reference.charCodeAt(end - 1) <= 0x20) end--;
  return reference.slice(0, end).replace(/[\t\n\r]/g, "");
}
