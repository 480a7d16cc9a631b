import { failure } from "../../../host-shared/base/errors/failure.ts";
import { copyHistory, type ImportOptions, verifyForImport } from "../../../host-shared/proof/export/copy.ts";
import { openHistoryFile } from "../../../host-shared/proof/history/history-file.ts";
import type { Report } from "../../../host-shared/proof/verify/report.ts";
import { REDERIVATIONS } from "../../../host-shared/web/rederivations.ts";
import { webPlatform } from "../../ports/crypto/platform.ts";
import { indexedDbStore } from "../../ports/store/indexeddb-store.ts";
import { type HistoryInput, sourceOf } from "./open-history.ts";

/**
 * Verifies a whole vault's export, and makes a vault of it under that name. It is read-only without its `signer`.
 * @example await importVault(input.files[0], "notes");
 */
export async function importVault(input: HistoryInput, name: string, options?: ImportOptions): Promise<Report> {
  if (typeof name !== "string" || !name)
    throw failure("invalid_input", { path: "importVault", problem: "needs a name" });
  const source = sourceOf(input);
  const report = await verifyForImport(webPlatform, REDERIVATIONS, () => openHistoryFile(source), options);
  await copyHistory(webPlatform, await openHistoryFile(source), report, indexedDbStore(name));
  return report;
}
