import { failure } from "../../base/errors/failure.ts";
import { batchesOf, parseEntry } from "../../base/log-entries.ts";
import type { OpenStore, Platform } from "../../base/ports.ts";
import type { Receipt } from "../../base/values/entry.ts";
import type { Bytes, Hash } from "../../base/values/json.ts";
import { Kernel } from "../../runtime/kernel/kernel.ts";
import { blobReader } from "../../runtime/pipeline/blobs.ts";
import { readEntry } from "../../runtime/pipeline/recover.ts";
import { Replayer } from "../../runtime/pipeline/replay.ts";
import { boundedWitness } from "./export-format.ts";

export type RestorableHistory = Pick<OpenStore, "entries" | "blob" | "loadSnapshot">;

/** All that lets a range of steps replay without those before it. */
export type RangeStart = { previous: Receipt; witness: Bytes; blobsRead: Set<Hash> };

/** Replays a range as a verifier will, in a kernel of its own, and keeps just what that touched. `from` is above 0. */
export async function witnessFor(
  platform: Platform,
  history: RestorableHistory,
  from: number,
  to: number,
  signal?: AbortSignal,
): Promise<RangeStart> {
  const previous = (await readEntry(history, from - 1))?.receipt;
  if (!previous) throw failure("not_found", { what: `step ${from - 1}` });
  const kernel = await Kernel.create(platform);
  const blobsRead = new Set<Hash>();
  const readBlob = blobReader(history, platform);
  const replayer = new Replayer(kernel, platform, previous.publicKey, (hash) => {
    blobsRead.add(hash);
    return readBlob(hash);
  });

  let sequence = await skipToSnapshot(kernel, history, from);
  for await (const batch of batchesOf(history, sequence, to)) {
    if (signal?.aborted) throw failure("cancelled");
    for (const bytes of batch) {
      if (sequence === from) kernel.watch();
      // The verdict is the verifier's to give: a proof of a false step is of use too.
      if (sequence++ >= from) await replayer.replay(parseEntry(bytes), bytes);
      kernel.apply(bytes);
    }
  }

  return { previous, witness: boundedWitness(kernel.witness()), blobsRead };
}

/** Returns the next sequence to apply. The snapshot is a cache, so one that does not fit is passed over. */
async function skipToSnapshot(kernel: Kernel, history: RestorableHistory, from: number): Promise<number> {
  const snapshot = await history.loadSnapshot();
  const entry = snapshot && snapshot.sequence < from && (await readEntry(history, snapshot.sequence));
  if (!entry) return 0;
  try {
    kernel.restore(snapshot.trees, entry.receipt);
    return snapshot.sequence + 1;
  } catch {
    return 0;
  }
}
