import { Bytes } from "../kernel/bytes";

/** Folds a value into a hash. At 64 bits, two units of the largest page are most unlikely to collide. */
export function mix(hash: u64, value: u64): u64 {
  const product = (rotl<u64>(hash, 23) ^ value) * 0x9e3779b97f4a7c15 + 1;
  return product ^ (product >> 32);
}

/** Reads zero-terminated strings, one after another. */
export class Texts {
  private at: usize;
  /** Whether the last string held a letter, counting all outside ASCII as letters. */
  hadLetter: bool = false;

  constructor(bytes: Bytes) {
    this.at = bytes.start;
  }

  /** The next string's hash, which is 0 for an empty one. */
  nextHash(): u64 {
    let hash: u64 = 0;
    let hadLetter = false;
    let at = this.at;
    for (let byte: u32 = load<u8>(at++); byte !== 0; byte = load<u8>(at++)) {
      hash = (hash ^ byte) * 0x100000001b3 + 1;
      if (byte >= 0x80 || (byte | 0x20) - 0x61 < 26) hadLetter = true;
    }
    this.at = at;
    this.hadLetter = hadLetter;
    return hash;
  }
}

export function hashesOf(texts: Bytes, count: i32): StaticArray<u64> {
  const reader = new Texts(texts);
  const hashes = new StaticArray<u64>(count);
  for (let i = 0; i < count; i++) hashes[i] = reader.nextHash();
  return hashes;
}
