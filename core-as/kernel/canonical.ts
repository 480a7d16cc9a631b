// RFC 8785, restricted to safe integers and well-formed strings. Nothing is dropped or rounded: it is refused.

import { Bytes, Writer } from "./bytes";
import { fault } from "./fault";
import { ABSENT, Json, object } from "./json";
import {
  BACKSLASH,
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  compareKeys,
  escapedUnit,
  escapeLength,
  isDigit,
  MINUS,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
  sequenceLength,
  skipPlain,
  writeEscaped,
} from "./json-text";

/** How deeply a caller's or a dApp's value may nest. An entry wraps such values, so it gets more. */
export const VALUE_DEPTH = 100;
export const ENTRY_DEPTH = 128;
const MAX_SAFE_INTEGER: u64 = 9007199254740991;

/** A value, or the fault that stands in its place. */
export class Checked {
  constructor(
    public value: Json,
    public fault: Json = ABSENT,
  ) {}

  static failed(fault: Json): Checked {
    return new Checked(ABSENT, fault);
  }

  get ok(): bool {
    return !this.fault.exists;
  }
}

export function canonicalize(text: Bytes, depth: i32 = VALUE_DEPTH): Checked {
  return new Canonicalizer(text).run(depth);
}

/** Where a member's text lies in the output, while its object is being sorted. */
class Member {
  constructor(
    public start: usize,
    public length: i32,
  ) {}
}

/** Output offsets of the members of every object that is open. */
const memberStarts: i32[] = [];

class Canonicalizer {
  private at: usize;
  private end: usize;
  private out: Writer;
  private problem: string = "syntax";
  private path: string = "";

  constructor(private text: Bytes) {
    this.at = text.start;
    this.end = text.start + text.length;
    this.out = new Writer(text.length);
  }

  run(depth: i32): Checked {
    memberStarts.length = 0;
    if (this.value(depth) && this.peek() < 0) return new Checked(Json.written(this.out));
    const path = Json.text(this.path.startsWith(".") ? this.path.slice(1) : this.path);
    const data = object().set("path", path).setText("problem", this.problem);
    if (this.problem === "syntax") data.set("offset", Json.integer(this.at - this.text.start));
    return Checked.failed(fault("invalid_json", data));
  }

  /** The next byte that is not white space, or -1 at the end. */
  private peek(): i32 {
    for (; this.at < this.end; this.at++) {
      const byte = load<u8>(this.at);
      if (byte > 0x20 || (byte !== 0x20 && byte !== 0x0a && byte !== 0x0d && byte !== 0x09)) return byte;
    }
    return -1;
  }

  /** Copies the next byte if it is the expected one. */
  private take(expected: u8): bool {
    if (this.peek() !== expected) return false;
    this.out.byte(expected);
    this.at++;
    return true;
  }

  private refuse(problem: string): bool {
    this.problem = problem;
    return false;
  }

  private value(depth: i32): bool {
    const first = this.peek();
    if (first === QUOTE) return this.string();
    if (first === MINUS || isDigit(first)) return this.number();
    if (first !== OPEN_OBJECT && first !== OPEN_ARRAY) {
      return this.literal("null") || this.literal("true") || this.literal("false");
    }
    if (depth === 0) return this.refuse("depth");
    return first === OPEN_OBJECT ? this.object(depth - 1) : this.array(depth - 1);
  }

  private literal(word: string): bool {
    if (!this.text.holdsAt(i32(this.at - this.text.start), word)) return false;
    this.out.ascii(word);
    this.at += word.length;
    return true;
  }

  private array(depth: i32): bool {
    this.take(OPEN_ARRAY);
    if (this.take(CLOSE_ARRAY)) return true;
    let index = 0;
    do {
      if (!this.value(depth)) {
        this.path = "[" + index.toString() + "]" + this.path;
        return false;
      }
      index++;
    } while (this.take(COMMA));
    return this.take(CLOSE_ARRAY);
  }

  private object(depth: i32): bool {
    this.take(OPEN_OBJECT);
    if (this.take(CLOSE_OBJECT)) return true;
    const first = memberStarts.length;
    let sorted = true;
    let previous = -1;
    do {
      const start = this.out.length;
      if (this.peek() !== QUOTE || !this.string() || !this.take(COLON)) return false;
      if (!this.value(depth)) return this.blameMember(this.out.start + start);
      if (previous >= 0 && compareKeys(this.out.start + previous, this.out.start + start) >= 0) sorted = false;
      memberStarts.push(start);
      previous = start;
    } while (this.take(COMMA));
    if (!sorted && !this.sortMembers(first)) return false;
    memberStarts.length = first;
    return this.take(CLOSE_OBJECT);
  }

  private blameMember(key: usize): bool {
    this.path = "." + Json.at(key, this.out.start + this.out.length).asString() + this.path;
    return false;
  }

  private sortMembers(first: i32): bool {
    const from = memberStarts[first];
    const unsorted = new Writer(this.out.length - from).raw(this.out.start + from, this.out.length - from);
    const members = new StaticArray<Member>(memberStarts.length - first);
    for (let i = 0; i < members.length; i++) {
      const start = memberStarts[first + i];
      const end = i + 1 < members.length ? memberStarts[first + i + 1] - 1 : this.out.length;
      members[i] = new Member(unsorted.start + start - from, end - start);
    }
    members.sort((a: Member, b: Member): i32 => compareKeys(a.start, b.start));

    this.out.length = from;
    for (let i = 0; i < members.length; i++) {
      if (i > 0) this.out.byte(COMMA);
      this.out.raw(members[i].start, members[i].length);
      if (i > 0 && compareKeys(members[i - 1].start, members[i].start) === 0) {
        this.blameMember(this.out.start + this.out.length - members[i].length);
        return this.refuse("duplicate");
      }
    }
    return true;
  }

  private string(): bool {
    let copied = this.at++;
    while (true) {
      this.at = skipPlain(this.at, this.end);
      if (this.at === this.end) return false;
      const byte = load<u8>(this.at);
      if (byte === QUOTE) break;
      if (byte < 0x20) return false;
      if (byte === BACKSLASH) {
        this.out.raw(copied, i32(this.at - copied));
        if (!this.escape()) return false;
        copied = this.at;
      } else {
        const length = sequenceLength(this.at, this.end);
        if (length === 0) return this.refuse("encoding");
        this.at += length;
      }
    }
    this.at++;
    this.out.raw(copied, i32(this.at - copied));
    return true;
  }

  private escape(): bool {
    let point = escapedUnit(this.at, this.end);
    if (point < 0) return false;
    this.at += escapeLength(this.at);
    if (point < 0x80) {
      writeEscaped(this.out, u8(point));
      return true;
    }
    if ((point & 0xf800) === 0xd800) {
      const low = escapedUnit(this.at, this.end);
      if (point >= 0xdc00 || low < 0xdc00 || low > 0xdfff) return this.refuse("surrogate");
      point = 0x10000 + ((point & 0x3ff) << 10) + (low & 0x3ff);
      this.at += 6;
    }
    const encoded = String.UTF8.encode(String.fromCodePoint(point));
    this.out.raw(changetype<usize>(encoded), encoded.byteLength);
    return true;
  }

  /** Passes over digits, and returns how many. */
  private digits(): i32 {
    const from = this.at;
    while (this.at < this.end && isDigit(load<u8>(this.at))) this.at++;
    return i32(this.at - from);
  }

  private skip(byte: u8): bool {
    const found = this.at < this.end && load<u8>(this.at) === byte;
    if (found) this.at++;
    return found;
  }

  /** Any spelling of an exact safe integer is accepted, such as `56.0` or `1e3`. */
  private number(): bool {
    const negative = this.skip(MINUS);
    const start = this.at;
    const whole = this.digits();
    if (whole === 0 || (whole > 1 && load<u8>(start) === 0x30)) return false;
    if (this.skip(0x2e) && this.digits() === 0) return false;
    const end = this.at;

    let exponent: i64 = 0;
    if (this.skip(0x65) || this.skip(0x45)) {
      const sign = this.skip(MINUS) ? -1 : 1;
      if (sign > 0) this.skip(0x2b);
      let digit = this.at;
      if (this.digits() === 0) return false;
      for (; digit < this.at; digit++) exponent = min<i64>(exponent * 10 + load<u8>(digit) - 0x30, i32.MAX_VALUE);
      exponent *= sign;
    }

    // `places` counts the digits still to come before the point.
    let places = exponent + whole;
    let value: u64 = 0;
    for (let at = start; at < end || (places > 0 && value > 0); at++) {
      const byte: u8 = at < end ? load<u8>(at) : 0x30;
      if (byte === 0x2e) continue;
      if (places-- > 0) value = value * 10 + byte - 0x30;
      else if (byte !== 0x30) return this.refuse("float");
      if (value > MAX_SAFE_INTEGER) return this.refuse("range");
    }
    if (negative && value > 0) this.out.byte(MINUS);
    this.out.ascii(value.toString());
    return true;
  }
}
