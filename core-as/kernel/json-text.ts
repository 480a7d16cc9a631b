// The lexical rules that reading and writing JSON share.

import { hexValue, Writer } from "./bytes";

export const QUOTE: u8 = 0x22;
export const COMMA: u8 = 0x2c;
export const MINUS: u8 = 0x2d;
export const COLON: u8 = 0x3a;
export const OPEN_ARRAY: u8 = 0x5b;
export const BACKSLASH: u8 = 0x5c;
export const CLOSE_ARRAY: u8 = 0x5d;
export const OPEN_OBJECT: u8 = 0x7b;
export const CLOSE_OBJECT: u8 = 0x7d;
const LETTER_U: u8 = 0x75;

const ESCAPE_LETTERS = '"\\bfnrt';
const ESCAPED = '"\\\b\f\n\r\t';

export function isDigit(byte: u32): bool {
  return byte - 0x30 < 10;
}

/** Writes one byte of a string's content as RFC 8785 spells it. */
export function writeEscaped(out: Writer, byte: u8): void {
  if (byte >= 0x20 && byte !== QUOTE && byte !== BACKSLASH) {
    out.byte(byte);
    return;
  }
  const short = ESCAPED.indexOf(String.fromCharCode(byte));
  if (short >= 0) out.byte(BACKSLASH).byte(ESCAPE_LETTERS.charCodeAt(short));
  else out.ascii(byte < 16 ? "\\u000" : "\\u00").ascii(byte.toString(16));
}

/** The UTF-16 unit that the escape at `at` stands for, or -1 if it is not one. */
export function escapedUnit(at: usize, end: usize): i32 {
  if (at + 2 > end || load<u8>(at) !== BACKSLASH) return -1;
  const letter = load<u8>(at, 1);
  if (letter === 0x2f) return letter;
  if (letter !== LETTER_U) {
    for (let i = 0; i < ESCAPED.length; i++) if (ESCAPE_LETTERS.charCodeAt(i) === letter) return ESCAPED.charCodeAt(i);
    return -1;
  }
  if (at + 6 > end) return -1;
  let unit = 0;
  for (let i = 2; i < 6; i++) unit = (unit << 4) | hexValue(load<u8>(at + i));
  return unit < 0 ? -1 : unit;
}

export function escapeLength(at: usize): usize {
  return load<u8>(at, 1) === LETTER_U ? 6 : 2;
}

const ONES: u64 = 0x0101010101010101;
const HIGH_BITS: u64 = 0x8080808080808080;

/** The first byte from `at` that is a quote, a backslash, a control or not ASCII. Strings are most of an entry. */
export function skipPlain(at: usize, end: usize): usize {
  for (; at + 8 <= end; at += 8) {
    const word = load<u64>(at);
    const below = (word - ONES * 0x20) | ((word ^ (ONES * QUOTE)) - ONES) | ((word ^ (ONES * BACKSLASH)) - ONES);
    const special = (below | word) & HIGH_BITS;
    if (special) return at + usize(ctz(special) >> 3);
  }
  for (; at < end; at++) {
    const byte = load<u8>(at);
    if (byte < 0x20 || byte >= 0x80 || byte === QUOTE || byte === BACKSLASH) break;
  }
  return at;
}

/** The length of the well-formed UTF-8 sequence at `at`, or 0. Unicode, table 3-7. */
export function sequenceLength(at: usize, end: usize): usize {
  const lead = load<u8>(at);
  const length: usize = lead < 0xc2 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : lead < 0xf5 ? 4 : 0;
  if (length === 0 || at + length > end) return 0;
  const second = load<u8>(at, 1);
  const least = lead === 0xe0 ? 0xa0 : lead === 0xf0 ? 0x90 : 0x80;
  const most = lead === 0xed ? 0x9f : lead === 0xf4 ? 0x8f : 0xbf;
  if (i32(second) < least || i32(second) > most) return 0;
  for (let i: usize = 2; i < length; i++) if ((load<u8>(at + i) & 0xc0) !== 0x80) return 0;
  return length;
}

/** Orders two canonical strings, given by their opening quotes, by UTF-16 code units as RFC 8785 requires. */
export function compareKeys(a: usize, b: usize): i32 {
  a++;
  b++;
  while (true) {
    const x = keyByte(a);
    const y = keyByte(b);
    if (x !== y) {
      // UTF-8 has the same order, except that surrogate pairs come before U+E000 to U+FFFF.
      const reversed = min(x, y) >= 0xee && min(x, y) < 0xf0 && max(x, y) >= 0xf0;
      return reversed ? y - x : x - y;
    }
    if (x < 0) return 0;
    const step = load<u8>(a) === BACKSLASH ? escapeLength(a) : 1;
    a += step;
    b += step;
  }
}

function keyByte(at: usize): i32 {
  const byte = load<u8>(at);
  return byte === QUOTE ? -1 : byte === BACKSLASH ? escapedUnit(at, at + 6) : byte;
}
