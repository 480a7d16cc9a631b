// Text in a page's own encoding. The legacy tables are large, so they load only for a page that needs them.

import { percentEncodeAfterEncoding } from "@exodus/bytes/whatwg.js";
import { type Bytes, utf8 } from "../values/json.ts";
import { lowerCase } from "./unicode.ts";

/** The printable ASCII of the URL standard's form percent-encode set (§1.3). */
const FORM_SET = " !\"#$%&'()+,/:;<=>?@[\\]^`{|}~";

/** Encoding §4.3: nothing is ever sent in UTF-16. */
export const outputEncoding = (encoding: string): string =>
  /^(utf-16|replacement)/.test(encoding) ? "utf-8" : encoding;

/** HTML §4.10.21.5. Where `accept-charset` names nothing known, browsers keep to the page's encoding. */
export async function pickEncoding(acceptCharset: string | undefined, pageEncoding: string): Promise<string> {
  if (!acceptCharset) return outputEncoding(pageEncoding);
  if (lowerCase(acceptCharset) === "utf-8") return "utf-8";
  const { normalizeEncoding } = await import("@exodus/bytes/encoding-lite.js");
  return outputEncoding(
    acceptCharset
      .split(/[\t\n\f\r ,]+/)
      .map(normalizeEncoding)
      .find(Boolean) ?? pageEncoding,
  );
}

/** The name as the Encoding standard spells it, such as `Shift_JIS`. */
export async function nameOfEncoding(encoding: string): Promise<string> {
  if (encoding === "utf-8") return "UTF-8";
  return (await import("@exodus/bytes/encoding-lite.js")).labelToName(encoding) ?? encoding;
}

/** Both write a character that the encoding lacks as a numeric reference, `&#1046;`. */
export type Charset = { toBytes(text: string): Bytes; toUrlEncoded(text: string): string };

export async function loadCharset(encoding: string): Promise<Charset> {
  // Importing the full encoding module is what gives the percent-encoder its multi-byte tables.
  if (encoding !== "utf-8") await import("@exodus/bytes/encoding.js");
  return {
    toBytes: encoding === "utf-8" ? utf8 : (text) => percentDecode(percentEncodeAfterEncoding(encoding, text, "%")),
    toUrlEncoded: (text) => percentEncodeAfterEncoding(encoding, text, FORM_SET, true),
  };
}

function percentDecode(ascii: string): Bytes {
  const bytes = new Uint8Array(ascii.length);
  let length = 0;
  for (let at = 0; at < ascii.length; at += ascii[at] === "%" ? 3 : 1) {
    bytes[length++] = ascii[at] === "%" ? Number.parseInt(ascii.slice(at + 1, at + 3), 16) : ascii.charCodeAt(at);
  }
  return bytes.subarray(0, length);
}
