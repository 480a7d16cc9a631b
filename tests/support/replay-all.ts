import { nodePlatform } from "../../host-node/ports/system/platform.ts";
import { Kernel } from "../../host-shared/runtime/kernel/kernel.ts";
import { Replayer } from "../../host-shared/runtime/pipeline/replay.ts";
import type { Vault } from "../../host-shared/vault/vault.ts";

/** The steps that do not pass level 2. It throws if any fails level 1. */
export async function replayAll(vault: Vault) {
  const kernel = await Kernel.create(nodePlatform);
  const replayer = new Replayer(kernel, nodePlatform, vault.publicKey, (hash) => vault.blob(hash));
  const notPassed = [];
  for await (const entry of vault.log()) {
    const bytes = kernel.canonical(entry);
    const replayed = await replayer.replay(entry, bytes);
    if (replayed.verdict !== "passed") notPassed.push({ sequence: entry.receipt.sequence, ...replayed });
    kernel.apply(bytes);
  }
  return notPassed;
}
