import { Bytes, NO_BYTES, Writer } from "./bytes";
import { ABSENT, Json, object } from "./json";
import { addressOf, copyOf, State, SYSTEM } from "./state";
import { Tree } from "./tree";

/** A run's view of the state, with its own writes on top. Nothing reaches the state until the run commits. */
export class Transaction {
  /** By address. An empty value marks a deletion. */
  private pending: Tree = new Tree();

  constructor(private state: State) {}

  read(space: Bytes, key: Bytes): Json {
    const written = this.pending.get(addressOf(space, key));
    return written !== null ? copyOf(written) : this.state.read(space, key);
  }

  /** `ABSENT` deletes. */
  write(space: Bytes, key: Bytes, value: Json): void {
    this.pending.put(addressOf(space, key), value);
  }

  /** A record in the system's space, such as `grant/notes`. */
  record(kind: string, name: Json): Json {
    return this.read(SYSTEM, recordKey(kind, name));
  }

  setRecord(kind: string, name: Json, value: Json): void {
    this.write(SYSTEM, recordKey(kind, name), value);
  }

  /** `[{key, value}]` for `{prefix?, after?, limit?}`, in the order of the keys' bytes. `ABSENT` if over `maxBytes`. */
  list(space: Bytes, range: Json, maxBytes: i32): Json {
    const prefix = addressOf(space, range.get("prefix").content());
    let first = prefix;
    if (range.get("after").isString) {
      const successor = new Writer()
        .append(addressOf(space, range.get("after").content()))
        .byte(0)
        .bytes();
      if (successor.compare(prefix) > 0) first = successor;
    }

    const tree = this.state.treeOf(space);
    const storedLeaves = tree.from(first);
    const writtenLeaves = this.pending.from(first);
    let stored = storedLeaves.next(prefix);
    let written = writtenLeaves.next(prefix);
    const limit = range.get("limit").asInteger(i32.MAX_VALUE);
    const items: Json[] = [];
    for (let size = 0; items.length < limit && (stored !== null || written !== null); ) {
      const order = stored === null ? 1 : written === null ? -1 : stored.key.compare(written.key);
      const leaf = order < 0 ? stored! : written!;
      const value = copyOf(order < 0 ? tree.open(leaf) : leaf.value);
      if (value.exists) {
        items.push(
          object()
            .set("key", Json.string(leaf.key.slice(space.length + 1)))
            .set("value", value)
            .build(),
        );
        size += items[items.length - 1].length;
        if (size > maxBytes) return ABSENT;
      }
      if (order <= 0) stored = storedLeaves.next(prefix);
      if (order >= 0) written = writtenLeaves.next(prefix);
    }
    return Json.array(items);
  }

  /** The outcome's `writes`: the last for each key, in address order. */
  writes(): Json {
    const items: Json[] = [];
    const leaves = this.pending.from(NO_BYTES);
    for (let leaf = leaves.next(NO_BYTES); leaf !== null; leaf = leaves.next(NO_BYTES)) {
      const address = leaf.key;
      const divide = address.indexOf(0);
      const write = object()
        .set("key", Json.string(address.slice(divide + 1)))
        .set("space", Json.string(address.slice(0, divide)))
        .set("value", Json.view(leaf.value));
      items.push(write.build());
    }
    return Json.array(items);
  }

  /** Forgets the writes and frees them. */
  discard(): void {
    this.pending.clear();
  }
}

function recordKey(kind: string, name: Json): Bytes {
  return new Writer()
    .ascii(kind)
    .ascii("/")
    .append(name.isString ? name.content() : name)
    .bytes();
}
