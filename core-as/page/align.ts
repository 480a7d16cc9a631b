// Matches units from the top down, and only among the children of matched parents. That is what keeps the "Delete"
// of one row from ever taking the ref of another's.

import { Nature, Outline } from "./outline";
import { ABSENT, filled, Table } from "./table";
import { mix } from "./texts";

/** What siblings are recognised by, from the surest to the least sure. */
enum Clue {
  Whole,
  Lead,
  Label,
  Identity,
  Controls,
  Role,
}

/** One page's part in the matching. */
class Side {
  readonly partner: StaticArray<i32>;
  /** The children of the parent in hand. */
  readonly children: i32[] = [];
  readonly table: Table;

  constructor(public outline: Outline) {
    this.partner = filled(outline.count, -1);
    this.table = new Table(outline.count);
  }

  enter(parent: i32): void {
    this.children.length = 0;
    const next = this.outline.nextSibling;
    for (let child = this.outline.firstChild[parent]; child >= 0; child = next[child]) this.children.push(child);
  }

  key(unit: i32, clue: Clue): u64 {
    const outline = this.outline;
    if (clue === Clue.Whole) return outline.whole[unit];
    if (clue === Clue.Lead) return outline.lead[unit];
    // An item's id is often just its position.
    if (outline.nature(unit) === Nature.Item) return 0;
    if (clue === Clue.Label) return outline.label[unit];
    if (clue === Clue.Identity) return outline.identity[unit];
    if (outline.nature(unit) !== Nature.Group) return 0;
    return clue === Clue.Controls ? outline.controls[unit] : outline.role[unit];
  }

  index(clue: Clue): void {
    this.table.reset(this.children.length);
    for (let i = 0; i < this.children.length; i++) this.table.note(this.key(this.children[i], clue), this.children[i]);
  }

  /** Whether look-alikes come before the text that tells them apart, as in "[Delete] Alice [Delete] Bob". */
  get leadsWithLookAlike(): bool {
    return this.isLookAlike(this.children[0]) && !this.isLookAlike(this.children[this.children.length - 1]);
  }

  isLookAlike(unit: i32): bool {
    return this.outline.lead[unit] === 0;
  }
}

class Aligner {
  private keys: StaticArray<u64>;
  private queued: StaticArray<i32>;

  constructor(
    private before: Side,
    private after: Side,
  ) {
    this.keys = new StaticArray<u64>(max(before.outline.count, after.outline.count));
    this.queued = new StaticArray<i32>(before.outline.count);
  }

  run(): StaticArray<i32> {
    const before = this.before;
    const after = this.after;
    this.pair(0, 0);
    for (let parent = 0; parent < after.outline.count; parent++) {
      const partner = after.partner[parent];
      if (partner < 0) continue;
      before.enter(partner);
      after.enter(parent);
      if (before.children.length === 0 || after.children.length === 0) continue;
      if (before.outline.whole[partner] === after.outline.whole[parent]) {
        for (let i = 0; i < after.children.length; i++) this.pair(before.children[i], after.children[i]);
        continue;
      }
      for (let clue = Clue.Whole; clue <= Clue.Role; clue++) this.pairUnique(clue);
      this.pairLookAlikes();
      this.pairByPlace();
    }
    return after.partner;
  }

  private pair(old: i32, fresh: i32): void {
    if (this.before.partner[old] >= 0 || this.after.partner[fresh] >= 0) return;
    this.before.partner[old] = fresh;
    this.after.partner[fresh] = old;
  }

  private pairUnique(clue: Clue): void {
    this.before.index(clue);
    this.after.index(clue);
    for (let i = 0; i < this.after.children.length; i++) {
      const unit = this.after.children[i];
      const key = this.after.key(unit, clue);
      const old = this.before.table.get(key);
      if (key !== 0 && old >= 0 && this.after.table.get(key) === unit) this.pair(old, unit);
    }
  }

  /** Pairs equal siblings that follow the same distinctive one, in order. */
  private pairLookAlikes(): void {
    const before = this.before;
    const after = this.after;
    const backwards = before.leadsWithLookAlike;
    const waiting = before.table;
    waiting.reset(before.children.length);
    this.anchor(before, backwards);
    for (let i = before.children.length - 1; i >= 0; i--) {
      const unit = before.children[i];
      if (before.partner[unit] >= 0) continue;
      this.queued[unit] = waiting.get(this.keys[i]);
      waiting.set(this.keys[i], unit);
    }
    this.anchor(after, backwards);
    for (let i = 0; i < after.children.length; i++) {
      const old = waiting.get(this.keys[i]);
      if (old === ABSENT) continue;
      this.pair(old, after.children[i]);
      if (before.partner[old] >= 0 && this.queued[old] !== ABSENT) waiting.set(this.keys[i], this.queued[old]);
    }
  }

  /** Keys each child by its own content and the nearest distinctive sibling on one side. */
  private anchor(side: Side, backwards: bool): void {
    const count = side.children.length;
    let anchor: u64 = 0;
    for (let step = 0; step < count; step++) {
      const i = backwards ? count - 1 - step : step;
      const unit = side.children[i];
      this.keys[i] = mix(anchor, side.outline.whole[unit]);
      // A matched sibling goes by its old lead, and anchors on both sides or on neither.
      const old = side === this.before ? unit : side.partner[unit];
      const lead = old >= 0 ? this.before.outline.lead[old] : side.outline.lead[unit];
      if (lead !== 0) anchor = lead;
    }
  }

  /** A passive unit that stands where one of its role stood is that unit, changed. */
  private pairByPlace(): void {
    const before = this.before.outline;
    const after = this.after.outline;
    let old = this.before.children[0];
    for (let i = 0; i < this.after.children.length; i++) {
      const unit = this.after.children[i];
      if (old >= 0 && after.nature(unit) === Nature.Passive && before.role[old] === after.role[unit]) {
        this.pair(old, unit);
      }
      if (this.after.partner[unit] >= 0) old = before.nextSibling[this.after.partner[unit]];
    }
  }
}

/** For each unit of `after`, its index in `before`, or -1. */
export function align(before: Outline, after: Outline): StaticArray<i32> {
  return new Aligner(new Side(before), new Side(after)).run();
}
