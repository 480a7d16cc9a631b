import { expect, onTestFinished, test } from "vitest";
import { NodeTransport } from "../../host-node/ports/transport/node-transport.ts";
import { Config } from "../../host-shared/net/config/config.ts";
import { CookieJars } from "../../host-shared/net/cookies/jar.ts";
import { Keyring } from "../../host-shared/net/secrets/keyring.ts";
import { createNetwork } from "../../host-shared/net/wire/live-wire.ts";
import type { EffectScope } from "../../host-shared/runtime/pipeline/service.ts";
import { testServer } from "../support/test-server.ts";

test("a request that 0.1.0 stored with a bare ^ is sent in that spelling", async () => {
  const { origin, requests } = await testServer(() => "Done");
  const store = { get: async () => undefined, set: async () => {} };
  const [config, keyring, jars] = [await Config.open(store), await Keyring.open(store), new CookieJars(store)];
  const transport = new NodeTransport(config, {});
  const network = createNetwork({ config, keyring, jars, transport, readBlob: async () => new Uint8Array() });
  onTestFinished(() => network.close());
  const permits = () => ({ named: true, read: true, compose: true });
  const scope = { signal: new AbortController().signal, keep: () => "hash", permits } as unknown as EffectScope;
  const wire = network.wire({ actor: { role: "operator" }, session: "default" }, scope);

  const paths = ["/quote/^GSPC|a%5Eb?q=^", "/quote/%5EGSPC?"];
  for (const path of paths) await wire.fetch({ method: "GET", url: origin + path, headers: {} });
  expect(requests.map(({ url }) => url)).toEqual(paths);
});
