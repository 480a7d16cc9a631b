import { onTestFinished } from "vitest";
import { nodeEntropy, nodePlatform } from "../../host-node/ports/system/platform.ts";
import { storedSigner } from "../../host-node/ports/system/signer.ts";
import type { DApp } from "../../host-shared/base/values/manifest.ts";
import type { Service } from "../../host-shared/runtime/pipeline/service.ts";
import { type Host, openVaultOn } from "../../host-shared/vault/open.ts";
import { memoryStore } from "./memory-store.ts";

/** A vault in memory whose `network.request` is the given function, so that a test decides when and how it answers. */
export async function vaultWithService(perform: Service["perform"], overrides: Partial<Host> = {}) {
  const vault = await openVaultOn({
    store: memoryStore(),
    platform: nodePlatform,
    clock: Date.now,
    entropy: nodeEntropy,
    signer: storedSigner,
    services: () => ({ "network.request": () => ({ perform }) }),
    ...overrides,
  });
  onTestFinished(() => vault.close());
  return vault;
}

/** A dApp with the one intent `ID.run`, whose body sees `payload` and `ctx`. */
export function dappOf(
  id: string,
  body: string,
  capabilities = ["storage.read", "storage.write", "network.request"],
): DApp {
  return {
    manifest: { id, name: id, version: "1.0.0", capabilities, intents: { [`${id}.run`]: {} } },
    source: `export async function run({ payload }, ctx) { ${body} }`,
  };
}

/** A promise that the test settles. */
export function gate<Value = void>() {
  let open!: (value: Value) => void;
  return Object.assign(new Promise<Value>((resolve) => (open = resolve)), { open });
}
