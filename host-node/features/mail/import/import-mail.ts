import { on } from "node:events";
import { Worker } from "node:worker_threads";
import type { Fault, Receipt } from "../../../../host-shared/base/values/entry.ts";
import type { JobProgress } from "../../../../host-shared/catalog/envelope.ts";
import { errorOf } from "../../../../host-shared/features/mail/errors.ts";
import type { RunOptions, Vault } from "../../../../host-shared/vault/vault.ts";
import { installedFile } from "../../../ports/system/installation.ts";
import { evidenceOf } from "../evidence/index.ts";
import type { MailBatch, Skipped } from "./batches.ts";

/** Reading and sealing take about as long, so with one each would often wait for the other. */
const BATCHES_AHEAD = 2;

export type Imported = {
  added: number;
  /** Messages that the vault already had, from this path or any other. */
  duplicates: number;
  skipped: number;
  problems: Skipped[];
  ignored: MailBatch["ignored"];
  /** That of the last batch. */
  receipt: Receipt;
};

/** Adds the mail at an absolute path, a batch at a step. The next ones are read while one is being sealed. */
export async function importMail(
  vault: Vault,
  path: string,
  options: RunOptions,
  onProgress: (progress: JobProgress) => void,
): Promise<Imported> {
  const evidence = await evidenceOf(vault);
  const source = `file:${path}`;
  const workerData = { path, position: await evidence.position(source) };
  const reader = new Worker(installedFile("mail-reader.js"), { workerData });
  try {
    const answers = on(reader, "message", { signal: options.signal });
    for (let asked = 0; asked < BATCHES_AHEAD; asked++) reader.postMessage("next");
    for (let added = 0; ; ) {
      const answer: MailBatch | { fault: Fault } = (await answers.next()).value[0];
      if ("fault" in answer) throw errorOf(answer.fault);
      const { batch, progress, ignored } = answer;
      if (!batch.complete) reader.postMessage("next");
      const sealed = await evidence.add({ ...batch, source }, options);
      added += sealed.added;
      onProgress(progress);
      const { found, skipped, problems } = batch.position;
      const duplicates = found - skipped - added;
      if (batch.complete) return { added, duplicates, skipped, problems, ignored, receipt: sealed.receipt };
    }
  } finally {
    await reader.terminate();
  }
}
