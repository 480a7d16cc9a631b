import type { OpenStore } from "../../host-shared/base/ports.ts";
import type { Services } from "../../host-shared/runtime/pipeline/service.ts";
import { serving, standardServices, type WebOptions } from "../../host-shared/vault/services/standard.ts";
import type { EvidenceHost } from "../features/mail/evidence/index.ts";
import { nodePlatform } from "./system/platform.ts";
import type { NetworkOptions } from "./transport/options.ts";

export type ServiceOptions = {
  /** The vault's own folder, if it has one. */
  folder?: string;
  network?: NetworkOptions;
  web?: WebOptions;
  evidence?: EvidenceHost;
};

/** The services of a vault in Node. */
export function nodeServices(store: OpenStore, options: ServiceOptions = {}): Services {
  const standard = standardServices(store, {
    platform: nodePlatform,
    web: options.web,
    own: (kept) => options.evidence?.services(store, kept) ?? {},
    network: async (kept) => (await import("./transport/node-network.ts")).nodeNetwork(store, kept, options),
    transport: async (config) =>
      new (await import("./transport/node-transport.ts")).NodeTransport(config, options.network),
    checkSetting: async (...setting) => (await import("./transport/check-paths.ts")).checkPaths(...setting),
  });
  const providers = serving(["provider.add", "provider.pin", "provider.remove"], async () =>
    (await import("../features/mail/providers/service.ts")).createProviderService(store.private, options.folder),
  );
  return { ...standard, ...providers };
}
