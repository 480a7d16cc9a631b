// One format for whole vaults, ranges of steps and step proofs. docs/verifying.md defines it:
//
//   magic | witness | entries, as frames | blobs, in order of hash | index | contents, as a frame | u32 size of that frame
//
// The sizes come last, so that it is written in one pass and read from anywhere.

import type { Entry, Receipt } from "../protocol/entry.ts";
import { utf8 } from "../protocol/json.ts";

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
  /** In bytes. */
  sizes: { witness: number; entries: number; blobs: number; index: number };
};
