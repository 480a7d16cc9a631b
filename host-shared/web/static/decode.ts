import { lowerCase } from "../../base/text/unicode.ts";
import { CHARSET, inPageEncoding } from "../../net/http/decode.ts";
import { attribute, type Document, withTag } from "../contract/dom.ts";

export { type Decoded, decode, decodeAs, mediaTypeOf } from "../../net/http/decode.ts";

/** The encoding that a `<meta>` names, which the prescan misses when it comes after the first kilobyte. */
export function lateEncodingOf(document: Document): string | undefined {
  for (const element of withTag(document, "meta")) {
    const isPragma = lowerCase(attribute(element, "http-equiv") ?? "") === "content-type";
    const pragma = isPragma ? CHARSET.exec(attribute(element, "content") ?? "")?.[1] : undefined;
    const encoding = inPageEncoding(attribute(element, "charset") ?? pragma);
    if (encoding) return encoding;
  }
  return undefined;
}
