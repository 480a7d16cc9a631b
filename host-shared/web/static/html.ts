// An HTML response, parsed, with its style sheets.

import { URL } from "../../base/text/url.ts";
import { mediaTypeOf } from "../../net/http/decode.ts";
import type { WebResponse } from "../../net/http/http.ts";
import type { SheetReader } from "../../net/wire/sheet-reader.ts";
import type { Document } from "../contract/dom.ts";
import { appearanceOf } from "./css/display.ts";
import { StyleSources } from "./css/page-styles.ts";
import { StylePolicy } from "./css/style-policy.ts";
import { parseResponse } from "./decode.ts";
import { referrerPolicyOf } from "./directives.ts";
import { ParseBudget } from "./limits.ts";

export type ParsedHtml = { document: Document; sources: StyleSources; allowance: ParseBudget };

/** Returns undefined for any other type. The sheets that the page links to are still unread. */
export function parseHtml(response: WebResponse): ParsedHtml | undefined {
  const type = mediaTypeOf(response);
  if (type !== "text/html" && type !== "application/xhtml+xml") return undefined;
  const allowance = new ParseBudget();
  const document = parseResponse(response, type, allowance);
  const policy = new StylePolicy(new URL(response.url)).and(response.headers["content-security-policy"]);
  return { document, sources: new StyleSources(document, policy), allowance };
}

/** Like `parseHtml`, and fetches the sheets too. */
export async function loadHtml(response: WebResponse, wire: SheetReader): Promise<ParsedHtml | undefined> {
  const html = parseHtml(response);
  await html?.sources.fetch(wire, referrerPolicyOf(response.headers, html.document));
  return html;
}

/** Returns the `display` of a document that came from no server, by its own styles alone. */
export const displayOf = (document: Document): Uint8Array =>
  appearanceOf(document, new StyleSources(document, new StylePolicy(new URL(document.url))).styles).display;
