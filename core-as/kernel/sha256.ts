// FIPS 180-4.

import { Bytes } from "./bytes";

export const HASH_SIZE = 32;

// biome-ignore format: eight constants to a line, as in the standard
const K = memory.data<u32>([
  0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
  0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
  0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
  0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
  0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
  0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
  0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
  0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
]);
const INITIAL = memory.data<u32>([
  0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
]);
const state = memory.data(HASH_SIZE);
const schedule = memory.data(256);
const tail = memory.data(128);
const digest = memory.data(HASH_SIZE);

/** Writes the digest of `length` bytes at `start` to `out`. */
export function sha256(start: usize, length: i32, out: usize): void {
  memory.copy(state, INITIAL, HASH_SIZE);
  const whole = length & ~63;
  for (let offset = 0; offset < whole; offset += 64) compress(start + offset);

  const rest = length - whole;
  const padded = rest < 56 ? 64 : 128;
  memory.fill(tail, 0, 128);
  memory.copy(tail, start + whole, rest);
  store<u8>(tail + rest, 0x80);
  store<u64>(tail + padded - 8, bswap<u64>(u64(length) << 3));
  for (let offset = 0; offset < padded; offset += 64) compress(tail + offset);

  for (let i = 0; i < HASH_SIZE; i += 4) store<u32>(out + i, bswap<u32>(load<u32>(state + i)));
}

/** The address of the digest, which lasts until the next call. */
export function sha256Of(bytes: Bytes): usize {
  sha256(bytes.start, bytes.length, digest);
  return digest;
}

/** The two halves of a round, as methods so that they can be inlined. */
class Round {
  @inline
  static t1(e: u32, f: u32, g: u32, h: u32, offset: usize): u32 {
    const choice = g ^ (e & (f ^ g));
    return h + load<u32>(K + offset) + load<u32>(schedule + offset) + choice + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25));
  }

  @inline
  static t2(a: u32, b: u32, c: u32): u32 {
    return (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + (b ^ ((a ^ b) & (b ^ c)));
  }
}

function compress(block: usize): void {
  for (let i: usize = 0; i < 64; i += 4) store<u32>(schedule + i, bswap<u32>(load<u32>(block + i)));
  for (let i: usize = schedule; i < schedule + 192; i += 4) {
    const x = load<u32>(i, 4);
    const y = load<u32>(i, 56);
    const mixed = (rotr(x, 7) ^ rotr(x, 18) ^ (x >> 3)) + (rotr(y, 17) ^ rotr(y, 19) ^ (y >> 10));
    store<u32>(i, load<u32>(i) + load<u32>(i, 36) + mixed, 64);
  }

  let a = load<u32>(state, 0);
  let b = load<u32>(state, 4);
  let c = load<u32>(state, 8);
  let d = load<u32>(state, 12);
  let e = load<u32>(state, 16);
  let f = load<u32>(state, 20);
  let g = load<u32>(state, 24);
  let h = load<u32>(state, 28);

  // Eight rounds at a time, so the variables change roles and never move.
  // biome-ignore format: one round to a line
  for (let i: usize = 0; i < 256; i += 32) {
    h = Round.t1(e, f, g, h, i);      d += h; h += Round.t2(a, b, c);
    g = Round.t1(d, e, f, g, i + 4);  c += g; g += Round.t2(h, a, b);
    f = Round.t1(c, d, e, f, i + 8);  b += f; f += Round.t2(g, h, a);
    e = Round.t1(b, c, d, e, i + 12); a += e; e += Round.t2(f, g, h);
    d = Round.t1(a, b, c, d, i + 16); h += d; d += Round.t2(e, f, g);
    c = Round.t1(h, a, b, c, i + 20); g += c; c += Round.t2(d, e, f);
    b = Round.t1(g, h, a, b, i + 24); f += b; b += Round.t2(c, d, e);
    a = Round.t1(f, g, h, a, i + 28); e += a; a += Round.t2(b, c, d);
  }

  store<u32>(state, load<u32>(state, 0) + a, 0);
  store<u32>(state, load<u32>(state, 4) + b, 4);
  store<u32>(state, load<u32>(state, 8) + c, 8);
  store<u32>(state, load<u32>(state, 12) + d, 12);
  store<u32>(state, load<u32>(state, 16) + e, 16);
  store<u32>(state, load<u32>(state, 20) + f, 20);
  store<u32>(state, load<u32>(state, 24) + g, 24);
  store<u32>(state, load<u32>(state, 28) + h, 28);
}
