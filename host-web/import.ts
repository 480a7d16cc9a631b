import { failure } from "../host-shared/errors/failure.ts";
import { copyHistory, type ImportOptions, verifyForImport } from "../host-shared/history/copy.ts";
import { openHistoryFile } from "../host-shared/history/history-file.ts";
import type { Report } from "../host-shared/verify/report.ts";
import { type HistoryInput, sourceOf } from "./open-history.ts";
import { webPlatform } from "./platform.ts";
import { indexedDbStore } from "./store/indexeddb-store.ts";

/**
 * Verifies a whole vault's export, and makes a vault of it under that name. It is read-only without its `signer`.
 * @example await importVault(input.files[0], "notes");
 */
export async function importVault(input: HistoryInput, name: string, options?: ImportOptions): Promise<Report> {
  if (typeof name !== "string" || !name)
    throw failure("invalid_input", { path: "importVault", problem: "needs a name" });
  const source = sourceOf(input);
  const report = await verifyForImport(webPlatform, () => openHistoryFile(source), options);
  await copyHistory(webPlatform, await openHistoryFile(source), report, indexedDbStore(name));
  return report;
}
