import type { Bytes } from "../../base/values/json.ts";

/** Small, because a run touches reference counts all over the heap. */
const BLOCK_WORDS = 32;

/** How a heap differs from the image that it started as: a few kB, so thousands of runs can be suspended. */
export type HeapChanges = { length: number; offsets: Uint32Array; words: Int32Array };

const wordsOf = (bytes: Bytes): Int32Array => new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);

export function findChanges(base: Bytes, heap: Bytes): HeapChanges {
  const before = wordsOf(base);
  const after = wordsOf(heap);
  const offsets: number[] = [];
  for (let offset = 0; offset < after.length; offset += BLOCK_WORDS) {
    const end = offset + BLOCK_WORDS;
    let index = offset;
    if (offset < before.length) while (index < end && after[index] === before[index]) index++;
    else while (index < end && after[index] === 0) index++;
    if (index < end) offsets.push(offset);
  }
  const words = new Int32Array(offsets.length * BLOCK_WORDS);
  for (const [block, offset] of offsets.entries()) copyBlock(after, offset, words, block * BLOCK_WORDS);
  return { length: heap.length, offsets: Uint32Array.from(offsets), words };
}

/** `heap` holds the base, followed by zeros. */
export function applyChanges({ offsets, words }: HeapChanges, heap: Bytes): void {
  const target = wordsOf(heap);
  for (const [block, offset] of offsets.entries()) copyBlock(words, block * BLOCK_WORDS, target, offset);
}

function copyBlock(source: Int32Array, from: number, target: Int32Array, to: number): void {
  for (let index = 0; index < BLOCK_WORDS; index++) target[to + index] = source[from + index] as number;
}
