// The SDK hangs up, without a word, on a message that overflows its buffer. Here that one call fails, and the session goes on.

import { Transform } from "node:stream";

const NEWLINE = 0x0a;
/** How much of each end of a long message is searched for its id. */
const END_BYTES = 200;
const ID = /"id"\s*:\s*(-?\d+|"[^"\\]*")/;
/** Clients put the id either before `params` or after it. */
const ID_AT_END = new RegExp(`${ID.source}[^{}]*\\}\\s*$`);

/** Passes on each line as one chunk. One that is over the limit is dropped, and `onDropped` gets its id, if it has one. */
export function boundedLines(limit: number, onDropped: (id: number | string | undefined) => void): Transform {
  let parts: Buffer[] = [];
  let size = 0;

  function add(part: Buffer): void {
    parts.push(part);
    size += part.length;
    if (size <= limit) return;
    const kept = Buffer.concat(parts);
    parts = [kept.subarray(0, END_BYTES), kept.subarray(-END_BYTES)];
  }

  return new Transform({
    readableObjectMode: true,
    transform(chunk: Buffer, _, done) {
      for (let start = 0; start < chunk.length; ) {
        const end = chunk.indexOf(NEWLINE, start) + 1;
        add(chunk.subarray(start, end || undefined));
        if (end === 0) break;
        if (size <= limit) this.push(Buffer.concat(parts));
        else onDropped(idIn(String(parts[0]), String(parts[1])));
        [parts, size, start] = [[], 0, end];
      }
      done();
    },
  });
}

function idIn(head: string, tail: string): number | string | undefined {
  const id = (ID.exec(head.replace(/"params".*/s, "")) ?? ID_AT_END.exec(tail))?.[1];
  return id?.startsWith('"') ? id.slice(1, -1) : id === undefined ? undefined : Number(id);
}
