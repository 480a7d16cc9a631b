import { onTestFinished } from "vitest";
import { openVault } from "../../host-node/app/library/open-vault.ts";
import type { Vault } from "../../host-shared/vault/vault.ts";
import { memoryStore } from "./memory-store.ts";

/** A new vault with its built-ins, closed when the test ends. */
export async function memoryVault() {
  const vault = await openVault({ store: memoryStore() });
  onTestFinished(() => vault.close());
  return vault;
}

/** Follows a built-in's cursors to the end, and gives each page's `member`. */
export async function allPages(vault: Vault, action: string, member: string, payload: object = {}) {
  const pages: any[][] = [];
  for (let more = {}; ; ) {
    const { result } = await vault.run<any>(action, { ...payload, ...more });
    pages.push(result[member]);
    if (result.cursor === undefined) return pages;
    more = { cursor: result.cursor };
  }
}
