// Reading and building canonical JSON. A value is its own bytes, so hashing, storing and embedding it need no encoding.

import { Bytes, NO_BYTES, Writer } from "./bytes";
import {
  BACKSLASH,
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  escapedUnit,
  escapeLength,
  isDigit,
  MINUS,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
  skipPlain,
  writeEscaped,
} from "./json-text";
import { sha256Hex } from "./sha256";

/** Canonical JSON text. Asking for what is not there gives `ABSENT` or an empty value, never a trap. */
export class Json extends Bytes {
  /** An array's items, or an object's keys and values in turn. Found on first use. */
  private children: Array<Json> | null = null;

  static written(writer: Writer): Json {
    return Json.view(writer.bytes());
  }

  /** Takes bytes that are known to be canonical. */
  static view(bytes: Bytes): Json {
    return new Json(bytes.owner, bytes.start, bytes.length);
  }

  /** The value that starts at an address. It does not keep that memory alive. */
  static at(start: usize, limit: usize): Json {
    return new Json(null, start, i32(endOfValue(start, limit) - start));
  }

  static string(content: Bytes): Json {
    const out = new Writer(content.length + 2).byte(QUOTE);
    const end = content.start + content.length;
    for (let at = content.start; at < end; at++) {
      const special = skipPlain(at, end);
      out.raw(at, i32(special - at));
      at = special;
      if (at < end) writeEscaped(out, load<u8>(at));
    }
    return Json.written(out.byte(QUOTE));
  }

  static text(content: string): Json {
    const encoded = String.UTF8.encode(content);
    return Json.string(new Bytes(encoded, changetype<usize>(encoded), encoded.byteLength));
  }

  static integer(value: i64): Json {
    return Json.view(Bytes.of(value.toString()));
  }

  static boolean(value: bool): Json {
    return value ? TRUE : FALSE;
  }

  static array(items: Array<Json>): Json {
    const out = new Writer().byte(OPEN_ARRAY);
    for (let i = 0; i < items.length; i++) (i > 0 ? out.byte(COMMA) : out).append(items[i]);
    return Json.written(out.byte(CLOSE_ARRAY));
  }

  get exists(): bool {
    return this.length > 0;
  }

  get isString(): bool {
    return this.exists && this.at(0) === QUOTE;
  }

  get isInteger(): bool {
    return this.exists && (isDigit(this.at(0)) || this.at(0) === MINUS);
  }

  get isArray(): bool {
    return this.exists && this.at(0) === OPEN_ARRAY;
  }

  get isObject(): bool {
    return this.exists && this.at(0) === OPEN_OBJECT;
  }

  get isTrue(): bool {
    return this.is("true");
  }

  or(fallback: Json): Json {
    return this.exists ? this : fallback;
  }

  /** Whether this is that string, which must need no escapes. */
  says(ascii: string): bool {
    return this.length === ascii.length + 2 && this.isString && this.holdsAt(1, ascii);
  }

  /** A string's content, in UTF-8. */
  content(): Bytes {
    if (!this.isString) return NO_BYTES;
    const spelled = this.slice(1, this.length - 1);
    if (spelled.indexOf(BACKSLASH) < 0) return spelled;
    const out = new Writer(spelled.length);
    const end = spelled.start + spelled.length;
    for (let at = spelled.start; at < end; ) {
      const escaped = load<u8>(at) === BACKSLASH;
      out.byte(escaped ? escapedUnit(at, end) : load<u8>(at));
      at += escaped ? escapeLength(at) : 1;
    }
    return out.bytes();
  }

  asString(): string {
    return this.content().toString();
  }

  asInteger(fallback: i64 = 0): i64 {
    if (!this.isInteger) return fallback;
    const negative = this.at(0) === MINUS;
    let value: i64 = 0;
    for (let i = i32(negative); i < this.length; i++) value = value * 10 + this.at(i) - 0x30;
    return negative ? -value : value;
  }

  items(): Array<Json> {
    return this.isArray ? this.split() : [];
  }

  includes(item: Json): bool {
    const items = this.items();
    for (let i = 0; i < items.length; i++) if (items[i].equals(item)) return true;
    return false;
  }

  /** The number of an object's members. */
  get size(): i32 {
    return this.isObject ? this.split().length >> 1 : 0;
  }

  keyAt(index: i32): Json {
    return this.split()[index << 1];
  }

  valueAt(index: i32): Json {
    return this.split()[(index << 1) + 1];
  }

  get(key: string): Json {
    if (!this.isObject) return ABSENT;
    const children = this.split();
    for (let i = 0; i < children.length; i += 2) if (unchecked(children[i]).says(key)) return children[i + 1];
    return ABSENT;
  }

  /** This object without one member. */
  without(key: string): Json {
    const value = this.get(key);
    if (!value.exists) return this;
    let from = i32(value.start - this.start) - key.length - 3;
    let to = i32(value.start - this.start) + value.length;
    if (this.at(to) === COMMA) to++;
    else if (from > 1) from--;
    return Json.written(new Writer(this.length).raw(this.start, from).raw(this.start + to, this.length - to));
  }

  /** Its SHA-256, as a string of hex. */
  hash(): Json {
    return Json.string(sha256Hex(this));
  }

  private split(): Array<Json> {
    if (this.children !== null) return this.children!;
    const children: Json[] = [];
    const close = this.start + this.length - 1;
    for (let at = this.start + 1; at < close; ) {
      const end = endOfValue(at, close);
      children.push(new Json(this.owner, at, i32(end - at)));
      at = end + 1;
    }
    this.children = children;
    return children;
  }
}

function endOfValue(at: usize, limit: usize): usize {
  for (let depth = 0; at < limit; at++) {
    const byte = load<u8>(at);
    if (byte === QUOTE) {
      for (at = skipPlain(at + 1, limit); at < limit && load<u8>(at) !== QUOTE; at = skipPlain(at, limit)) {
        at += load<u8>(at) === BACKSLASH ? 2 : 1;
      }
    } else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) depth++;
    else if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) depth--;
    else if (depth === 0 && (byte === COMMA || byte === COLON)) return at;
  }
  return limit;
}

/** Builds an object from members given in any order. Keys are plain ASCII, and absent values are left out. */
export class ObjectBuilder {
  private keys: Array<string> = [];
  private values: Array<Json> = [];
  private size: i32 = 2;

  set(key: string, value: Json): ObjectBuilder {
    if (!value.exists) return this;
    let place = this.keys.push(key) - 1;
    this.values.push(value);
    for (; place > 0 && this.keys[place - 1] > key; place--) {
      this.keys[place] = this.keys[place - 1];
      this.values[place] = this.values[place - 1];
    }
    this.keys[place] = key;
    this.values[place] = value;
    this.size += key.length + value.length + 4;
    return this;
  }

  setText(key: string, value: string): ObjectBuilder {
    return this.set(key, Json.text(value));
  }

  /** Takes the member of that name from another object. */
  copy(key: string, from: Json): ObjectBuilder {
    return this.set(key, from.get(key));
  }

  build(): Json {
    const out = new Writer(this.size).byte(OPEN_OBJECT);
    for (let i = 0; i < this.keys.length; i++) {
      if (i > 0) out.byte(COMMA);
      out.byte(QUOTE).ascii(this.keys[i]).byte(QUOTE).byte(COLON).append(this.values[i]);
    }
    return Json.written(out.byte(CLOSE_OBJECT));
  }
}

export function object(): ObjectBuilder {
  return new ObjectBuilder();
}

export const ABSENT = new Json(null, 0, 0);
export const NULL = Json.view(Bytes.of("null"));
export const TRUE = Json.view(Bytes.of("true"));
export const FALSE = Json.view(Bytes.of("false"));
export const EMPTY_ARRAY = Json.view(Bytes.of("[]"));
export const EMPTY_OBJECT = Json.view(Bytes.of("{}"));
