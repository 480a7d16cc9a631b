import type { Bytes } from "../../base/values/json.ts";

/** Takes a list, since a body can have more chunks than a call can have arguments. */
export function concatBytes(chunks: ArrayLike<number>[]): Bytes {
  const body = new Uint8Array(chunks.reduce((sum, { length }) => sum + length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    body.set(chunk, offset);
    offset += chunk.length;
  }
  return body;
}
