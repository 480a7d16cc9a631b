// JSON messages on a socket, in frames of a big-endian u32 length and that many bytes.

import type { Socket } from "node:net";

/** Set in a frame's length when the message goes on in the next frame. */
const MORE = 2 ** 31;
const HEADER = 4;

export function encodeMessage(message: object, frameBudget: number): Buffer {
  const text = JSON.stringify(message);
  const length = Buffer.byteLength(text);
  const whole = Buffer.allocUnsafe(HEADER + length);
  whole.writeUInt32BE(length);
  whole.write(text, HEADER);
  if (length <= frameBudget) return whole;

  const frames: Buffer[] = [];
  for (let start = HEADER; start < whole.length; start += frameBudget) {
    const body = whole.subarray(start, start + frameBudget);
    const header = Buffer.allocUnsafe(HEADER);
    header.writeUInt32BE(body.length + (start + frameBudget < whole.length ? MORE : 0));
    frames.push(header, body);
  }
  return Buffer.concat(frames);
}

/** Calls back with each message. One that is over the limit, or is not JSON, ends the connection. */
export function readMessages<Message>(
  socket: Socket,
  limit: () => number,
  onMessage: (message: Message) => void,
): void {
  let chunks: Buffer[] = [];
  let buffered = 0;
  let needed = HEADER;
  let bodies: Buffer[] = [];
  let size = 0;

  function take(bytes: Buffer): number {
    let at = 0;
    while (bytes.length - at >= HEADER && !socket.destroyed) {
      const word = bytes.readUInt32BE(at);
      const length = word % MORE;
      if (length === 0 || size + length > limit()) throw new Error("The frame's length is out of bounds.");
      needed = HEADER + length;
      if (bytes.length - at < needed) return at;
      const start = at + HEADER;
      at += needed;
      if (word < MORE && size === 0) {
        onMessage(JSON.parse(bytes.toString("utf8", start, at)));
        continue;
      }
      bodies.push(bytes.subarray(start, at));
      size += length;
      if (word >= MORE) continue;
      const text = Buffer.concat(bodies).toString();
      [bodies, size] = [[], 0];
      onMessage(JSON.parse(text));
    }
    needed = HEADER;
    return at;
  }

  socket.on("data", (chunk) => {
    chunks.push(chunk);
    buffered += chunk.length;
    if (buffered < needed) return;
    const bytes = chunks.length === 1 ? chunk : Buffer.concat(chunks);
    try {
      buffered -= take(bytes);
      chunks = buffered > 0 ? [bytes.subarray(-buffered)] : [];
    } catch (error) {
      socket.destroy(error as Error);
    }
  });
}
