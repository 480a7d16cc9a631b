// zlib's own gunzip refuses a missing trailer, and text after one. Browsers need only the compressed data to be whole.

import { createInflateRaw, type InflateRaw, type ZlibOptions } from "node:zlib";
import type { Bytes } from "../../../host-shared/base/values/json.ts";

const MAX_HEADER_BYTES = 128 * 1024;
const TRAILER_BYTES = 8;

/** Decodes each member of a gzip stream (RFC 1952), and ignores whatever follows the last. */
export async function* gunzip(body: AsyncIterable<Bytes>, options: ZlibOptions): AsyncGenerator<Bytes> {
  let inflater: InflateRaw | undefined;
  let held: Bytes = new Uint8Array();
  let members = 0;
  try {
    for await (const chunk of body) {
      held = held.length > 0 ? Buffer.concat([held, chunk]) : chunk;
      while (held.length > 0) {
        if (!inflater) {
          const skipped = members > 0 ? TRAILER_BYTES : 0;
          const length = headerLength(held.subarray(skipped));
          if (length === "none" && members > 0) return;
          if (length === "none") throw damaged("Z_DATA_ERROR");
          if (length === "incomplete") break;
          held = held.subarray(skipped + length);
          inflater = createInflateRaw(options);
          members++;
        }
        const before = inflater.bytesWritten;
        yield* outputOf(inflater, held);
        held = held.subarray(inflater.bytesWritten - before);
        // Input is left over only at the end of a member.
        if (held.length === 0) break;
        inflater.destroy();
        inflater = undefined;
      }
    }
    if (inflater) yield* inflater.end();
    else if (members === 0 && held.length > 0) throw damaged("Z_BUF_ERROR");
  } finally {
    inflater?.destroy();
  }
}

function headerLength(bytes: Bytes): number | "none" | "incomplete" {
  const [first = 0x1f, second = 0x8b, method = 8, flags = 0] = bytes;
  if (first !== 0x1f || second !== 0x8b || method !== 8) return "none";
  let length = 10;
  if (flags & 4) length += 2 + (bytes[10] ?? 0) + 256 * (bytes[11] ?? 0);
  for (const text of [8, 16]) if (flags & text) length = bytes.indexOf(0, length) + 1 || Number.POSITIVE_INFINITY;
  if (flags & 2) length += 2;
  if (length <= bytes.length) return length;
  return bytes.length > MAX_HEADER_BYTES ? "none" : "incomplete";
}

/** All that one chunk inflates to, no faster than it is read. */
async function* outputOf(inflater: InflateRaw, chunk: Bytes): AsyncGenerator<Bytes> {
  let isConsumed = false;
  let wake = (): void => {};
  const onEvent = (): void => wake();
  inflater.on("readable", onEvent).on("error", onEvent);
  inflater.write(chunk, () => {
    isConsumed = true;
    wake();
  });
  for (let output = inflater.read(); output || !isConsumed || inflater.errored; output = inflater.read()) {
    if (inflater.errored) throw inflater.errored;
    if (output) yield output;
    else await new Promise<void>((resolve) => (wake = resolve));
  }
  inflater.off("readable", onEvent).off("error", onEvent);
}

const damaged = (code: string): Error => Object.assign(new Error("The body is not gzip"), { code });
