// What a browser sends on a WebSocket, cut into messages (RFC 6455 §5.2).

const MAX_MESSAGE_BYTES = 16_000_000;
const FIRST_CONTROL_OPCODE = 8;

/** `raw` is its frames as they came. Only a message has a `payload`: a ping, a pong and a close have none. */
export type Outgoing = { raw: Buffer; payload?: Buffer };

export async function* outgoingOf(socket: AsyncIterable<Buffer>): AsyncGenerator<Outgoing> {
  let buffered = Buffer.alloc(0);
  let parts: Required<Outgoing>[] = [];
  let size = 0;
  for await (const chunk of socket) {
    buffered = Buffer.concat([buffered, chunk]);
    if (size + buffered.length > MAX_MESSAGE_BYTES) return;
    for (let frame = firstFrame(buffered); frame; frame = firstFrame(buffered)) {
      buffered = buffered.subarray(frame.raw.length);
      const head = frame.raw.readUInt8(0);
      if ((head & 0x0f) >= FIRST_CONTROL_OPCODE) {
        yield { raw: frame.raw };
        continue;
      }
      parts.push(frame);
      size += frame.raw.length;
      if ((head & 0x80) === 0) continue;
      yield {
        raw: Buffer.concat(parts.map(({ raw }) => raw)),
        payload: Buffer.concat(parts.map(({ payload }) => payload)),
      };
      [parts, size] = [[], 0];
    }
  }
}

/** A browser's frames are always masked. */
function firstFrame(bytes: Buffer): Required<Outgoing> | undefined {
  const short = (bytes[1] ?? 0) & 0x7f;
  const maskAt = short === 127 ? 10 : short === 126 ? 4 : 2;
  if (bytes.length < maskAt + 4) return undefined;
  const length = short === 127 ? Number(bytes.readBigUInt64BE(2)) : short === 126 ? bytes.readUInt16BE(2) : short;
  const end = maskAt + 4 + length;
  if (bytes.length < end) return undefined;
  const payload = Buffer.from(
    bytes.subarray(maskAt + 4, end).map((byte, at) => byte ^ bytes.readUInt8(maskAt + (at % 4))),
  );
  return { raw: bytes.subarray(0, end), payload };
}
