import { Bytes } from "../kernel/bytes";
import { BREAK, fold, isUnspaced, SILENT } from "./fold";

const LONGEST = 32;

/** A word's folded characters. */
export class Word {
  readonly codes: StaticArray<u32> = new StaticArray<u32>(LONGEST);
  length: i32 = 0;

  @inline
  at(index: i32): u32 {
    return unchecked(this.codes[index]);
  }

  @inline
  push(code: u32): void {
    if (this.length < LONGEST) store<u32>(changetype<usize>(this.codes) + (this.length++ << 2), code);
  }

  copy(other: Word): void {
    this.length = 0;
    for (let i = 0; i < other.length; i++) this.push(other.at(i));
  }

  slice(from: i32, to: i32 = this.length): Word {
    const copy = new Word();
    for (let i = from; i < to; i++) copy.push(this.at(i));
    return copy;
  }

  /** How many characters of `other`, from its start, stand at this offset. */
  @inline
  shared(other: Word, offset: i32 = 0): i32 {
    const most = min(this.length - offset, other.length);
    let count = 0;
    while (count < most && this.at(offset + count) === other.at(count)) count++;
    return count;
  }

  equals(other: Word): bool {
    return this.length === other.length && this.shared(other) === this.length;
  }

  contains(other: Word): bool {
    for (let offset = this.length - other.length; offset >= 0; offset--) {
      if (this.shared(other, offset) === other.length) return true;
    }
    return false;
  }
}

/** Splits UTF-8 into words. In a script without spaces, each character makes a word with the one before it. */
export class Words {
  /** Overwritten by `next`. */
  readonly word: Word = new Word();
  private at: usize;
  private end: usize;
  private previous: u32 = 0;

  constructor(text: Bytes) {
    this.at = text.start;
    this.end = text.start + text.length;
  }

  /** Reads a word. At the end of a text it returns false, and the next call starts on the following text. */
  next(): bool {
    const word = this.word;
    word.length = 0;
    while (this.at < this.end) {
      const start = this.at;
      const raw = this.decode();
      const code = fold(raw);
      if (code === SILENT) continue;
      const isPaired = isUnspaced(code);
      if (word.length > 0 && (raw === 0 || isPaired)) {
        this.at = start;
        return true;
      }
      if (isPaired && this.previous) word.push(this.previous);
      this.previous = isPaired ? code : 0;
      if (raw === 0) return false;
      if (code !== BREAK) word.push(code);
      if (raw === 0xdf) word.push(code); // ß is ss
      if (isPaired || (code === BREAK && word.length > 0)) return true;
    }
    return word.length > 0;
  }

  @inline
  private decode(): u32 {
    const first: u32 = load<u8>(this.at++);
    if (first < 0x80) return first;
    const following = first < 0xe0 ? 1 : first < 0xf0 ? 2 : 3;
    let code = first & (0x3f >> following);
    for (let i = 0; i < following; i++) code = (code << 6) | (load<u8>(this.at++) & 0x3f);
    return code;
  }
}

export function wordsOf(text: Bytes): Word[] {
  const reader = new Words(text);
  const words: Word[] = [];
  while (reader.next()) words.push(reader.word.slice(0));
  return words;
}
