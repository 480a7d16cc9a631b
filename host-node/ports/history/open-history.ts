import { closeSync, existsSync, openSync, statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { failure } from "../../../host-shared/base/errors/failure.ts";
import type { History } from "../../../host-shared/base/ports.ts";
import type { Bytes } from "../../../host-shared/base/values/json.ts";
import { blobSource, type HistorySource, openHistoryFile } from "../../../host-shared/proof/history/history-file.ts";
import { findPrune } from "../../../host-shared/proof/history/prune.ts";
import type { Report } from "../../../host-shared/proof/verify/report.ts";
import { type VerifyOptions, verifyHistory } from "../../../host-shared/proof/verify/verify.ts";
import { REDERIVATIONS } from "../../../host-shared/web/rederivations.ts";
import { readVault } from "../folder/file-store.ts";
import { fileSource } from "../folder/files.ts";
import { vaultLayout } from "../folder/layout.ts";
import { nodePlatform } from "../system/platform.ts";

/** A vault's folder, a receipts.log, an export or a step proof: by its path, or a file's contents. */
export type HistoryInput = string | Blob | Uint8Array;

/** Something that is there and can be read. What it holds is `open`'s question. */
type Located = { open(): Promise<HistorySource>; close(): void };

/**
 * Verifies offline, and writes nothing. What is wrong with the contents is in the report.
 * @example const { ok, failure } = await verify("audit.cfx", { key });
 */
export async function verify(input: HistoryInput, options?: VerifyOptions): Promise<Report> {
  const { open, close } = await locate(input);
  const report = await verifyHistory(nodePlatform, REDERIVATIONS, open, options).finally(close);
  return (await wasPrunedMeanwhile(input, report)) ? verify(input, options) : report;
}

/** A live vault's writer may have removed blobs under a prune step that came too late for the check to see. */
async function wasPrunedMeanwhile(input: HistoryInput, { source, failure, steps }: Report): Promise<boolean> {
  if (source !== "vault" || failure?.code !== "blob_missing") return false;
  const now = await openHistory(input);
  return (await findPrune(now, steps).finally(now.close)) !== undefined;
}

/**
 * For reading entries and blobs, with `readLog`. It does not verify them. Close it afterwards.
 * @example const history = await openHistory("audit.cfx");
 */
export async function openHistory(input: HistoryInput): Promise<History & { from?: number; close(): void }> {
  const { open, close } = await locate(input);
  try {
    return Object.assign(await open(), { close });
  } catch (error) {
    close();
    throw error;
  }
}

export async function locate(input: HistoryInput): Promise<Located> {
  if (typeof input !== "string") {
    const source = blobSource(input instanceof Blob ? input : new Blob([input as Bytes]));
    return { open: () => openHistoryFile(source), close() {} };
  }
  try {
    return await locatePath(input);
  } catch (error) {
    const { syscall, code, message } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") throw failure("not_found", { what: `vault or file at ${input}` });
    throw syscall ? failure("file_unreadable", { path: input, problem: message }) : error;
  }
}

async function locatePath(path: string): Promise<Located> {
  const stats = statSync(path);
  const log = stats.isDirectory() ? vaultLayout(path).log : path;
  // Opening a pipe can wait for ever, and it could not be read from its end.
  if (!statSync(log).isFile()) throw failure("file_unreadable", { path: log, problem: "it is not a regular file" });

  const beside = vaultLayout(dirname(log));
  if (stats.isDirectory() || (basename(log) === basename(beside.log) && existsSync(beside.blobs))) {
    const vault = await readVault(path);
    return { open: async () => ({ ...vault, kind: stats.isDirectory() ? "vault" : "vault-file" }), close: vault.close };
  }
  const fd = openSync(path, "r");
  return { open: () => openHistoryFile(fileSource(fd)), close: () => closeSync(fd) };
}
