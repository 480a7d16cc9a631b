// A Merkle crit-bit tree: ordered, and shaped by its keys alone, whatever order they came in.
// A key is read as nine bits a byte, a 1 and then the byte's own, so that no key is a prefix of another.

import { Bytes } from "./bytes";
import { EMPTY_HASH, Kind, TreeNode } from "./tree-node";

const BITS_PER_BYTE = 9;
const SAME_KEY = i32.MAX_VALUE;

/** Bounds the tree's depth: a space's name, a zero byte and a key. */
export const MAX_TREE_KEY = 64 + 1 + 512;
export const MAX_BIT = (MAX_TREE_KEY + 1) * BITS_PER_BYTE;

function bitAt(key: Bytes, bit: i32): bool {
  const index = bit / BITS_PER_BYTE;
  return index < key.length && ((0x100 | u32(key.at(index))) & (0x100 >> (bit % BITS_PER_BYTE))) !== 0;
}

function criticalBit(a: Bytes, b: Bytes): i32 {
  const shared = min(a.length, b.length);
  for (let i = 0; i < shared; i++) {
    const difference = u32(a.at(i) ^ b.at(i));
    if (difference) return i * BITS_PER_BYTE + clz(difference) - 23;
  }
  return a.length === b.length ? SAME_KEY : shared * BITS_PER_BYTE;
}

export class Tree {
  /** Set on touching something that a witness left out. */
  incomplete: bool = false;
  /** While a witness is being made, changes copy their path, so that the tree at `watchedRoot` stays as it was. */
  watching: bool = false;
  watchedRoot: TreeNode | null = null;

  constructor(public root: TreeNode | null = null) {}

  hash(): usize {
    return this.root === null ? EMPTY_HASH : this.root!.hash();
  }

  /** The value under a key, valid until the tree changes. */
  get(key: Bytes): Bytes | null {
    const leaf = this.nearestLeaf(key);
    return leaf !== null && leaf.key.equals(key) ? this.open(leaf) : null;
  }

  open(leaf: TreeNode): Bytes | null {
    leaf.opened = this.watching;
    if (leaf.kind === Kind.Leaf) return leaf.value;
    this.incomplete = true;
    return null;
  }

  put(key: Bytes, value: Bytes): void {
    const nearest = this.nearestLeaf(key);
    if (this.incomplete) return;
    const leaf = this.adopt(TreeNode.leaf(key, value));
    this.root = nearest === null ? leaf : this.insert(this.root!, key, criticalBit(key, nearest.key), leaf);
  }

  remove(key: Bytes): void {
    const leaf = this.nearestLeaf(key);
    if (leaf !== null && leaf.key.equals(key)) this.root = this.extract(this.root!, key);
  }

  /** Leaves in key order, from the first whose key is at least `key`. */
  from(key: Bytes): Cursor {
    const cursor = new Cursor(this);
    const nearest = this.nearestLeaf(key);
    if (nearest === null) return cursor;
    const bit = criticalBit(key, nearest.key);
    let node = this.root!;
    while (node.isBranch && node.bit < bit) {
      const right = bitAt(key, node.bit);
      if (!right) cursor.push(node.child(true));
      node = node.child(right);
    }
    if (bit === SAME_KEY || !bitAt(key, bit)) cursor.push(node);
    return cursor;
  }

  watch(): void {
    this.watching = true;
    this.watchedRoot = this.root;
  }

  clear(): void {
    if (this.root !== null && !this.watching) this.root!.freeSubtree();
    this.root = null;
  }

  /** Notes that a node was needed, and says whether it is known. */
  @inline
  visit(node: TreeNode): bool {
    if (this.watching) node.visited = true;
    if (node.kind === Kind.Stub) this.incomplete = true;
    return node.kind !== Kind.Stub;
  }

  /** The only leaf that can hold a key. */
  private nearestLeaf(key: Bytes): TreeNode | null {
    if (this.root === null) return null;
    let node = this.root!;
    while (this.visit(node) && node.isBranch) node = node.child(bitAt(key, node.bit));
    return node.kind === Kind.Stub ? null : node;
  }

  private insert(node: TreeNode, key: Bytes, bit: i32, leaf: TreeNode): TreeNode {
    if (node.isBranch && node.bit < bit) {
      const right = bitAt(key, node.bit);
      return this.withChild(node, right, this.insert(node.child(right), key, bit, leaf));
    }
    if (bit !== SAME_KEY) {
      return this.adopt(bitAt(key, bit) ? TreeNode.branch(bit, node, leaf) : TreeNode.branch(bit, leaf, node));
    }
    this.release(node);
    return leaf;
  }

  private extract(node: TreeNode, key: Bytes): TreeNode | null {
    let survivor: TreeNode | null = null;
    if (node.isBranch) {
      const right = bitAt(key, node.bit);
      const child = this.extract(node.child(right), key);
      if (child !== null) return this.withChild(node, right, child);
      survivor = node.child(!right);
    }
    this.release(node);
    return survivor;
  }

  private withChild(branch: TreeNode, right: bool, child: TreeNode): TreeNode {
    if (this.isWatched(branch))
      branch = this.adopt(TreeNode.branch(branch.bit, branch.child(false), branch.child(true)));
    branch.setChild(right, child);
    return branch;
  }

  private release(node: TreeNode): void {
    if (!this.isWatched(node)) node.free();
  }

  private adopt(node: TreeNode): TreeNode {
    node.fresh = this.watching;
    return node;
  }

  private isWatched(node: TreeNode): bool {
    return this.watching && !node.fresh;
  }
}

export class Cursor {
  private subtrees: Array<usize> = [];

  constructor(private tree: Tree) {}

  push(subtree: TreeNode): void {
    this.subtrees.push(changetype<usize>(subtree));
  }

  /** The next leaf, unless its key lacks the prefix. */
  next(prefix: Bytes): TreeNode | null {
    if (this.subtrees.length === 0) return null;
    let node = changetype<TreeNode>(this.subtrees.pop());
    for (; this.tree.visit(node) && node.isBranch; node = node.child(false)) this.push(node.child(true));
    return node.kind !== Kind.Stub && node.key.startsWith(prefix) ? node : null;
  }
}
