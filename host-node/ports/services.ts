import type { OpenStore } from "../../host-shared/base/ports.ts";
import type { Services } from "../../host-shared/runtime/pipeline/service.ts";
import { type SharedSettings, standardServices, type WebOptions } from "../../host-shared/vault/services/standard.ts";
import type { Engine } from "../../host-shared/web/contract/engine.ts";
import { nodePlatform } from "./system/platform.ts";
import type { NetworkOptions } from "./transport/options.ts";

export type ServiceOptions = {
  /** The vault's own folder, if it has one. */
  folder?: string;
  network?: NetworkOptions;
  web?: WebOptions;
  engines?: Engine[];
  /** To share them with other services. */
  settings?: SharedSettings;
};

/** The standard services, over Node's network and files. */
export function nodeServices(store: OpenStore, options: ServiceOptions = {}): Services {
  return standardServices(store, {
    platform: nodePlatform,
    web: options.web,
    engines: options.engines,
    settings: options.settings,
    network: async (kept) => (await import("./transport/node-network.ts")).nodeNetwork(store, kept, options),
    transport: async (config) =>
      new (await import("./transport/node-transport.ts")).NodeTransport(config, options.network),
    checkSetting: async (...setting) => (await import("./transport/check-paths.ts")).checkPaths(...setting),
  });
}
