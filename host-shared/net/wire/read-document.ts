import { utf8 } from "../../base/values/json.ts";
import { isPdf, type PageResponse, type PdfReader, summaryOf } from "../http/pdf-text.ts";
import type { Needle } from "../secrets/keyring.ts";
import { MIN_SECRET_BYTES } from "../secrets/redactor.ts";
import type { HopResponse } from "./hop.ts";
import { readRedacted } from "./read-response.ts";

/**
 * Reads a page as `readRedacted` does, but swaps a PDF for its text. The file is not kept, since its compressed streams
 * could hold a secret that no search would find.
 */
export function readDocument(
  response: HopResponse,
  readPdf: PdfReader,
  secrets: () => Needle[],
): Promise<PageResponse> {
  const { redactor, headers } = response;
  return readRedacted(response, async (file) => {
    if (!isPdf(file, headers["content-type"])) return undefined;
    const pdf = await readPdf(file);
    const text = withSecretsWhole(pdf.pages.join("\f"), secrets());
    return {
      body: await redactor.body(utf8(text.toWellFormed()), "text/plain; charset=utf-8"),
      pdf: summaryOf(file, pdf),
    };
  });
}

/** Mends each secret that the layout has spaced out, or broken over lines or pages, so that it can be found. */
function withSecretsWhole(text: string, secrets: Needle[]): string {
  const compact = text.replace(/\s+/g, "");
  return secrets.reduce((mended, { text: secret, standsAt }) => {
    const letters = secret.replace(/\s+/g, "");
    if (standsAt || letters.length < MIN_SECRET_BYTES || !compact.includes(letters)) return mended;
    const spaced = [...letters].map((letter) => letter.replace(/[$()*+.?[\\\]^{|}]/, "\\$&")).join("\\s*");
    return mended.replace(new RegExp(spaced, "g"), (found) => secret + found.replace(/[^\f]/g, ""));
  }, text);
}
