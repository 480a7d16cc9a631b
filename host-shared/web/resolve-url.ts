// Importing the full encoding module is what gives the percent-encoder its multi-byte tables.
import "@exodus/bytes/encoding.js";
import { percentEncodeAfterEncoding } from "@exodus/bytes/whatwg.js";
import type { Document } from "./dom.ts";
import { outputEncoding } from "./forms/charset.ts";

/** The printable ASCII of the URL standard's special-query percent-encode set (§1.3). */
const QUERY_SET = " \"#'<>";

/** HTML §2.4.2, encoding-parsing a URL: the query takes the page's encoding, and all else is UTF-8. */
export function resolveUrl(reference: string, { baseUrl, encoding }: Document): URL | null {
  const url = URL.parse(reference, baseUrl);
  if (!url) return null;
  // Browsers escape these two in a path, and versions of Node differ.
  if (/[|^]/.test(url.pathname)) url.pathname = url.pathname.replace(/[|^]/g, encodeURIComponent);
  if (!/[^ -~]/.test(reference) || outputEncoding(encoding) === "utf-8") return url;
  const query = /^[^?#]*\?([^#]*)/.exec(withoutUrlWhitespace(reference))?.[1];
  if (query) url.search = `?${percentEncodeAfterEncoding(encoding, query, QUERY_SET)}`;
  return url;
}

/** What the URL parser ignores: tabs and line breaks, and spaces and controls at the end. */
function withoutUrlWhitespace(reference: string): string {
  let end = reference.length;
  while (reference.charCodeAt(end - 1) <= 0x20) end--;
  return reference.slice(0, end).replace(/[\t\n\r]/g, "");
}
