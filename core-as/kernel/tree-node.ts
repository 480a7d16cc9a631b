// Nodes live outside the collector, whose work would otherwise grow with the state.

import { Bytes, Writer } from "./bytes";
import { HASH_SIZE, sha256 } from "./sha256";

/** The first three are also the tags that begin each hash. The last two stand in for what a witness leaves out. */
export enum Kind {
  Leaf = 0,
  Branch = 1,
  Empty = 2,
  /** A leaf with its value's hash in place of the value. */
  ClosedLeaf = 3,
  /** A subtree known only by its hash. */
  Stub = 4,
}

const preimage = memory.data(3 + 2 * HASH_SIZE);
export const EMPTY_HASH = memory.data(HASH_SIZE);
store<u8>(preimage, Kind.Empty);
sha256(preimage, 1, EMPTY_HASH);

/** Followed in memory by its hash, and on a leaf by its key and value. */
@unmanaged
export class TreeNode {
  kind: u8;
  hashed: bool;
  /** Made since the tree began to be watched, so no part of the witness. */
  fresh: bool;
  /** While a witness is being made: whether the node was reached, and whether a leaf's value was read. */
  visited: bool;
  opened: bool;
  /** A branch's critical bit, or a leaf's key length. */
  private position: u16;
  /** A branch's children, or a leaf's value length. */
  private first: usize;
  private second: usize;

  private static allocate(kind: Kind, position: i32, extra: i32): TreeNode {
    const address = heap.alloc(offsetof<TreeNode>() + HASH_SIZE + extra);
    memory.fill(address, 0, offsetof<TreeNode>());
    const node = changetype<TreeNode>(address);
    node.kind = u8(kind);
    node.position = u16(position);
    return node;
  }

  static leaf(key: Bytes, value: Bytes, kind: Kind = Kind.Leaf): TreeNode {
    const node = TreeNode.allocate(kind, key.length, key.length + value.length);
    node.first = value.length;
    memory.copy(node.keyStart, key.start, key.length);
    memory.copy(node.keyStart + key.length, value.start, value.length);
    return node;
  }

  static branch(bit: i32, left: TreeNode, right: TreeNode): TreeNode {
    const node = TreeNode.allocate(Kind.Branch, bit, 0);
    node.setChild(false, left);
    node.setChild(true, right);
    return node;
  }

  static stub(hash: usize): TreeNode {
    const node = TreeNode.allocate(Kind.Stub, 0, 0);
    memory.copy(node.hashStart, hash, HASH_SIZE);
    node.hashed = true;
    return node;
  }

  @inline
  get isBranch(): bool {
    return this.kind === Kind.Branch;
  }

  @inline
  get bit(): i32 {
    return this.position;
  }

  @inline
  child(right: bool): TreeNode {
    return changetype<TreeNode>(right ? this.second : this.first);
  }

  setChild(right: bool, child: TreeNode): void {
    if (right) this.second = changetype<usize>(child);
    else this.first = changetype<usize>(child);
    this.hashed = false;
  }

  /** Valid until the node is freed, as is `value`. */
  get key(): Bytes {
    return new Bytes(null, this.keyStart, this.position);
  }

  get value(): Bytes {
    return new Bytes(null, this.keyStart + this.position, i32(this.first));
  }

  get keyLength(): i32 {
    return this.position;
  }

  get valueLength(): i32 {
    return i32(this.first);
  }

  /** Writes the SHA-256 of a leaf's value to `out`. */
  hashValue(out: usize): void {
    const start = this.keyStart + this.position;
    if (this.kind === Kind.ClosedLeaf) memory.copy(out, start, HASH_SIZE);
    else sha256(start, i32(this.first), out);
  }

  /** The address of its hash, which is computed only after a change. */
  hash(): usize {
    if (this.hashed) return this.hashStart;
    if (this.isBranch) {
      const left = this.child(false).hash();
      const right = this.child(true).hash();
      store<u8>(preimage, Kind.Branch);
      store<u16>(preimage, bswap<u16>(u16(this.bit)), 1);
      memory.copy(preimage + 3, left, HASH_SIZE);
      memory.copy(preimage + 3 + HASH_SIZE, right, HASH_SIZE);
      sha256(preimage, 3 + 2 * HASH_SIZE, this.hashStart);
    } else {
      leafPreimage.length = 0;
      this.hashValue(leafPreimage.byte(Kind.Leaf).claim(HASH_SIZE));
      leafPreimage.raw(this.keyStart, this.position);
      sha256(leafPreimage.start, leafPreimage.length, this.hashStart);
    }
    this.hashed = true;
    return this.hashStart;
  }

  free(): void {
    heap.free(changetype<usize>(this));
  }

  freeSubtree(): void {
    if (this.isBranch) {
      this.child(false).freeSubtree();
      this.child(true).freeSubtree();
    }
    this.free();
  }

  @inline
  private get hashStart(): usize {
    return changetype<usize>(this) + offsetof<TreeNode>();
  }

  @inline
  get keyStart(): usize {
    return this.hashStart + HASH_SIZE;
  }
}

const leafPreimage = new Writer();
