import { CounterfoilError } from "../../base/errors/error.ts";
import { errorOf } from "../../base/errors/failure.ts";
import type { History, OpenStore, Platform } from "../../base/ports.ts";
import { isSigned } from "../../base/signature.ts";
import type { Entry } from "../../base/values/entry.ts";
import { type Bytes, decodeJson } from "../../base/values/json.ts";
import { Kernel } from "../kernel/kernel.ts";

export type Recovered = {
  kernel: Kernel;
  /** The newest entry that was applied. */
  head?: Entry;
  /** Why the vault must open in safe mode. */
  damage?: CounterfoilError;
  snapshotBytes: number;
  tailBytes: number;
};

export async function readEntry(history: History, sequence: number): Promise<Entry | undefined> {
  for await (const [bytes] of history.entries(sequence)) if (bytes) return decodeJson<Entry>(bytes);
  return undefined;
}

/** Rebuilds the state from the snapshot and the writes after it. It runs no dApp. */
export async function recover(store: OpenStore, platform: Platform): Promise<Recovered> {
  const kernel = await Kernel.create(platform);
  const recovered: Recovered = { kernel, snapshotBytes: 0, tailBytes: 0, ...(await restoreSnapshot(kernel, store)) };

  let next = (recovered.head?.receipt.sequence ?? -1) + 1;
  let newest: Bytes | undefined;
  try {
    for await (const batch of store.entries(next)) {
      for (const bytes of batch) {
        kernel.apply(bytes);
        recovered.tailBytes += bytes.length;
        newest = bytes;
        next++;
      }
    }
  } catch (error) {
    // A store that cannot be reached is not damaged.
    if (!(error instanceof CounterfoilError) || error.code === "vault_unavailable") throw error;
    recovered.damage = new CounterfoilError(error.code, `step ${next} is damaged. ${error.message}`, { cause: error });
  }

  if (newest) recovered.head = decodeJson<Entry>(newest);
  if (store.damage) recovered.damage ??= errorOf(store.damage);
  // The newest signature vouches for the whole chain, and for the root that the state was checked against.
  const receipt = recovered.head?.receipt;
  if (receipt && !(await isSigned(platform, receipt.publicKey, receipt.receiptHash, receipt.signature))) {
    recovered.damage ??= new CounterfoilError("bad_signature", `step ${receipt.sequence} has a bad signature.`);
  }
  return recovered;
}

/** A snapshot that does not fit the log is passed over, and the state is rebuilt from the first entry. */
async function restoreSnapshot(kernel: Kernel, store: OpenStore): Promise<Partial<Recovered>> {
  const snapshot = await store.loadSnapshot();
  if (!snapshot || snapshot.sequence >= store.length) return {};
  try {
    const head = await readEntry(store, snapshot.sequence);
    if (head?.receipt?.sequence !== snapshot.sequence) return {};
    kernel.restore(snapshot.trees, head.receipt);
    return { head, snapshotBytes: snapshot.trees.length };
  } catch (error) {
    if (error instanceof CounterfoilError || error instanceof SyntaxError) return {};
    throw error;
  }
}
