// From an entry list to bytes (HTML §4.10.21.6-9).

import { sha256 } from "@noble/hashes/sha2.js";
import { type Charset, loadCharset } from "../../base/text/charset.ts";
import { toHex } from "../../base/values/hex.ts";
import { type Bytes, utf8 } from "../../base/values/json.ts";
import { concatBytes } from "./concat-bytes.ts";
import type { FormEntry, FormSubmission } from "./http.ts";

const withCrlf = (text: string): string => text.replace(/\r\n?|\n/g, "\r\n");

/** A page cannot know the seed, so it cannot plant the boundary in a field. */
export const boundaryFor = (seed: string): string => `----FormBoundary${toHex(sha256(utf8(seed))).slice(0, 24)}`;

export const contentTypeOf = ({ enctype, boundary }: FormSubmission): string =>
  enctype === "multipart/form-data" ? `${enctype}; boundary=${boundary}` : enctype;

/** A POST's body, or for a GET its query, without the question mark. */
export async function encodeSubmission({ entries, enctype, encoding, boundary }: FormSubmission): Promise<Bytes> {
  const charset = await loadCharset(encoding);
  if (enctype === "multipart/form-data") return encodeMultipart(entries, boundary, charset);
  const pairs = entries.map(({ name, value }) =>
    [name, typeof value === "string" ? value : value.filename].map(withCrlf),
  );
  if (enctype === "text/plain") return charset.toBytes(pairs.map((pair) => `${pair.join("=")}\r\n`).join(""));
  return utf8(pairs.map((pair) => pair.map(charset.toUrlEncoded).join("=")).join("&"));
}

const HEADER_ESCAPES = new Map([
  [0x0a, [...utf8("%0A")]],
  [0x0d, [...utf8("%0D")]],
  [0x22, [...utf8("%22")]],
]);

function encodeMultipart(entries: FormEntry[], boundary: string, charset: Charset): Bytes {
  // Escaping comes after encoding, since a legacy encoding may make a quotation mark's byte out of a letter.
  const quoted = (text: string): number[] => [...charset.toBytes(text)].flatMap((b) => HEADER_ESCAPES.get(b) ?? b);
  const opening = utf8(`--${boundary}\r\nContent-Disposition: form-data; name="`);
  const [beforeText, closing] = [utf8('"\r\n\r\n'), utf8("\r\n")];

  const chunks: ArrayLike<number>[] = [];
  for (const { name, value } of entries) {
    chunks.push(opening, quoted(withCrlf(name)));
    if (typeof value === "string") chunks.push(beforeText, charset.toBytes(withCrlf(value)), closing);
    else {
      const type = /^[ -~]+$/.test(value.type) ? value.type : "application/octet-stream";
      chunks.push(utf8('"; filename="'), quoted(value.filename), utf8(`"\r\nContent-Type: ${type}\r\n\r\n`));
      chunks.push(value.bytes, closing);
    }
  }
  chunks.push(utf8(`--${boundary}--\r\n`));
  return concatBytes(chunks);
}
