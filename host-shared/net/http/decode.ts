// From a response's bytes to its media type and text.

import { getBOMEncoding, legacyHookDecode, normalizeEncoding } from "@exodus/bytes/encoding.js";
import { latin1fromString, latin1toString } from "@exodus/bytes/single-byte.js";
import { analyse } from "chardet";
import sniffEncoding from "html-encoding-sniffer";
import { lowerCase } from "../../base/text/unicode.ts";
import type { WebResponse } from "./http.ts";

export type Decoded = { text: string; encoding: string; isDeclared: boolean };

export const CHARSET = /charset\s*=\s*["']?([^\s"';,]+)/i;
const SAMPLE_BYTES = 16_384;
/** Of 100. The detector gives 10 to any bytes that are merely valid in an encoding. */
const MIN_CONFIDENCE = 11;
const XML_DECLARATION = /^<\?xml[^>]*encoding\s*=\s*["']([^"']+)/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: the MIME Sniffing standard's binary data bytes
const BINARY = /[\0-\x08\x0b\x0e-\x1a\x1c-\x1f]/;

/** A body's first characters, good enough to tell what it is. */
const openingOf = (body: Uint8Array): string => legacyHookDecode(body.subarray(0, 1024), "windows-1252");

/** The media type in lower case, without parameters. Sniffed only if the server named none. */
export function mediaTypeOf({ headers, body }: WebResponse): string {
  const declared = lowerCase(/^\s*([\w.+-]{1,60}\/[\w.+-]{1,100})/.exec(headers["content-type"] ?? "")?.[1] ?? "");
  if (declared && !declared.endsWith("/unknown")) return declared;
  const opening = openingOf(body);
  if (/^\s*<(?:!doctype html|!--|[a-z][a-z\d]*[\s>])/i.test(opening)) return "text/html";
  if (opening.startsWith("%PDF-")) return "application/pdf";
  return BINARY.test(opening) ? "application/octet-stream" : "text/plain";
}

/** Decodes by the WHATWG rules. Where nothing names an encoding, it is UTF-8 if the bytes say so, and else it is detected. */
export function decode({ headers, body }: WebResponse, isHtml: boolean): Decoded {
  const label = CHARSET.exec(headers["content-type"] ?? "")?.[1];
  const options = { xml: !isHtml, transportLayerEncodingLabel: label, defaultEncoding: "" };
  const sniffed = sniffEncoding(body, options);
  const declared = normalizeEncoding(sniffed) ?? inPageEncoding(XML_DECLARATION.exec(openingOf(body))?.[1]);
  if (declared) return { text: decodeAs(body, declared), encoding: declared, isDeclared: true };
  const text = decodeAs(body, "utf-8");
  const isAscii = text.length === body.length && !text.includes("\ufffd");
  if (!isAscii && isMostlyValid(text)) return { text, encoding: "utf-8", isDeclared: false };
  const encoding = isAscii ? "windows-1252" : detectEncoding(body);
  return { text: isAscii ? text : decodeAs(body, encoding), encoding, isDeclared: false };
}

/** The detector's guess among the legacy encodings. With too little to go on, it is windows-1252, as in a browser. */
function detectEncoding(body: Uint8Array): string {
  // Markup and scripts would pass for English, so the sample is the stretches of text that are not ASCII.
  const stretches = latin1toString(body.subarray(0, 1_000_000)).split(/[<>\n]/);
  const sample = stretches
    .filter((stretch) => /[\x80-\xff]/.test(stretch))
    .join(" ")
    .slice(0, SAMPLE_BYTES);
  const guesses = analyse(latin1fromString(sample)).filter(({ confidence }) => confidence >= MIN_CONFIDENCE);
  const encodings = guesses.map(({ name }) => normalizeEncoding(name));
  return encodings.find((name) => name && !/^(?:utf|replacement)/.test(name)) ?? "windows-1252";
}

export const decodeAs = (body: Uint8Array, encoding: string): string =>
  legacyHookDecode(body, getBOMEncoding(body) ?? encoding);

/** Legacy text almost never forms UTF-8 sequences, so a few broken ones among many do not make it legacy. */
function isMostlyValid(text: string): boolean {
  if (!text.includes("\ufffd")) return true;
  let balance = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code > 0x7f) balance += code === 0xfffd ? -1 : 1;
  }
  return balance > 0;
}

/** A declaration that could be read as ASCII cannot be in UTF-16. */
export function inPageEncoding(label: string | undefined): string | undefined {
  const encoding = label === undefined ? null : normalizeEncoding(label);
  if (encoding === "x-user-defined") return "windows-1252";
  return encoding?.startsWith("utf-16") ? "utf-8" : (encoding ?? undefined);
}
