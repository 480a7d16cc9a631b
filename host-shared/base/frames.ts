// A frame is a u32 length and a u32 CRC-32 of the body, both big-endian, and then the body.

import crc from "crc-32";
import { failure } from "./errors/failure.ts";
import { type Bytes, utf8 } from "./values/json.ts";

export const FRAME_HEADER = 8;
const MAX_FRAME_BODY = 16 << 20;

const FIRST_READ = 128 << 10;
const LARGEST_READ = 1 << 20;
/** Members are sorted, so every entry begins with this. */
const ENTRY_START = utf8('{"input":');

/** A file or a Blob. */
export interface ByteSource {
  readonly size: number;
  /** Fewer bytes only at the end. */
  read(offset: number, length: number): Promise<Bytes>;
}

export function encodeFrames(bodies: Uint8Array[]): Bytes {
  const frames = new Uint8Array(bodies.reduce((size, body) => size + FRAME_HEADER + body.length, 0));
  const view = new DataView(frames.buffer);
  let at = 0;
  for (const body of bodies) {
    if (!isBodyLength(body.length))
      throw failure("limit_exceeded", { what: "A frame", limit: MAX_FRAME_BODY, unit: "bytes" });
    view.setUint32(at, body.length);
    view.setInt32(at + 4, crc.buf(body));
    frames.set(body, at + FRAME_HEADER);
    at += FRAME_HEADER + body.length;
  }
  return frames;
}

/**
 * The bodies from `start` to `end`, in batches. After the good ones, a bad frame throws `log_damaged` with its `offset`,
 * and with `incomplete` if the bytes end inside it.
 */
export async function* readFrames(source: ByteSource, start = 0, end: number = source.size): AsyncGenerator<Bytes[]> {
  for (let offset = start, wanted = FIRST_READ; offset < end; ) {
    const chunk = await source.read(offset, Math.min(wanted, end - offset));
    const { bodies, used, needs } = splitFrames(chunk);
    if (bodies.length > 0) yield bodies;
    const exhausted = chunk.length < wanted;
    if (needs === undefined || (exhausted && offset + used < end)) {
      throw failure("log_damaged", { offset: offset + used, incomplete: needs !== undefined });
    }
    offset += used;
    wanted = Math.max(needs, Math.min(2 * wanted, LARGEST_READ));
  }
}

/** Where the first whole entry after `offset` starts. A bad frame with none after it is a torn tail. */
export async function findEntryAfter(source: ByteSource, offset: number): Promise<number | undefined> {
  for (let base = offset + 1; base < source.size; base += LARGEST_READ) {
    const chunk = await source.read(base, LARGEST_READ + FRAME_HEADER + ENTRY_START.length);
    const view = new DataView(chunk.buffer, chunk.byteOffset);
    for (let at = 0; at + FRAME_HEADER + ENTRY_START.length < chunk.length; at++) {
      const length = view.getUint32(at);
      if (!isBodyLength(length) || !ENTRY_START.every((byte, i) => chunk[at + FRAME_HEADER + i] === byte)) continue;
      if (splitFrames(await source.read(base + at, FRAME_HEADER + length)).bodies.length > 0) return base + at;
    }
  }
  return undefined;
}

const isBodyLength = (length: number): boolean => length >= 1 && length <= MAX_FRAME_BODY;

/** `needs` is the size of the frame that the chunk ends in, and is undefined if the next frame is bad. */
function splitFrames(chunk: Bytes): { bodies: Bytes[]; used: number; needs?: number } {
  const view = new DataView(chunk.buffer, chunk.byteOffset);
  const bodies: Bytes[] = [];
  let used = 0;
  while (used + FRAME_HEADER <= chunk.length) {
    const length = view.getUint32(used);
    if (!isBodyLength(length)) return { bodies, used };
    if (used + FRAME_HEADER + length > chunk.length) return { bodies, used, needs: FRAME_HEADER + length };
    const body = new Uint8Array(chunk.buffer, chunk.byteOffset + used + FRAME_HEADER, length);
    if (crc.buf(body) !== view.getInt32(used + 4)) return { bodies, used };
    bodies.push(body);
    used += FRAME_HEADER + length;
  }
  return { bodies, used, needs: FRAME_HEADER };
}
