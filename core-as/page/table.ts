import { mix } from "./texts";

export const ABSENT = -1;
const SEVERAL = -2;

/** A map from hashes to integers in two flat buffers, which can be emptied and used again without allocating. */
export class Table {
  private keys: StaticArray<u64>;
  private values: StaticArray<i32>;
  private mask: i32 = 0;

  constructor(capacity: i32) {
    this.keys = new StaticArray<u64>(slotsFor(capacity));
    this.values = new StaticArray<i32>(slotsFor(capacity));
    this.reset(capacity);
  }

  /** Empties it, at a cost that follows the number of keys expected next. */
  reset(expected: i32): void {
    this.mask = slotsFor(expected) - 1;
    this.values.fill(ABSENT, 0, this.mask + 1);
  }

  get(key: u64): i32 {
    return this.values[this.slotOf(key)];
  }

  set(key: u64, value: i32): void {
    const slot = this.slotOf(key);
    this.keys[slot] = key;
    this.values[slot] = value;
  }

  /** Sets a key's value, or `SEVERAL` if it has one already. */
  note(key: u64, value: i32): void {
    this.set(key, this.get(key) === ABSENT ? value : SEVERAL);
  }

  private slotOf(key: u64): i32 {
    let slot = i32(mix(0, key)) & this.mask;
    while (this.values[slot] !== ABSENT && this.keys[slot] !== key) slot = (slot + 1) & this.mask;
    return slot;
  }
}

function slotsFor(keys: i32): i32 {
  return 1 << (32 - clz(keys + (keys >> 1) + 1));
}

export function filled(length: i32, value: i32): StaticArray<i32> {
  return new StaticArray<i32>(length).fill(value);
}
