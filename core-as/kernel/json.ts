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
import { HASH_SIZE, sha256Of } from "./sha256";

/** Canonical JSON text. Asking for what is not there gives `ABSENT` or an empty value, never a trap. */
export class Json extends Bytes {
  /** Found on first use. */
  private children: Array<Json> | null = null;
  /** For a member's value: the length of its key, which lies before it with a colon between. */
  private keyLength: i32 = 0;

  static written(writer: Writer): Json {
    return new Json(writer.buffer, writer.start, writer.length);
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

  /** The hash at an address, as a string of hex. */
  static digest(address: usize): Json {
    return Json.written(new Writer(2 * HASH_SIZE + 2).byte(QUOTE).hex(address, HASH_SIZE).byte(QUOTE));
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
    return this.isObject ? this.split().length : 0;
  }

  keyAt(index: i32): Json {
    const value = this.split()[index];
    return new Json(this.owner, value.keyStart, value.keyLength);
  }

  valueAt(index: i32): Json {
    return this.split()[index];
  }

  get(key: string): Json {
    if (!this.isObject) return ABSENT;
    const children = this.split();
    for (let i = 0; i < children.length; i++) if (unchecked(children[i]).hasKey(key)) return unchecked(children[i]);
    return ABSENT;
  }

  /** This object without those members. */
  without(keys: Array<string>): Json {
    const out = new Writer(this.length).byte(OPEN_OBJECT);
    for (let i = 0; i < this.size; i++) {
      const value = this.valueAt(i);
      let kept = true;
      for (let k = 0; kept && k < keys.length; k++) kept = !value.hasKey(keys[k]);
      if (kept) (out.length > 1 ? out.byte(COMMA) : out).raw(value.keyStart, value.keyLength + 1 + value.length);
    }
    return Json.written(out.byte(CLOSE_OBJECT));
  }

  /** Its SHA-256, as a string of hex. */
  hash(): Json {
    return Json.digest(sha256Of(this));
  }

  @inline
  private get keyStart(): usize {
    return this.start - this.keyLength - 1;
  }

  @inline
  private hasKey(key: string): bool {
    return this.keyLength === key.length + 2 && this.holdsAt(-this.keyLength, key);
  }

  /** An array's items, or an object's values. */
  private split(): Array<Json> {
    if (this.children !== null) return this.children!;
    const children = new Array<Json>(0);
    const close = this.start + this.length - 1;
    for (let at = this.start + 1; at < close; ) {
      const start = this.isObject ? endOfValue(at, close) + 1 : at;
      const child = new Json(this.owner, start, i32(endOfValue(start, close) - start));
      if (this.isObject) child.keyLength = i32(start - at) - 1;
      children.push(child);
      at = start + child.length + 1;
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

class Member {
  next: Member | null = null;

  constructor(
    public key: string,
    public value: Json,
  ) {}
}

/** Builds an object from members given in any order. Keys are plain ASCII, and absent values are left out. */
export class ObjectBuilder {
  private first: Member | null = null;
  private newest: Member | null = null;
  private size: i32 = 2;

  set(key: string, value: Json): ObjectBuilder {
    if (!value.exists) return this;
    // Callers mostly give members in order, so the search begins at the newest where it can.
    let before = this.newest !== null && this.newest!.key < key ? this.newest : null;
    let after = before !== null ? before.next : this.first;
    while (after !== null && after.key < key) {
      before = after;
      after = after.next;
    }

    const member = new Member(key, value);
    member.next = after;
    if (before !== null) before.next = member;
    else this.first = member;
    this.newest = member;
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
    let member = this.first;
    while (member !== null) {
      if (member !== this.first) out.byte(COMMA);
      out.byte(QUOTE).ascii(member.key).byte(QUOTE).byte(COLON).append(member.value);
      member = member.next;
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
const FALSE = Json.view(Bytes.of("false"));
export const EMPTY_ARRAY = Json.view(Bytes.of("[]"));
export const EMPTY_OBJECT = Json.view(Bytes.of("{}"));
