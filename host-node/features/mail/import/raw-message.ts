// A message's bytes, before the MIME parser sees them.

import { isUtf8 } from "node:buffer";
import { getBOMEncoding, normalizeEncoding } from "@exodus/bytes/encoding.js";
import { decodeAs } from "../../../../host-shared/net/http/decode.ts";

const LF = 0x0a;
const CR = 0x0d;
const ESCAPE = 0x1b;
/** How far into a message its charset is looked for. */
const OPENING = 64 * 1024;

/** Undoes what saving did to a message, and puts headers that are in its body's charset into UTF-8. */
export function repaired(bytes: Uint8Array): Buffer {
  let raw = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const marked = getBOMEncoding(raw);
  if (marked) raw = marked === "utf-8" ? raw.subarray(3) : Buffer.from(decodeAs(raw, marked));
  if (!raw.includes(LF)) raw = Buffer.from(raw.map((byte) => (byte === CR ? LF : byte)));
  raw = raw.subarray(/^\s*(?:>?From [^:\n][^\n]*\n)*/.exec(raw.toString("latin1", 0, 1024))?.[0].length);

  const head = raw.subarray(0, raw.length - bodyOf(raw).length);
  if (isUtf8(head) && !head.includes(ESCAPE)) return raw;
  const label = /charset\s*=\s*"?([\w:.-]+)/i.exec(raw.toString("latin1", 0, OPENING))?.[1];
  const charset = normalizeEncoding(label ?? "utf-8");
  if (!charset || /^(?:utf-|replacement|windows-1252)/.test(charset)) return raw;
  return Buffer.concat([Buffer.from(decodeAs(head, charset)), raw.subarray(head.length)]);
}

/** What follows the headers, from the line that ends them: an empty one, or one that is no header. */
export function bodyOf(raw: Buffer): Buffer {
  let at = 0;
  while (at < raw.length && isHeaderLine(raw, at)) at = raw.indexOf(LF, at) + 1 || raw.length;
  return raw.subarray(at);
}

function isHeaderLine(raw: Buffer, start: number): boolean {
  if (raw[start] === 0x20 || raw[start] === 0x09) return true;
  for (let at = start; at < raw.length; at++) {
    const byte = raw[at] as number;
    if (byte === 0x3a) return true;
    if (byte <= 0x20 || byte > 0x7e) break;
  }
  return false;
}

/** A message as it lies in a file, or the reason why it could not be taken from there. */
export type FoundMessage = {
  /** Its place in its file, if that holds several. */
  place?: string;
  /** How many of the file's bytes lie before the next one. */
  end: number;
} & ({ bytes: Buffer; arrived?: number } | { problem: string });
