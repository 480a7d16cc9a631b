import { Kernel } from "../core/kernel.ts";
import { failure } from "../errors/failure.ts";
import type { History, OpenStore, Platform, Store } from "../ports.ts";
import type { Hash } from "../protocol/json.ts";
import type { Report } from "../verify/report.ts";
import { batchesOf, blobsNamedBy, parseEntry } from "./entries.ts";

const BLOBS_AT_ONCE = 16;

/** Copies the steps that a report vouches for, and their blobs, into an empty store. Throws if they have since changed. */
export async function copyHistory(platform: Platform, history: History, verified: Report, store: Store): Promise<void> {
  const kernel = await Kernel.create(platform);
  const target = await store.open();
  try {
    let receiptHash: Hash | undefined;
    for await (const batch of batchesOf(history, 0, verified.steps - 1)) {
      for (const bytes of batch) kernel.link(bytes);
      const entries = batch.map(parseEntry);
      const hashes = [...new Set(entries.flatMap(blobsNamedBy))];
      for (let at = 0; at < hashes.length; at += BLOBS_AT_ONCE) {
        await Promise.all(
          hashes.slice(at, at + BLOBS_AT_ONCE).map((hash) => copyBlob(platform, history, target, hash)),
        );
      }
      await target.append(batch);
      receiptHash = entries.at(-1)?.receipt.receiptHash;
    }
    if (receiptHash !== verified.receiptHash)
      throw failure("import_refused", { problem: "It changed while being read." });
  } finally {
    await target.close();
  }
}

async function copyBlob(platform: Platform, history: History, target: OpenStore, hash: Hash): Promise<void> {
  const bytes = await history.blob(hash);
  if (!bytes) return;
  if ((await platform.sha256(bytes)) !== hash) throw failure("blob_damaged", { hash });
  await target.putBlob(hash, bytes);
}
