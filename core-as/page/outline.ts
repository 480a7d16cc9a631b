import { Bytes } from "../kernel/bytes";
import { filled, Table } from "./table";
import { mix, Texts } from "./texts";

export enum Nature {
  Passive,
  Active,
  Group,
  Item,
}

const NODE_SIZE = 8;

/** A page's tree, with the hashes by which its units can be recognised. A hash of 0 recognises nothing. */
export class Outline {
  readonly firstChild: StaticArray<i32>;
  readonly nextSibling: StaticArray<i32>;
  readonly role: StaticArray<u64>;
  /** Role and name. */
  readonly label: StaticArray<u64>;
  /** Role and identity. */
  readonly identity: StaticArray<u64>;
  /** Everything in the subtree. */
  readonly whole: StaticArray<u64>;
  /** The links and controls in the subtree, or 0. */
  readonly controls: StaticArray<u64>;
  /** Role, and the subtree's first label that is nowhere else on the page: the "Alice" of her row. */
  readonly lead: StaticArray<u64>;

  constructor(
    private nodes: usize,
    public count: i32,
    texts: Bytes,
  ) {
    this.firstChild = filled(count, -1);
    this.nextSibling = filled(count, -1);
    this.role = new StaticArray<u64>(count);
    this.label = new StaticArray<u64>(count);
    this.identity = new StaticArray<u64>(count);
    this.whole = new StaticArray<u64>(count);
    this.controls = new StaticArray<u64>(count);
    this.lead = new StaticArray<u64>(count);
    this.summarise(this.read(texts));
  }

  nature(unit: i32): Nature {
    return load<u8>(this.nodes + unit * NODE_SIZE, 4);
  }

  /** Returns which names hold letters. */
  private read(texts: Bytes): StaticArray<bool> {
    const reader = new Texts(texts);
    const worded = new StaticArray<bool>(this.count);
    for (let unit = 0; unit < this.count; unit++) {
      const role = reader.nextHash();
      const name = reader.nextHash();
      worded[unit] = reader.hadLetter;
      const identity = reader.nextHash();
      this.role[unit] = role;
      this.label[unit] = name ? mix(role, name) : 0;
      this.identity[unit] = identity ? mix(role, identity) : 0;
      this.whole[unit] = mix(mix(role, name), identity);
    }
    return worded;
  }

  private summarise(worded: StaticArray<bool>): void {
    const labels = new Table(this.count);
    for (let unit = 0; unit < this.count; unit++) labels.note(this.label[unit], unit);

    // Backwards, so that children are done before their parents and an earlier lead replaces a later one. Words are
    // preferred to bare numbers, which may be ranks that shift when a row is inserted.
    const leader = filled(this.count, -1);
    for (let unit = this.count - 1; unit > 0; unit--) {
      const isDistinctive = this.label[unit] !== 0 && labels.get(this.label[unit]) === unit;
      if (isDistinctive) leader[unit] = preferred(unit, leader[unit], worded);
      if (leader[unit] >= 0) this.lead[unit] = mix(this.role[unit], this.label[leader[unit]]);

      const parent = load<i32>(this.nodes + unit * NODE_SIZE);
      leader[parent] = preferred(leader[unit], leader[parent], worded);
      if (this.nature(unit) === Nature.Active) this.controls[unit] = this.whole[unit];
      if (this.controls[unit]) this.controls[parent] = mix(this.controls[parent], this.controls[unit]);
      this.whole[parent] = mix(this.whole[parent], this.whole[unit]);
      this.nextSibling[unit] = this.firstChild[parent];
      this.firstChild[parent] = unit;
    }
  }
}

function preferred(earlier: i32, later: i32, worded: StaticArray<bool>): i32 {
  if (earlier < 0 || later < 0) return max(earlier, later);
  return worded[earlier] || !worded[later] ? earlier : later;
}
