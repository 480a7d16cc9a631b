/** A view of bytes. `owner` keeps collected memory alive, and is null for memory that is managed by hand. */
export class Bytes {
  constructor(
    public owner: ArrayBuffer | null,
    public start: usize,
    public length: i32,
  ) {}

  static of(ascii: string): Bytes {
    return new Writer(ascii.length).ascii(ascii).bytes();
  }

  @inline
  at(index: i32): u8 {
    return load<u8>(this.start + index);
  }

  slice(from: i32, to: i32 = this.length): Bytes {
    return new Bytes(this.owner, this.start + from, to - from);
  }

  /** Orders bytewise, with a prefix first. */
  compare(other: Bytes): i32 {
    const order = memory.compare(this.start, other.start, min(this.length, other.length));
    return order !== 0 ? order : this.length - other.length;
  }

  equals(other: Bytes): bool {
    return this.length === other.length && this.startsWith(other);
  }

  startsWith(prefix: Bytes): bool {
    return this.length >= prefix.length && memory.compare(this.start, prefix.start, prefix.length) === 0;
  }

  is(ascii: string): bool {
    return this.length === ascii.length && this.holdsAt(0, ascii);
  }

  holdsAt(offset: i32, ascii: string): bool {
    if (offset + ascii.length > this.length) return false;
    for (let i = 0; i < ascii.length; i++) if (this.at(offset + i) !== codeAt(ascii, i)) return false;
    return true;
  }

  indexOf(byte: u8): i32 {
    for (let i = 0; i < this.length; i++) if (this.at(i) === byte) return i;
    return -1;
  }

  toString(): string {
    return String.UTF8.decodeUnsafe(this.start, this.length);
  }
}

function codeAt(ascii: string, index: i32): u8 {
  return load<u8>(changetype<usize>(ascii) + (index << 1));
}

/** A buffer that grows. */
export class Writer {
  buffer: ArrayBuffer;
  private capacity: i32;
  length: i32 = 0;

  constructor(capacity: i32 = 64) {
    this.buffer = changetype<ArrayBuffer>(__new(capacity, idof<ArrayBuffer>()));
    this.capacity = capacity;
  }

  /** Valid until the next write. */
  @inline
  get start(): usize {
    return changetype<usize>(this.buffer);
  }

  /** Appends `size` bytes for the caller to fill, and returns their address. */
  @inline
  claim(size: i32): usize {
    if (this.length + size > this.capacity) this.grow(size);
    const address = this.start + this.length;
    this.length += size;
    return address;
  }

  private grow(size: i32): void {
    this.capacity = max(this.capacity << 1, this.length + size);
    const grown = __new(this.capacity, idof<ArrayBuffer>());
    memory.copy(grown, this.start, this.length);
    this.buffer = changetype<ArrayBuffer>(grown);
  }

  @inline
  byte(value: u32): Writer {
    store<u8>(this.claim(1), value);
    return this;
  }

  raw(start: usize, length: i32): Writer {
    memory.copy(this.claim(length), start, length);
    return this;
  }

  append(bytes: Bytes): Writer {
    return this.raw(bytes.start, bytes.length);
  }

  ascii(text: string): Writer {
    const to = this.claim(text.length);
    for (let i = 0; i < text.length; i++) store<u8>(to + i, codeAt(text, i));
    return this;
  }

  hex(start: usize, length: i32): Writer {
    const to = this.claim(length << 1);
    for (let i = 0; i < length; i++) {
      const byte = load<u8>(start + i);
      store<u8>(to + (i << 1), codeAt(HEX_DIGITS, byte >> 4));
      store<u8>(to + (i << 1), codeAt(HEX_DIGITS, byte & 15), 1);
    }
    return this;
  }

  bytes(): Bytes {
    return new Bytes(this.buffer, this.start, this.length);
  }
}

const HEX_DIGITS = "0123456789abcdef";

/** A hex digit's value in either case, or -1. */
export function hexValue(byte: u32): i32 {
  if (byte - 0x30 < 10) return byte - 0x30;
  return (byte | 0x20) - 0x61 < 6 ? (byte | 0x20) - 0x57 : -1;
}

export const NO_BYTES = new Bytes(null, 0, 0);
