// Mail: evidence, its import, providers and replies. Nothing more of it loads, SQLite least of all, until it is used.

import { serving } from "../../../host-shared/vault/services/standard.ts";
import type { Feature, VaultPart, VaultPorts } from "../../toolkit/feature.ts";
import { attachEvidence } from "./evidence/index.ts";
import type { VaultEvidence } from "./evidence/vault-evidence.ts";
import type { RepliesHost } from "./replies/switch.ts";

const QUERIES = ["resolve", "recall", "search", "context", "attachments", "export"];
const REPLY_STEPS = ["arm", "disarm", "mode", "collect", "offer", "generate", "prepare", "close", "send", "reconcile"];

export const mail: Feature<RepliesHost> = {
  name: "mail",
  inVault,
  inDaemon: {
    actions: ["evidence.round.read", ...REPLY_STEPS.map((step) => `reply.${step}`)],
    create: async (ports) => (await import("./daemon.ts")).mailInDaemon(ports),
  },
  catalog: async () => (await import("./daemon.ts")).mailCatalog,
  checks: async ({ flags }) =>
    flags.agent === undefined ? (await import("./providers/checks.ts")).providerChecks : {},
  beforeRepair: async (store) => (await import("./replies/switch.ts")).forgetArming(store),
  consoleTools: ["reply.disarm", "reply.list", "reply.mode", "reply.status"],
};

function inVault(ports: VaultPorts): VaultPart {
  let evidence: VaultEvidence | undefined;
  let isClosed = false;
  const load = async (): Promise<VaultEvidence> => {
    const { VaultEvidence } = await import("./evidence/vault-evidence.ts");
    evidence ??= new VaultEvidence(ports);
    if (isClosed) evidence.close();
    return evidence;
  };
  return {
    services: {
      ...serving(
        QUERIES.map((query) => `evidence.${query}`),
        async () => (await load()).queryService(),
      ),
      "evidence.add": async () => (await load()).addService(),
      ...serving(["provider.add", "provider.pin", "provider.remove"], async () =>
        (await import("./providers/service.ts")).createProviderService(ports.store.private, ports.folder),
      ),
    },
    async opened(vault, wasRestored) {
      attachEvidence(vault, async () => (await load()).archive());
      if (!wasRestored || vault.mode !== "open") return;
      vault.notices.push(...(await (await import("./replies/switch.ts")).repliesNotice(ports.store.private)));
    },
    dropCaches: async () => (await load()).dropIndex(),
    close() {
      isClosed = true;
      evidence?.close();
    },
  };
}
