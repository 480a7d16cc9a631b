import { type Bytes, utf8 } from "../base/values/json.ts";
import type { WebResponse } from "../net/http/http.ts";
import { isPdf, type PageResponse, type PdfReader, summaryOf } from "../net/http/pdf-text.ts";
import type { Page } from "./contract/page.ts";
import { extractPage } from "./extract/index.ts";
import { StaticPage } from "./static/page.ts";

/** Reads a stored response outside any session, so nothing is fetched. Fails only with `limit_exceeded`. */
export const readPage = (response: WebResponse): Page => extractPage(new StaticPage(response).snapshot());

/** `type` may have a charset. `name` decides the format where the type is vague. */
export type FileToRead = { bytes: Bytes; type: string; name?: string };

/**
 * Reads a file that came by another way than the web. No secret is concealed, and a PDF is read only with `readPdf`.
 *
 * @example const { units, notices } = await readFile({ bytes, type: "text/csv" });
 */
export async function readFile({ bytes, type, name = "" }: FileToRead, readPdf?: PdfReader): Promise<Page> {
  const url = `file:///${encodeURIComponent(name.toWellFormed())}`;
  const file: PageResponse = { url, status: 200, method: "GET", headers: { "content-type": type }, body: bytes };
  const text = isPdf(bytes, type) ? await readPdf?.(bytes) : undefined;
  const pdf = text && { body: utf8(text.pages.join("\f").toWellFormed()), pdf: summaryOf(bytes, text) };
  return readPage({ ...file, ...pdf });
}
