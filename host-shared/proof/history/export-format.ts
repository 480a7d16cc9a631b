// One format for whole vaults, ranges of steps and step proofs. docs/verifying.md defines it:
//
//   magic | witness | entries, as frames | blobs, in order of hash | index | contents, as a frame | u32 size of that frame
//
// The sizes come last, so that it is written in one pass and read from anywhere.

import { overBound } from "../../base/bound.ts";
import { failure } from "../../base/errors/failure.ts";
import type { Entry, Receipt } from "../../base/values/entry.ts";
import { type Bytes, utf8 } from "../../base/values/json.ts";

export const MAGIC_PREFIX = "counterfoil export ";
export const MAGIC = utf8(`${MAGIC_PREFIX}1\n`);

/** A blob's hash, and the u64 offset of its end from the start of the blobs. */
export const INDEX_RECORD = 40;
export const HASH_BYTES = 32;
export const TRAILER = 4;

export const MAX_WITNESS = 256 << 20;
export const MAX_BLOB = 256 << 20;

export type ExportKind = "vault" | "range" | "proof";

export type Contents = {
  kind: ExportKind;
  from: number;
  to: number;
  /** The receipt before `from`, whose next root the witness must match. */
  previous?: Receipt;
  /** The note of the vault's newest step when this was made. */
  checkpoint?: string;
  /** A `system.prune` step after `to`, which accounts for blobs that are not here. */
  prune?: Entry;
  /** With `prune`, the one that reaches furthest among those that cover mail, or null. Release 0.1.0 wrote none. */
  mailPrune?: Entry | null;
  /** In bytes. */
  sizes: { witness: number; entries: number; blobs: number; index: number };
};

const MAX_WITNESS_NODES = 2_000_000;
const [LEAF, BRANCH, CLOSED_LEAF, STUB] = [0, 1, 3, 4];

/** Returns a witness, or throws if it is too large. Nodes are counted, since one takes many times its bytes in the kernel. */
export function boundedWitness(witness: Bytes): Bytes {
  const what = "The state that this range touches";
  if (witness.length > MAX_WITNESS) throw overBound({ what, limit: MAX_WITNESS });
  const view = new DataView(witness.buffer, witness.byteOffset, witness.length);
  const afterSized = (at: number): number => at + 4 + (at + 4 <= witness.length ? view.getUint32(at) : 0);
  for (let at = 0, nodes = 1; at < witness.length; nodes++) {
    if (nodes > MAX_WITNESS_NODES) throw failure("limit_exceeded", { what, limit: MAX_WITNESS_NODES, unit: "nodes" });
    const kind = witness[at++];
    if (kind === LEAF) at = afterSized(afterSized(at));
    else if (kind === BRANCH) at += 2;
    else if (kind === CLOSED_LEAF) at = afterSized(at) + HASH_BYTES;
    else if (kind === STUB) at += HASH_BYTES;
  }
  return witness;
}
