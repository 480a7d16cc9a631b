// From a response's bytes to its document, in the encoding that a browser would choose.

import { lowerCase } from "../../base/text/unicode.ts";
import { CHARSET, decode, decodeAs, inPageEncoding } from "../../net/http/decode.ts";
import type { WebResponse } from "../../net/http/http.ts";
import { attribute, type Document, withTag } from "../contract/dom.ts";
import { checkSize, type ParseBudget } from "./limits.ts";
import { parseDocument } from "./parse.ts";

export function parseResponse(response: WebResponse, type: string, allowance: ParseBudget): Document {
  const { url, body } = response;
  checkSize(body.length);
  const { text, encoding, isDeclared } = decode(response, type === "text/html");
  if (type !== "text/html") {
    return parseDocument(closeEmptyTags(text), url, isDeclared ? encoding : "utf-8", { baseUrl: url, allowance });
  }
  const document = parseDocument(text, url, encoding, { baseUrl: url, allowance });
  const late = isDeclared ? undefined : lateEncodingOf(document);
  if (!late || late === encoding) return document;
  const again = decodeAs(body, late);
  return again === text ? { ...document, encoding: late } : parseDocument(again, url, late);
}

/** In XHTML `<script/>` is complete, where to an HTML parser it would swallow the rest of the page. */
const closeEmptyTags = (xhtml: string): string =>
  xhtml.replace(/<(script|style|title|textarea|iframe|select|a|div|span)(\s[^<>]*)?\/>/g, "<$1$2></$1>");

/** The encoding that a `<meta>` names, which the prescan misses when it comes after the first kilobyte. */
function lateEncodingOf(document: Document): string | undefined {
  for (const element of withTag(document, "meta")) {
    const isPragma = lowerCase(attribute(element, "http-equiv") ?? "") === "content-type";
    const pragma = isPragma ? CHARSET.exec(attribute(element, "content") ?? "")?.[1] : undefined;
    const encoding = inPageEncoding(attribute(element, "charset") ?? pragma);
    if (encoding) return encoding;
  }
  return undefined;
}
