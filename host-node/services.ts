import type { Services } from "../host-shared/pipeline/service.ts";
import type { OpenStore } from "../host-shared/ports.ts";
import type { WebServiceOptions } from "../host-shared/web/service.ts";
import { nodePlatform } from "./platform.ts";
import type { NetworkOptions } from "./transport/options.ts";

export type WebOptions = Pick<WebServiceOptions, "tokenizer" | "weights">;

export type ServiceOptions = {
  /** The vault's own folder, if it has one. */
  folder?: string;
  network?: NetworkOptions;
  web?: WebOptions;
};

/** The services of a vault in Node. Each loads on first use, so a vault that only runs dApps pays for none. */
export function nodeServices(store: OpenStore, options: ServiceOptions = {}): Services {
  const config = once(async () => (await import("../host-shared/config/config.ts")).Config.open(store.private));
  const keyring = once(async () => (await import("../host-shared/secrets/keyring.ts")).Keyring.open(store.private));
  const jars = once(async () => new (await import("../host-shared/web/wire/jar.ts")).CookieJars(store.private));
  const network = once(async () => {
    const { nodeNetwork } = await import("./transport/node-network.ts");
    return nodeNetwork(store, { config: await config(), keyring: await keyring(), jars: await jars() }, options);
  });

  return {
    ...serving(["web.open", "web.observe", "web.act"], async () => {
      const { createWebService } = await import("../host-shared/web/service.ts");
      return createWebService({
        ...options.web,
        platform: nodePlatform,
        store: store.private,
        network: await network(),
      });
    }),
    ...serving(["network.request"], async () => {
      const { createRequestService } = await import("../host-shared/web/wire/request-service.ts");
      return createRequestService(await network());
    }),
    ...serving(["secret.set", "secret.remove", "secret.list", "secret.importCookies"], async () => {
      const { createSecretService } = await import("../host-shared/secrets/service.ts");
      return createSecretService(await keyring(), await jars());
    }),
    ...serving(["model.complete"], async () => {
      const { createModelService } = await import("../host-shared/model/service.ts");
      const settings = await config();
      return createModelService(() => ({
        url: settings.get("model.url"),
        name: settings.get("model.name"),
        key: settings.get("model.key"),
      }));
    }),
    ...serving(["config.get", "config.set", "config.unset"], async () => {
      const { createConfigService } = await import("../host-shared/config/service.ts");
      const { checkPaths } = await import("./transport/check-paths.ts");
      return createConfigService(await config(), checkPaths);
    }),
  };
}

const serving = (actions: string[], load: Services[string]): Services =>
  Object.fromEntries(actions.map((action) => [action, load]));

function once<Value>(load: () => Promise<Value>): () => Promise<Value> {
  let loaded: Promise<Value> | undefined;
  return () => (loaded ??= load());
}
