import { existsSync, readdirSync, renameSync, rmdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { failure } from "../../../host-shared/base/errors/failure.ts";
import type { Store } from "../../../host-shared/base/ports.ts";
import { copyHistory, type ImportOptions, verifyForImport } from "../../../host-shared/proof/export/copy.ts";
import type { Report } from "../../../host-shared/proof/verify/report.ts";
import { REDERIVATIONS } from "../../../host-shared/web/rederivations.ts";
import { fileStore } from "../folder/file-store.ts";
import { makeFolder, syncPath } from "../folder/files.ts";
import { type VaultLayout, vaultLayout } from "../folder/layout.ts";
import { createStaging } from "../folder/staging.ts";
import { nodePlatform } from "../system/platform.ts";
import { type HistoryInput, locate } from "./open-history.ts";

/**
 * Verifies a whole vault's export, and makes a vault of it in a folder or a store.
 * That vault is read-only until its key is moved in.
 * @example await importVault("backup.cfx", "./restored", { key });
 */
export async function importVault(
  input: HistoryInput,
  destination: string | Store,
  options?: ImportOptions,
): Promise<Report> {
  if (typeof destination === "string") refuseUnlessEmpty(vaultLayout(destination));
  else if (typeof destination?.open !== "function")
    throw failure("invalid_input", { path: "The destination", problem: "must be a folder's path or a store" });
  const { open, close } = await locate(input);
  try {
    const report = await verifyForImport(nodePlatform, REDERIVATIONS, open, options);
    const copyTo = async (store: Store): Promise<void> => copyHistory(nodePlatform, await open(), report, store);
    if (typeof destination !== "string") await copyTo(destination);
    else await assemble(vaultLayout(destination), report.steps, (folder) => copyTo(fileStore(folder)));
    return report;
  } finally {
    close();
  }
}

function refuseUnlessEmpty({ root, log }: VaultLayout): void {
  if (existsSync(log) && statSync(log).size > 0) throw failure("vault_not_empty", { vault: root });
}

/** Builds the vault in a folder of its own, and moves it in with the log last: there is no vault until it is all there. */
async function assemble(vault: VaultLayout, steps: number, fill: (folder: string) => Promise<void>): Promise<void> {
  const isNew = !existsSync(vault.root);
  await makeFolder(vault.root).catch(({ message }) => {
    throw failure("file_unwritable", { path: vault.root, problem: message });
  });
  const staging = createStaging(vault.root);
  const staged = vaultLayout(staging.path);
  try {
    await fill(staged.root);
    // Holding the empty vault keeps anyone from starting a chain there meanwhile.
    const held = await fileStore(vault.root).open({ importing: steps });
    try {
      refuseUnlessEmpty(vault);
      await moveInto(staged.blobs, vault.blobs);
      renameSync(staged.log, vault.log);
      await syncPath(vault.root);
    } finally {
      await held.close();
    }
  } finally {
    staging.remove();
    if (isNew && readdirSync(vault.root).length === 0) rmdirSync(vault.root);
  }
}

/** File by file where a folder is already there, since nothing that was in it may be lost. */
async function moveInto(from: string, to: string): Promise<void> {
  for (const item of readdirSync(from, { withFileTypes: true })) {
    const [source, target] = [join(from, item.name), join(to, item.name)];
    if (item.isDirectory() && existsSync(target)) await moveInto(source, target);
    else renameSync(source, target);
  }
  await syncPath(to);
}
