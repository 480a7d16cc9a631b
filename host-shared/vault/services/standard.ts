import type { OpenStore, Platform } from "../../base/ports.ts";
import type { Config } from "../../net/config/config.ts";
import type { Transport } from "../../net/http/transport.ts";
import type { Keyring } from "../../net/secrets/keyring.ts";
import type { CheckSetting } from "../../net/services/config-service.ts";
import type { ModelEndpoint } from "../../net/services/model-service.ts";
import type { NetworkPorts } from "../../net/wire/live-wire.ts";
import type { Network } from "../../net/wire/network.ts";
import type { Services } from "../../runtime/pipeline/service.ts";
import type { Engine } from "../../web/contract/engine.ts";
import type { Tokenizer } from "../../web/observe/contract.ts";
import type { Weights } from "../../web/observe/core.ts";

export type WebOptions = { tokenizer?: Tokenizer; weights?: Partial<Weights> };

/** @internal What services share of the private store. Each loads on first use. */
export type SharedSettings = { config(): Promise<Config>; keyring(): Promise<Keyring> };

/** @internal What differs between hosts. */
export type ServicePorts = {
  platform: Platform;
  network(kept: Pick<NetworkPorts, "config" | "keyring" | "jars">): Promise<Network>;
  /** For the model's endpoint, which needs none of the web's cookies, secrets or policy. */
  transport(config: Config): Promise<Transport>;
  checkSetting: CheckSetting;
  web?: WebOptions;
  /** The web engines that the host has besides the static one. */
  engines?: Engine[];
  /** For a host that has other services, which must see the same settings. */
  settings?: SharedSettings;
};

/** @internal */
export function sharedSettings(store: OpenStore): SharedSettings {
  return {
    config: once(async () => (await import("../../net/config/config.ts")).Config.open(store.private)),
    keyring: once(async () => (await import("../../net/secrets/keyring.ts")).Keyring.open(store.private)),
  };
}

/** @internal The services of every vault. Each loads on first use, so a vault that only runs dApps pays for none. */
export function standardServices(store: OpenStore, host: ServicePorts): Services {
  const { config, keyring } = host.settings ?? sharedSettings(store);
  const jars = once(async () => new (await import("../../net/cookies/jar.ts")).CookieJars(store.private));
  const network = once(async () =>
    host.network({ config: await config(), keyring: await keyring(), jars: await jars() }),
  );

  return {
    ...serving(["web.open", "web.observe", "web.act", "web.extract"], async () => {
      const { createWebService } = await import("../../web/service.ts");
      const { staticEngine } = await import("../../web/static/engine.ts");
      const engines = [staticEngine, ...(host.engines ?? [])] as const;
      return createWebService({
        engines,
        ...host.web,
        platform: host.platform,
        store: store.private,
        network: await network(),
      });
    }),
    ...serving(["network.request"], async () => {
      const { createRequestService } = await import("../../net/services/request-service.ts");
      return createRequestService(await network());
    }),
    ...serving(["secret.set", "secret.remove", "secret.list", "secret.importCookies"], async () => {
      const { createSecretService } = await import("../../net/services/secret-service.ts");
      return createSecretService(await keyring(), await jars());
    }),
    ...serving(["model.complete"], async () => {
      const { createModelService } = await import("../../net/services/model-service.ts");
      const settings = await config();
      const endpoint = (): ModelEndpoint => ({
        url: settings.get("model.url"),
        name: settings.get("model.name"),
        key: settings.get("model.key"),
        timeoutMs: settings.get("model.timeoutMs"),
      });
      return createModelService(endpoint, await host.transport(settings));
    }),
    ...serving(["config.get", "config.set", "config.unset"], async () => {
      const { createConfigService } = await import("../../net/services/config-service.ts");
      return createConfigService(await config(), host.checkSetting);
    }),
  };
}

/** One service for several actions. */
export const serving = (actions: string[], load: Services[string]): Services =>
  Object.fromEntries(actions.map((action) => [action, load]));

function once<Value>(load: () => Promise<Value>): () => Promise<Value> {
  let loaded: Promise<Value> | undefined;
  return () => (loaded ??= load());
}
