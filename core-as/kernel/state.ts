import { Bytes, Writer } from "./bytes";
import { ABSENT, Json, object } from "./json";
import { MAX_TREE_KEY, Tree } from "./tree";
import { roomFor, TreeReader, writeTree } from "./tree-codec";

const STATE_ROOT_VERSION = Json.integer(3);

/** The space of installed dApps, which has a tree to itself. No dApp's id can start with `@`. */
export const DAPPS = Bytes.of("@dapps");
/** The space of routes, grants, policy, approvals and operations. */
export const SYSTEM = Bytes.of("@system");

/** A key's place in a tree: its space, a zero byte, and the key. */
export function addressOf(space: Bytes, key: Bytes): Bytes {
  return new Writer(space.length + 1 + key.length).append(space).byte(0).append(key).bytes();
}

/** A copy that outlives changes to the tree. */
export function copyOf(stored: Bytes | null): Json {
  return stored === null ? ABSENT : Json.written(new Writer(stored.length).append(stored));
}

/** Everything that the state root covers, except the chain. */
export class State {
  private dapps: Tree = new Tree();
  private storage: Tree = new Tree();

  get incomplete(): bool {
    return this.dapps.incomplete || this.storage.incomplete;
  }

  treeOf(space: Bytes): Tree {
    return space.equals(DAPPS) ? this.dapps : this.storage;
  }

  read(space: Bytes, key: Bytes): Json {
    return copyOf(this.treeOf(space).get(addressOf(space, key)));
  }

  /** Applies an outcome's `writes`. False if they are not well formed. */
  apply(writes: Json): bool {
    const items = writes.items();
    for (let i = 0; i < items.length; i++) {
      const space = items[i].get("space").content();
      const key = items[i].get("key");
      const value = items[i].get("value");
      const address = addressOf(space, key.content());
      if (space.length === 0 || space.indexOf(0) >= 0 || !key.isString || address.length > MAX_TREE_KEY) return false;
      if (value.exists) this.treeOf(space).put(address, value);
      else this.treeOf(space).remove(address);
    }
    return writes.isArray;
  }

  root(publicKey: Json, commitment: Json): Json {
    return object()
      .set("identityPublicKey", publicKey)
      .set("installedDApps", Json.digest(this.dapps.hash()))
      .set("receiptChainCommitment", commitment)
      .set("storage", Json.digest(this.storage.hash()))
      .set("version", STATE_ROOT_VERSION)
      .build()
      .hash();
  }

  watch(): void {
    this.dapps.watch();
    this.storage.watch();
  }

  /** A snapshot, or with `touchedOnly` a witness of the state as it was at `watch`. */
  encode(touchedOnly: bool): Bytes {
    const out = new Writer(touchedOnly ? 4096 : roomFor(this.dapps.root) + roomFor(this.storage.root));
    writeTree(out, touchedOnly ? this.dapps.watchedRoot : this.dapps.root, touchedOnly);
    writeTree(out, touchedOnly ? this.storage.watchedRoot : this.storage.root, touchedOnly);
    return out.bytes();
  }

  /** Fills an empty state. False if the bytes are not two trees. */
  decode(bytes: Bytes): bool {
    const reader = new TreeReader(bytes);
    this.dapps = new Tree(reader.tree());
    this.storage = new Tree(reader.tree());
    return reader.finished;
  }

  clear(): void {
    this.dapps.clear();
    this.storage.clear();
  }
}
