// What a host supplies. Everything above these ports is the same in Node and in browsers.

import type { Actor, Fault } from "./values/entry.ts";
import type { Bytes, Hash, Json } from "./values/json.ts";

// Node's types lack these, and a project that embeds a vault may have no others.
declare global {
  namespace WebAssembly {
    interface Module {}
    interface Instance {}
  }
}

export type Awaitable<Value> = Value | Promise<Value>;

/** What running and verifying both need. */
export interface Platform {
  /** Compiled once per process. */
  wasm(name: "core" | "sandbox"): Promise<WebAssembly.Module>;
  /** For blobs, where native code is several times faster than the component. */
  sha256(bytes: Bytes): Awaitable<Hash>;
  /** Lets the event loop serve what is waiting, once or for that long. Without it, a burst of steps keeps the thread. */
  nextTurn?(ms?: number): Promise<void>;
  /** The host's Ed25519 check. Hosts disagree on odd points, so callers go through the protocol's rule first. */
  verifyEd25519(publicKey: string, message: Bytes, signature: Bytes): Promise<boolean>;
}

export interface Signer {
  /** The Ed25519 public key, as hex. */
  readonly publicKey: string;
  /** Signs 32 bytes. `queued` counts the signatures wanted at this moment, so a signer can choose to spread the work. */
  sign(message: Bytes, queued?: number): Awaitable<Uint8Array>;
}

/** Integer milliseconds since 1970. */
export type Clock = () => number;

/** Returns that many random bytes. */
export type Entropy = (length: number) => Uint8Array;

/** A file that appears whole when its stream closes, and not at all if it is aborted. */
export type CreateFile = (path: string) => Promise<WritableStream<Bytes>>;

/** Consecutive steps, with the latest of their timestamps and, where known, the agents that took any of them. */
export type Span = { from: number; to: number; latest: number; agents?: string[] };

/** A log and its blobs, for reading: a vault's, or an export's. */
export interface History {
  /** Canonical entries from that sequence on, in batches. Throws `log_damaged` on reaching a bad frame. */
  entries(from?: number): AsyncIterable<Bytes[]>;
  /** Undefined if it was pruned. The caller checks the hash. */
  blob(hash: Hash): Promise<Bytes | undefined>;
  /** Spans in order, if the store keeps any. They let the timeline pass over steps, and no check relies on them. */
  outline?(): Span[];
}

/** Where a vault lives. */
export interface Store {
  /** Becomes the one writer, creating the vault on first use. Rejects with `vault_busy` while another holds it. */
  open(opening?: Opening): Promise<OpenStore>;
}

export type Opening = {
  /** The embedder's own, from which a store that encrypts can derive a key. */
  signer?: Signer;
  /** An import of this many steps follows. An empty vault should then open for nothing else until they are all there. */
  importing?: number;
  /** Throws if the history will not do. A store can call it first, so that a vault which is refused is not touched or made. */
  check?(history: History): Promise<void>;
};

export interface OpenStore extends History {
  /** The number of whole, durable entries. */
  readonly length: number;
  /** Damage found on opening, other than a torn tail. It puts the vault in safe mode. */
  readonly damage?: Fault;
  /** What opening set right and the operator should hear of, such as a torn tail that was set aside. */
  readonly notices: string[];
  readonly private: PrivateStore;
  /** A store that has this rejects with `disk_full` when it is full, and takes appends again once there is room. */
  readonly room?: Room;
  /** Set if the store shows any sign of a restore or a copy. Every opening reports it until it is `recorded`. */
  readonly restore?: Restore;

  /** Resolves once all are durable. Calls never overlap. After a rejection the store takes no more. */
  append(entries: Bytes[]): Promise<void>;
  /** Resolves once the blob is durable. */
  putBlob(hash: Hash, bytes: Bytes): Promise<void>;
  /** Resolves to the number that were there. */
  removeBlobs(hashes: Hash[]): Promise<number>;
  loadSnapshot(): Promise<SavedState | undefined>;
  saveSnapshot(snapshot: SavedState): Promise<void>;
  close(): Promise<void>;
}

/** Why a store may not hold all that its vault has done. */
export type Restore = {
  /** What showed it, as a clause: "its log is not the file that it last wrote". */
  sign: string;
  /** How many later steps the vault is known to have taken. */
  missing?: number;
  /** A copy that 0.1.0 stored, as is often made to upgrade. Its pending requests stay, for the operator to decide. */
  isUpgrade?: boolean;
  /** Changes that the vault is known to have sent under an idempotency key, in steps that may be among those. */
  changes?: KeyedChange[];
  /** The steps among those that narrowed what is allowed, oldest first. */
  narrowings?: Narrowing[];
  /** Called once the steps that answer the restore are durable. */
  recorded(): Promise<void>;
};

/** `name` tells the step from any other with that number, and `owed` is what it still calls for once it is lost. */
export type Narrowing = { step: number; name: string; owed: Json[] };

/** `operation` is the change's `system.dispatched` step. */
export type KeyedChange = {
  operation: number;
  actor: Actor;
  run: { action: string; digest: Hash; idempotencyKey: string };
};

/** Room that a store keeps spare, so that a prune can be recorded on a full disk. */
export interface Room {
  /** Hears of each write that failed for want of room, the private store's included. */
  onFull?: (error: Error) => void;
  /** Takes back the spare room, and returns true if there is some besides. */
  isEnough(): boolean;
  /** Gives up part of the spare room. Returns false if none was left. */
  release(): boolean;
}

/** A cache that a host builds from the blobs, and that holds their text. */
export interface DerivedIndex {
  /** Called after a prune. What is still there is indexed again when it is next needed. */
  drop(): Awaitable<void>;
  close(): void;
}

/** The state after the entry at `sequence`. A cache: the kernel checks it against that entry's signed root. */
export type SavedState = { sequence: number; trees: Bytes };

/** The key, secrets and cookie jars: neither a cache nor exported. Names are any text. */
export interface PrivateStore {
  get(name: string): Promise<string | undefined>;
  /** Resolves once the value is durable. `undefined` removes it. */
  set(name: string, value: string | undefined): Promise<void>;
}
