import { CounterfoilError } from "../../base/errors/error.ts";
import { failure } from "../../base/errors/failure.ts";
import { batchesOf, blobsNamedBy, parseEntry } from "../../base/log-entries.ts";
import type { History, OpenStore, Platform, Store } from "../../base/ports.ts";
import type { Hash } from "../../base/values/json.ts";
import { Kernel } from "../../runtime/kernel/kernel.ts";
import type { HistorySource } from "../history/history-file.ts";
import type { Rederivation } from "../verify/rederivation.ts";
import type { Report } from "../verify/report.ts";
import { type VerifyOptions, verifyHistory } from "../verify/verify.ts";

const BLOBS_AT_ONCE = 16;

export type ImportOptions = Omit<VerifyOptions, "quick">;

/** Verifies at all levels, and refuses anything but a whole vault that passes. */
export async function verifyForImport(
  platform: Platform,
  rederivations: Rederivation[],
  open: () => Promise<HistorySource>,
  options?: ImportOptions,
): Promise<Report> {
  const report = await verifyHistory(platform, rederivations, open, { ...options, quick: false });
  const problem = objectionTo(report);
  if (problem) throw failure("import_refused", { problem });
  return report;
}

function objectionTo({ failure, source }: Report): string | undefined {
  const where = failure?.step === undefined ? "" : ` at step ${failure.step}`;
  if (failure) return `It fails verification${where}. ${failure.message}`;
  if (source === "export" || source === "vault") return undefined;
  return `It holds only ${source === "log" ? "a log, with no blobs" : "some of a vault's steps"}. Export the whole vault.`;
}

/** Copies the steps that a report vouches for, and their blobs, into an empty store. Throws if they have since changed. */
export async function copyHistory(platform: Platform, history: History, verified: Report, store: Store): Promise<void> {
  const kernel = await Kernel.create(platform);
  const target = await store.open({ importing: verified.steps });
  const changed = failure("import_refused", { problem: "It changed while being read." });
  try {
    if (target.length > 0)
      throw new CounterfoilError("vault_not_empty", "The store already holds a vault. Import into a new one.");
    for await (const batch of batchesOf(history, 0, verified.steps - 1)) {
      for (const bytes of batch) kernel.link(bytes);
      const entries = batch.map(parseEntry);
      const hashes = [...new Set(entries.flatMap(blobsNamedBy))];
      for (let at = 0; at < hashes.length; at += BLOBS_AT_ONCE) {
        await Promise.all(
          hashes.slice(at, at + BLOBS_AT_ONCE).map((hash) => copyBlob(platform, history, target, hash)),
        );
      }
      // Before the last append, which is what makes the copy a vault.
      const isLast = target.length + batch.length === verified.steps;
      if (isLast && entries.at(-1)?.receipt.receiptHash !== verified.receiptHash) throw changed;
      await target.append(batch);
    }
    if (target.length !== verified.steps) throw changed;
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
