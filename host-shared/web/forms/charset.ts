// Text in a page's own encoding. The legacy tables are large, so they load only for a page that needs them.

import { type Bytes, utf8 } from "../../protocol/json.ts";
import type { Document as Tree } from "../dom.ts";

/** The printable ASCII of the URL standard's percent-encode sets (§1.3). */
const FORM_SET = " !\"#$%&'()+,/:;<=>?@[\\]^`{|}~";
const QUERY_SET = " \"#'<>";

/** Encoding §4.3: nothing is ever sent in UTF-16. */
const outputEncoding = (encoding: string): string => (/^(utf-16|replacement)/.test(encoding) ? "utf-8" : encoding);

/** HTML §4.10.21.5. Where `accept-charset` names nothing known, browsers keep to the page's encoding. */
export async function pickEncoding(acceptCharset: string | undefined, pageEncoding: string): Promise<string> {
  if (!acceptCharset) return outputEncoding(pageEncoding);
  if (acceptCharset.toLowerCase() === "utf-8") return "utf-8";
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

type PercentEncoder = (text: string, set: string, spaceAsPlus?: boolean) => string;

async function loadPercentEncoder(encoding: string): Promise<PercentEncoder> {
  // Importing the full encoding module is what gives the percent-encoder its multi-byte tables.
  const [{ percentEncodeAfterEncoding }] = await Promise.all([
    import("@exodus/bytes/whatwg.js"),
    import("@exodus/bytes/encoding.js"),
  ]);
  return (text, set, spaceAsPlus) => percentEncodeAfterEncoding(encoding, text, set, spaceAsPlus);
}

/** Both write a character that the encoding lacks as a numeric reference, `&#1046;`. */
export type Charset = { toBytes(text: string): Bytes; toUrlEncoded(text: string): string };

const UTF_8: Charset = { toBytes: utf8, toUrlEncoded: (text) => String(new URLSearchParams([["", text]])).slice(1) };

export async function loadCharset(encoding: string): Promise<Charset> {
  if (encoding === "utf-8") return UTF_8;
  const percentEncode = await loadPercentEncoder(encoding);
  return {
    toBytes: (text) => percentDecode(percentEncode(text, "%")),
    toUrlEncoded: (text) => percentEncode(text, FORM_SET, true),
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

/** HTML §2.4.2, encoding-parsing a URL: the query takes the page's encoding, and all else is UTF-8. */
export async function resolveUrl(reference: string, { baseUrl, encoding }: Tree): Promise<URL | null> {
  const url = URL.parse(reference, baseUrl);
  if (!url) return null;
  // Browsers escape these two in a path, and versions of Node differ.
  url.pathname = url.pathname.replace(/[|^]/g, encodeURIComponent);
  if (outputEncoding(encoding) === "utf-8") return url;
  const query = /^[^?#]*\?([^#]*)/.exec(withoutUrlWhitespace(reference))?.[1];
  if (query) url.search = `?${(await loadPercentEncoder(encoding))(query, QUERY_SET)}`;
  return url;
}

/** What the URL parser ignores: tabs and line breaks, and spaces and controls at the end. */
function withoutUrlWhitespace(reference: string): string {
  let end = reference.length;
  while (reference.charCodeAt(end - 1) <= 0x20) end--;
  return reference.slice(0, end).replace(/[\t\n\r]/g, "");
}
