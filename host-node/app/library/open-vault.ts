import { failure } from "../../../host-shared/base/errors/failure.ts";
import { checkOptions } from "../../../host-shared/base/errors/options.ts";
import type { Clock, DerivedIndex, Entropy, Signer, Store } from "../../../host-shared/base/ports.ts";
import type { GivenCheckpoints } from "../../../host-shared/proof/history/checkpoint.ts";
import type { Services } from "../../../host-shared/runtime/pipeline/service.ts";
import { checkedSigner } from "../../../host-shared/vault/checked-signer.ts";
import { openVaultOn } from "../../../host-shared/vault/open.ts";
import { embedderServices } from "../../../host-shared/vault/services/embedder.ts";
import type { HostServices } from "../../../host-shared/vault/services/host-service.ts";
import { sharedSettings, type WebOptions } from "../../../host-shared/vault/services/standard.ts";
import { checkedCheckpoints, refuseIfStale } from "../../../host-shared/vault/stale.ts";
import type { Vault } from "../../../host-shared/vault/vault.ts";
import { fileStore } from "../../ports/folder/file-store.ts";
import { createFile } from "../../ports/history/create-file.ts";
import { nodeServices } from "../../ports/services.ts";
import { removeListedPartials } from "../../ports/system/partial-file.ts";
import { nodeEntropy, nodePlatform } from "../../ports/system/platform.ts";
import { storedSigner } from "../../ports/system/signer.ts";
import { openTelemetry } from "../../ports/system/tracer.ts";
import type { NetworkOptions } from "../../ports/transport/options.ts";
import type { VaultPart } from "../../toolkit/feature.ts";
import { features } from "../features.ts";

export type VaultOptions = {
  /** The vault's folder. */
  path?: string | undefined;
  /** Somewhere else to keep it, in place of a folder. */
  store?: Store | undefined;
  /** Holds the key in place of the vault's private store. */
  signer?: Signer | undefined;
  /** Checkpoints or their notes, one or several. A vault that lacks any of their steps is refused with `stale_vault`. */
  checkpoint?: GivenCheckpoints | undefined;
  /** With one signer, clock and entropy, the same intents give the same log on every host. */
  clock?: Clock;
  entropy?: Entropy;
  /** How requests reach the web, for a host with its own resolver, dialer or pages. */
  network?: NetworkOptions;
  /** Functions that dApps reach with `ctx.call`, by name. */
  services?: HostServices | undefined;
  /** How observations are measured and ranked: an exact tokenizer, and replacements for some of the weights. */
  web?: WebOptions;
};

/**
 * Opens a vault, creating it on first use. The caller is the operator.
 * @example const vault = await openVault({ path: "./vault" });
 */
export function openVault(options: VaultOptions = {}): Promise<Vault> {
  return openVaultWith({}, options);
}

/** For the daemon, which has services of its own. */
export async function openVaultWith(own: Services, options: VaultOptions): Promise<Vault> {
  checkOptions(options, ["path", "store", "services", "signer", "web", "network", "clock", "entropy", "checkpoint"]);
  const { path, clock = Date.now, entropy = nodeEntropy } = options;
  const store = options.store ?? (path && typeof path === "string" ? fileStore(path) : undefined);
  if (typeof store?.open !== "function")
    throw failure("invalid_input", { path: "openVault", problem: "needs a path, as a string, or a store" });
  const signer = options.signer && checkedSigner(options.signer, nodePlatform);
  const checkpoints = await checkedCheckpoints(nodePlatform, options.checkpoint);
  const services = embedderServices(nodePlatform, options.services);
  const opened = await store.open({ signer, check: checkpoints && ((history) => refuseIfStale(history, checkpoints)) });
  const isRestored = opened.restore !== undefined;
  await removeListedPartials(opened);
  const settings = sharedSettings(opened);
  const whenOpen = deferred<Vault>();
  const parts = features.flatMap(
    (feature) => feature.inVault?.({ folder: path, store: opened, settings, vault: whenOpen.promise }) ?? [],
  );
  const engines = parts.flatMap((part) => part.engines ?? []);
  const refused = (): string[] => [options.network, ...parts].flatMap((each) => each?.refused?.() ?? []);
  const vault = await openVaultOn({
    store: { open: async () => opened },
    platform: nodePlatform,
    clock,
    entropy,
    checkpoints,
    createFile: (file) => createFile(file, opened),
    index: cachesOf(parts),
    tracer: openTelemetry,
    signer: async (held) => signer ?? storedSigner(held),
    services: (held) => ({
      ...services,
      ...nodeServices(held, {
        folder: path,
        network: { ...options.network, refused },
        web: options.web,
        engines,
        settings,
      }),
      ...Object.assign({}, ...parts.map((part) => part.services)),
      ...own,
    }),
  });
  whenOpen.resolve(vault);
  for (const part of parts) await part.opened?.(vault, isRestored);
  return vault;
}

function cachesOf(parts: VaultPart[]): DerivedIndex {
  return {
    async drop() {
      for (const part of parts) await part.dropCaches?.();
    },
    close() {
      for (const part of parts) part.close?.();
    },
  };
}

/** `Promise.withResolvers`, which Node 20 lacks. */
function deferred<Value>(): { promise: Promise<Value>; resolve(value: Value): void } {
  let resolve: (value: Value) => void = () => {};
  const promise = new Promise<Value>((settle) => (resolve = settle));
  return { promise, resolve };
}
