import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { CounterfoilError } from "../../../host-shared/base/errors/error.ts";
import { FRAME_HEADER } from "../../../host-shared/base/frames.ts";
import { hasGoodSignature } from "../../../host-shared/base/signature.ts";
import type { Entry } from "../../../host-shared/base/values/entry.ts";
import { type Bytes, decodeJson, utf8 } from "../../../host-shared/base/values/json.ts";
import { builtIns } from "../../../host-shared/runtime/dapps/index.ts";
import { Kernel } from "../../../host-shared/runtime/kernel/kernel.ts";
import type { PendingRepairStep } from "../../../host-shared/vault/finish-repair.ts";
import { BlobFolder } from "../../ports/folder/blob-folder.ts";
import { openLog } from "../../ports/folder/file-store.ts";
import { vaultLayout } from "../../ports/folder/layout.ts";
import type { LogFile } from "../../ports/folder/log-file.ts";
import type { LogPosition } from "../../ports/folder/log-index.ts";
import { privateFolder } from "../../ports/folder/private-folder.ts";
import { nodePlatform } from "../../ports/system/platform.ts";
import { features } from "../features.ts";
import { openVault, type VaultOptions } from "./open-vault.ts";

const UNFINISHED =
  "The vault takes no steps here. Its next opening with the key and room on the disk finishes the repair, before any other step.";

export type Repair = {
  /** The number of sound steps that the vault goes on from. */
  kept: number;
  /** What was wrong with the next one, and the file that now holds it and all after it. */
  setAside?: { problem: string; path: string; bytes: number };
  notices: string[];
};

/**
 * Brings a vault out of safe mode. It keeps the log up to its first bad step, moves the rest to a file in `set-aside/`,
 * rebuilds the caches and records that as a step. It deletes no bytes.
 * @example const repair = await repairVault("./vault");
 */
export async function repairVault(path: string, options: Omit<VaultOptions, "path" | "store"> = {}): Promise<Repair> {
  const layout = vaultLayout(path);
  const log = await openLog(layout);
  const repair: Repair = { kept: 0, notices: log.notices };
  try {
    const { problem, ...end } = await soundPrefix(log);
    repair.kept = end.sequence;
    await restoreBuiltIns(new BlobFolder(layout.blobs));
    if (problem) {
      for (const feature of features) await feature.beforeRepair?.(privateFolder(layout.private));
      // Not trusted once the log is cut, whenever this process ends.
      for (const cache of [layout.snapshot, join(layout.cache, "offsets")]) rmSync(cache, { force: true });
      const bytes = statSync(layout.log).size - end.offset;
      const file = await log.setAside(end, (name) =>
        repairSteps({ kind: "repair", kept: end.sequence, setAside: name, bytes }),
      );
      repair.setAside = { problem, path: file, bytes };
    } else await log.forgetCut();
  } finally {
    try {
      // With the folder gone, closing cannot leave a stale index in it.
      rmSync(layout.cache, { recursive: true, force: true });
    } finally {
      log.close();
    }
  }

  const vault = await openVault({ ...options, path });
  repair.notices.push(...vault.notices);
  if (repair.setAside && vault.mode !== "open") repair.notices.push(UNFINISHED);
  await vault.close();
  return repair;
}

function repairSteps(note: { kind: "repair"; kept: number; setAside: string; bytes: number }): PendingRepairStep[] {
  const notice = "The vault has forgotten the steps that were set aside.";
  return [{ action: "system.note", payload: note, idempotencyKey: note.setAside, notice }, { rejectAll: true }];
}

/** Their code ships with the package, so a lost or damaged copy can be mended. */
async function restoreBuiltIns(blobs: BlobFolder): Promise<void> {
  for (const { source } of builtIns) await blobs.put(await nodePlatform.sha256(utf8(source)), utf8(source));
}

async function soundPrefix(log: LogFile): Promise<LogPosition & { problem?: string }> {
  const kernel = await Kernel.create(nodePlatform);
  const end = { sequence: 0, offset: 0 };
  try {
    for await (const batch of log.entries()) {
      const signed = await Promise.all(batch.map(isSignedEntry));
      for (const [i, bytes] of batch.entries()) {
        kernel.apply(bytes);
        if (!signed[i]) return { ...end, problem: "Its signature is not the vault's." };
        end.sequence++;
        end.offset += FRAME_HEADER + bytes.length;
      }
    }
    return end;
  } catch (error) {
    if (!(error instanceof CounterfoilError)) throw error;
    return { ...end, problem: error.message };
  }
}

async function isSignedEntry(bytes: Bytes): Promise<boolean> {
  try {
    return await hasGoodSignature(nodePlatform, decodeJson<Entry>(bytes).receipt);
  } catch {
    return false;
  }
}
