import { failure } from "../../base/errors/failure.ts";
import { encodeFrames } from "../../base/frames.ts";
import { batchesOf, blobsNamedBy, parseEntry, type StepRange } from "../../base/log-entries.ts";
import type { Platform } from "../../base/ports.ts";
import { fromHex } from "../../base/values/hex.ts";
import { type Bytes, encodeJson, type Hash, isCount } from "../../base/values/json.ts";
import type { Checkpoint } from "./checkpoint.ts";
import { type Contents, type ExportKind, HASH_BYTES, INDEX_RECORD, MAGIC, TRAILER } from "./export-format.ts";
import { findPrune } from "./prune.ts";
import { type RestorableHistory, witnessFor } from "./witness.ts";

const BLOBS_AT_ONCE = 8;

export type ExportPlan = { kind: ExportKind; from: number; to: number; checkpoint?: Checkpoint; signal?: AbortSignal };

export type Exported = {
  kind: ExportKind;
  from: number;
  to: number;
  blobs: number;
  /** Named by its steps, and no longer in the vault. */
  missingBlobs: number;
  bytes: number;
  /** Whether it carries one, which takes the vault's key. */
  checkpoint: boolean;
  /** In safe mode, why later steps may be left out. */
  warning?: string;
};

/** Which steps of a log that long an export holds. */
export function planExport(length: number, { from = 0, to = length - 1 }: StepRange): ExportPlan {
  for (const sequence of [from, to]) {
    if (isCount(sequence) && sequence < length) continue;
    throw failure("not_found", { what: `step ${sequence}. The vault has steps 0 to ${length - 1}` });
  }
  if (from > to) throw failure("invalid_input", { path: "from", problem: "must not be after to" });
  return { kind: from === 0 && to === length - 1 ? "vault" : "range", from, to };
}

/**
 * Closes the stream once the export is whole, and aborts it otherwise. It is given no way to the private store.
 * @internal
 */
export async function writeExport(
  platform: Platform,
  history: RestorableHistory,
  plan: ExportPlan,
  destination: WritableStream<Bytes>,
): Promise<Exported> {
  const writer = destination.getWriter();
  let bytes = 0;
  const write = async (chunk: Bytes): Promise<number> => {
    if (plan.signal?.aborted) throw failure("cancelled");
    bytes += chunk.length;
    const { length } = chunk;
    if (length > 0) await writer.write(chunk);
    return length;
  };
  try {
    const counts = await writeSections(platform, history, plan, write);
    await writer.close();
    return { kind: plan.kind, from: plan.from, to: plan.to, ...counts, bytes, checkpoint: Boolean(plan.checkpoint) };
  } catch (error) {
    await writer.abort(error).catch(() => {});
    throw error;
  }
}

/** Resolves to the chunk's length. */
type Write = (chunk: Bytes) => Promise<number>;

async function writeSections(
  platform: Platform,
  history: RestorableHistory,
  { kind, from, to, checkpoint, signal }: ExportPlan,
  write: Write,
): Promise<Pick<Exported, "blobs" | "missingBlobs">> {
  const start = from > 0 ? await witnessFor(platform, history, from, to, signal) : undefined;
  const named = new Set(start?.blobsRead);
  await write(MAGIC.slice());
  const witness = start ? await write(start.witness) : 0;

  let entries = 0;
  for await (const batch of batchesOf(history, from, to)) {
    for (const bytes of batch) for (const hash of blobsNamedBy(parseEntry(bytes))) named.add(hash);
    entries += await write(encodeFrames(batch));
  }

  const { index, blobs } = await writeBlobs(history, [...named].sort(), write);
  const held = index.length / INDEX_RECORD;
  const prune = held < named.size ? await findPrune(history, to + 1) : undefined;
  const contents: Contents = {
    kind,
    from,
    to,
    previous: start?.previous,
    checkpoint: checkpoint?.note,
    prune,
    mailPrune: prune && ((await findPrune(history, to + 1, true)) ?? null),
    sizes: { witness, entries, blobs, index: await write(index) },
  };
  const trailer = new Uint8Array(TRAILER);
  new DataView(trailer.buffer).setUint32(0, await write(encodeFrames([encodeJson(contents)])));
  await write(trailer);
  return { blobs: held, missingBlobs: named.size - held };
}

async function writeBlobs(
  history: RestorableHistory,
  hashes: Hash[],
  write: Write,
): Promise<{ index: Bytes; blobs: number }> {
  const index = new Uint8Array(hashes.length * INDEX_RECORD);
  const view = new DataView(index.buffer);
  let indexed = 0;
  let blobs = 0;
  for (let at = 0; at < hashes.length; at += BLOBS_AT_ONCE) {
    const group = hashes.slice(at, at + BLOBS_AT_ONCE).map(async (hash) => ({ hash, bytes: await history.blob(hash) }));
    for (const { hash, bytes } of await Promise.all(group)) {
      if (!bytes) continue;
      blobs += await write(bytes);
      index.set(fromHex(hash), indexed);
      view.setBigUint64(indexed + HASH_BYTES, BigInt(blobs));
      indexed += INDEX_RECORD;
    }
  }
  return { index: index.subarray(0, indexed), blobs };
}
