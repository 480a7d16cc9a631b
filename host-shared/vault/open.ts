import { isDiskFull } from "../base/errors/disk-full.ts";
import { CounterfoilError } from "../base/errors/error.ts";
import type { Clock, CreateFile, DerivedIndex, Entropy, OpenStore, Platform, Signer, Store } from "../base/ports.ts";
import { utf8 } from "../base/values/json.ts";
import type { Checkpoint } from "../proof/history/checkpoint.ts";
import { finishPrune } from "../proof/history/prune.ts";
import { builtIns } from "../runtime/dapps/index.ts";
import { Pipeline, type Ports } from "../runtime/pipeline/pipeline.ts";
import { recover } from "../runtime/pipeline/recover.ts";
import type { Services } from "../runtime/pipeline/service.ts";
import type { Tracer } from "../runtime/pipeline/tracer.ts";
import { finishRepair } from "./finish-repair.ts";
import { OPERATOR } from "./options.ts";
import { recordRestore } from "./restore.ts";
import { refuseIfStale } from "./stale.ts";
import { Vault } from "./vault.ts";

const PROTOCOL = "2.3.0";

/** What a shell supplies to open a vault. */
export type Host = {
  store: Store;
  platform: Platform;
  clock: Clock;
  entropy: Entropy;
  createFile?: CreateFile;
  index?: DerivedIndex;
  tracer?: Tracer;
  /** The log must hold the step of each. */
  checkpoints?: Checkpoint[];
  /** The vault's key, if it is here. One is made only while the log is empty, so that a copy cannot fork the chain. */
  signer(store: OpenStore): Promise<Signer | undefined>;
  services(store: OpenStore): Services;
};

export async function openVaultOn(host: Host): Promise<Vault> {
  const store = await host.store.open();
  try {
    if (host.checkpoints) await refuseIfStale(store, host.checkpoints);
    const [recovered, held] = await Promise.all([recover(store, host.platform), host.signer(store)]);
    const publicKey = recovered.head?.receipt.publicKey ?? held?.publicKey ?? "";
    const signer = held?.publicKey === publicKey ? held : undefined;
    const refuse = (): never => {
      throw readOnly(publicKey, held);
    };
    const ports = { ...host, store, signer: signer ?? { publicKey, sign: refuse }, services: host.services(store) };
    const pipeline = new Pipeline(recovered, ports);
    const catchUp = async (next: Pipeline): Promise<void> => {
      // Callers of `vault` wait for these steps, so they are taken through a vault of their own.
      const own = new Vault(next, ports);
      await bringUpToDate(own, next, ports).finally(() =>
        vault.notices.push(...own.notices.slice(store.notices.length)),
      );
    };
    const vault: Vault = new Vault(pipeline, ports, signer ? undefined : readOnly(publicKey, held), catchUp);
    if (vault.mode === "read_only") vault.notices.push(...(await finishPrune(pipeline, ports)));
    if (vault.mode === "open") {
      await catchUp(pipeline).catch((error) => {
        // On a full disk it opens in safe mode, for prunes and exports, and takes those steps on resuming.
        if (!store.room || !pipeline.journal.head || !isDiskFull(pipeline.journal.failure?.cause)) throw error;
      });
    }
    return vault;
  } catch (error) {
    await store.close();
    throw error;
  }
}

function readOnly(publicKey: string, held: Signer | undefined): CounterfoilError {
  const why = held
    ? `its log is signed by ${publicKey}, and the key given is ${held.publicKey}`
    : "its key is not here";
  const message = `The vault is read-only: ${why}. Every step, even a query, needs a signed receipt. Move its key in to continue the chain.`;
  return new CounterfoilError("read_only", message);
}

/** The steps that opening takes: the genesis, a restore, operations that a crash left open, the built-in dApps, and the rest of a repair or a prune. */
async function bringUpToDate(vault: Vault, pipeline: Pipeline, ports: Ports): Promise<void> {
  const { platform, store } = ports;
  const { kernel, journal } = pipeline;
  if (!journal.head) {
    const payload = { protocol: PROTOCOL, publicKey: vault.publicKey };
    await pipeline.run({ action: "system.genesis", payload, actor: OPERATOR, internal: true });
  }
  if (store.restore) await recordRestore(vault, pipeline.kernel, store.restore);

  for (const { operation, actor } of kernel.state.openOperations()) {
    const payload = { operation, status: "unknown" };
    await pipeline.run({ action: "system.settle", payload, actor, internal: true }).catch((error) => {
      if (error.code !== "outcome_unknown") throw error;
      vault.notices.push(error.message);
    });
  }

  for (const { manifest, source, grant } of builtIns) {
    const installed = kernel.state.dapp(manifest.id);
    const codeHash = kernel.digest({ manifest, sourceHash: await platform.sha256(utf8(source)) });
    // The operator's own dApps, uninstalls and revokes all stand.
    const taken = Object.keys(manifest.intents).some(
      (action) => (kernel.state.ownerOf(action) ?? manifest.id) !== manifest.id,
    );
    const wanted = installed ? installed.builtIn : !kernel.state.wasUninstalled(manifest.id);
    if (!wanted || taken || installed?.codeHash === codeHash) continue;
    const fresh = grant.filter((capability) => !installed?.manifest.capabilities.includes(capability));
    const payload = { manifest, sourceHash: await pipeline.storeSource(source), grant: fresh, builtIn: true };
    await pipeline.run({ action: "system.install", payload, actor: OPERATOR });
  }

  // After the built-ins, since a repair may have set aside their installs along with a revoke.
  vault.notices.push(...(await finishRepair(pipeline, store.private)));
  vault.notices.push(...(await finishPrune(pipeline, ports)));
}
