import { failure } from "../../../host-shared/base/errors/failure.ts";
import { checkOptions } from "../../../host-shared/base/errors/options.ts";
import type { Clock, Entropy, Signer, Store } from "../../../host-shared/base/ports.ts";
import type { ExportOptions } from "../../../host-shared/proof/export/exporter.ts";
import type { GivenCheckpoints } from "../../../host-shared/proof/history/checkpoint.ts";
import { checkedSigner } from "../../../host-shared/vault/checked-signer.ts";
import { openVaultOn } from "../../../host-shared/vault/open.ts";
import { embedderServices } from "../../../host-shared/vault/services/embedder.ts";
import type { HostServices } from "../../../host-shared/vault/services/host-service.ts";
import { standardServices, type WebOptions } from "../../../host-shared/vault/services/standard.ts";
import { checkedCheckpoints } from "../../../host-shared/vault/stale.ts";
import type { Vault } from "../../../host-shared/vault/vault.ts";
import { webEntropy, webPlatform } from "../../ports/crypto/platform.ts";
import { storedSigner } from "../../ports/signer.ts";
import { indexedDbStore } from "../../ports/store/indexeddb-store.ts";
import { checkSetting } from "../../ports/transport/check-setting.ts";

export type VaultOptions = {
  /** Tells this vault from the origin's others. */
  name?: string;
  /** Somewhere else to keep it, in place of IndexedDB. */
  store?: Store;
  /** Holds the key in place of the vault. */
  signer?: Signer;
  /** Checkpoints or their notes, one or several. A vault that lacks any of their steps is refused with `stale_vault`. */
  checkpoint?: GivenCheckpoints | undefined;
  /** With one signer, clock and entropy, the same intents give the same log on every host. */
  clock?: Clock;
  entropy?: Entropy;
  /** Functions that dApps reach with `ctx.call`, by name. */
  services?: HostServices;
  /** How observations are measured and ranked: an exact tokenizer, and replacements for some of the weights. */
  web?: WebOptions;
};

/**
 * Opens a vault in a page or a worker, creating it on first use. The caller is the operator.
 * @example const vault = await openVault({ name: "notes" });
 */
export async function openVault(options: VaultOptions = {}): Promise<Vault> {
  checkOptions(options, ["name", "store", "services", "signer", "web", "clock", "entropy", "checkpoint"]);
  const { name, clock = Date.now, entropy = webEntropy } = options;
  const store = options.store ?? (name ? indexedDbStore(name) : undefined);
  if (!store) throw failure("invalid_input", { path: "openVault", problem: "needs a name or a store" });
  if (!isSecureContext)
    throw failure("unsupported", { feature: "A vault in an insecure page", remedy: "Use https or localhost." });
  const signer = options.signer && checkedSigner(options.signer, webPlatform);
  const checkpoints = await checkedCheckpoints(webPlatform, options.checkpoint);
  const services = embedderServices(webPlatform, options.services);
  return openVaultOn({
    store,
    platform: webPlatform,
    clock,
    entropy,
    checkpoints,
    signer: async (opened) => signer ?? storedSigner(opened),
    services: (opened) => ({
      ...services,
      ...standardServices(opened, {
        platform: webPlatform,
        network: async (kept) => (await import("../../ports/transport/fetch-network.ts")).fetchNetwork(opened, kept),
        transport: async (config) =>
          new (await import("../../ports/transport/fetch-transport.ts")).FetchTransport(config),
        checkSetting,
        web: options.web,
      }),
    }),
  });
}

/**
 * `vault.export`, as a Blob to download, upload or verify.
 * @example link.href = URL.createObjectURL(await exportBlob(vault));
 */
export async function exportBlob(vault: Vault, options?: ExportOptions): Promise<Blob> {
  // The browser can move Blobs to disk, so a long history need not fit in memory.
  const parts: Blob[] = [];
  await vault.export(new WritableStream({ write: (chunk) => void parts.push(new Blob([chunk])) }), options);
  return new Blob(parts, { type: "application/octet-stream" });
}
