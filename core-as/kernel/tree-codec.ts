// One format for snapshots and witnesses: nodes in pre-order, each after its kind. docs/protocol.md has the layout.

import { Bytes, NO_BYTES, Writer } from "./bytes";
import { HASH_SIZE } from "./sha256";
import { MAX_BIT, MAX_TREE_KEY } from "./tree";
import { Kind, TreeNode } from "./tree-node";

/** With `touchedOnly`, what was not visited becomes a stub, and a value that was not read becomes its hash. */
export function writeTree(out: Writer, node: TreeNode | null, touchedOnly: bool): void {
  if (node === null) {
    out.byte(Kind.Empty);
  } else if (node.kind === Kind.Stub || (touchedOnly && !node.visited)) {
    out.byte(Kind.Stub).raw(node.hash(), HASH_SIZE);
  } else if (node.isBranch) {
    store<u16>(out.byte(Kind.Branch).claim(2), bswap<u16>(u16(node.bit)));
    writeTree(out, node.child(false), touchedOnly);
    writeTree(out, node.child(true), touchedOnly);
  } else if (node.kind === Kind.ClosedLeaf || (touchedOnly && !node.opened)) {
    node.hashValue(writeSized(out.byte(Kind.ClosedLeaf), node.keyStart, node.keyLength).claim(HASH_SIZE));
  } else {
    writeSized(out.byte(Kind.Leaf), node.keyStart, node.keyLength);
    writeSized(out, node.keyStart + node.keyLength, node.valueLength);
  }
}

/** The bytes that a whole tree takes. A buffer that grew to that size would leave several times as much behind. */
export function roomFor(node: TreeNode | null): i32 {
  if (node === null) return 1;
  if (node.isBranch) return 3 + roomFor(node.child(false)) + roomFor(node.child(true));
  return 9 + node.keyLength + node.valueLength;
}

/** By address, since nothing is collected during a call, and a view of each leaf would outweigh the snapshot. */
function writeSized(out: Writer, start: usize, length: i32): Writer {
  store<u32>(out.claim(4), bswap<u32>(length));
  return out.raw(start, length);
}

/** Reads untrusted bytes. Only the root's hash says whether they are the right tree. */
export class TreeReader {
  private offset: i32 = 0;
  private malformed: bool = false;
  /** Two views that every leaf reuses. */
  private key: Bytes = new Bytes(null, 0, 0);
  private value: Bytes = new Bytes(null, 0, 0);

  constructor(private bytes: Bytes) {}

  /** Whether all the bytes were read, and were trees. */
  get finished(): bool {
    return !this.malformed && this.offset === this.bytes.length;
  }

  tree(): TreeNode | null {
    if (this.offset >= this.bytes.length || this.bytes.at(this.offset) !== Kind.Empty) return this.node(-1);
    this.offset++;
    return null;
  }

  /** Bits rise on the way down, which bounds the recursion. */
  private node(parentBit: i32): TreeNode | null {
    const kind = this.number(1);
    if (kind === Kind.Branch) return this.branch(parentBit);
    if (kind === Kind.Stub) {
      const hash = this.take(this.value, HASH_SIZE);
      return this.malformed ? null : TreeNode.stub(hash.start);
    }
    const key = this.take(this.key, this.number(4));
    const value = this.take(this.value, kind === Kind.Leaf ? this.number(4) : HASH_SIZE);
    if ((kind !== Kind.Leaf && kind !== Kind.ClosedLeaf) || key.length > MAX_TREE_KEY) this.malformed = true;
    return this.malformed ? null : TreeNode.leaf(key, value, kind);
  }

  private branch(parentBit: i32): TreeNode | null {
    const bit = this.number(2);
    if (bit <= parentBit || bit > MAX_BIT) this.malformed = true;
    if (this.malformed) return null;
    const left = this.node(bit);
    if (left === null) return null;
    const right = this.node(bit);
    if (right !== null) return TreeNode.branch(bit, left, right);
    left.freeSubtree();
    return null;
  }

  private number(size: i32): i32 {
    if (!this.has(size)) return 0;
    let value = 0;
    for (let i = 0; i < size; i++) value = (value << 8) | this.bytes.at(this.offset++);
    return value;
  }

  private take(view: Bytes, length: i32): Bytes {
    if (!this.has(length)) return NO_BYTES;
    view.start = this.bytes.start + this.offset;
    view.length = length;
    this.offset += length;
    return view;
  }

  private has(length: i32): bool {
    if (length < 0 || length > this.bytes.length - this.offset) this.malformed = true;
    return !this.malformed;
  }
}
