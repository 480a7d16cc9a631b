import type { Clock, Entropy, Signer, Store } from "../host-shared/ports.ts";
import { openVaultOn } from "../host-shared/vault/open.ts";
import type { Vault } from "../host-shared/vault/vault.ts";
import { nodeEntropy, nodePlatform } from "./platform.ts";
import { nodeServices } from "./services.ts";
import { storedSigner } from "./signer.ts";

export type VaultOptions = {
  store: Store;
  /** Holds the key in place of the vault's private store. */
  signer?: Signer;
  /** With one signer, clock and entropy, the same intents give the same log on every host. */
  clock?: Clock;
  entropy?: Entropy;
};

/**
 * Opens a vault, creating it on first use. The caller is the operator.
 * @example const vault = await openVault({ path: "./vault" });
 */
export function openVault({ store, signer, clock = Date.now, entropy = nodeEntropy }: VaultOptions): Promise<Vault> {
  return openVaultOn({
    store,
    platform: nodePlatform,
    clock,
    entropy,
    signer: async (opened) => signer ?? storedSigner(opened),
    services: nodeServices,
  });
}
