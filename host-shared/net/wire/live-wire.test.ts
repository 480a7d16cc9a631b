import { expect, it } from "vitest";
import type { EffectScope } from "../../runtime/pipeline/service.ts";
import { Config } from "../config/config.ts";
import { CookieJars } from "../cookies/jar.ts";
import type { Transport } from "../http/transport.ts";
import { Keyring } from "../secrets/keyring.ts";
import { createNetwork } from "./live-wire.ts";

it("names what a host such as a browser cannot do", async () => {
  const store = { get: async () => undefined, set: async () => {} };
  const transport: Transport = {
    features: [],
    check: async () => {},
    close: async () => {},
    send: async ({ url }) => {
      const [status, setCookies] = [url.pathname === "/moved" ? 0 : 204, url.pathname === "/in" ? ["a=1"] : []];
      return { status, headers: {}, setCookies, body: (async function* () {})(), discard() {} };
    },
  };
  const kept = { config: await Config.open(store), keyring: await Keyring.open(store), jars: new CookieJars(store) };
  const permits = ({ hostname }: URL) => ({
    named: hostname === "named.test",
    read: true,
    compose: true,
    submit: false,
  });
  const scope = { signal: new AbortController().signal, keep: () => "hash", permits } as unknown as EffectScope;
  const network = createNetwork({ ...kept, transport, readBlob: async () => new Uint8Array() });
  const wire = network.wire({ actor: { role: "operator" }, session: "default" }, scope);
  const get = (url: string) => wire.fetch({ method: "GET", url, headers: {} });

  await expect(get("https://other.test/")).rejects.toThrow(
    "Checking an origin's addresses from this host is not supported",
  );
  await expect(get("https://named.test/moved")).rejects.toThrow("Following a redirect");
  await get("https://named.test/in");
  await expect(get("https://named.test/")).rejects.toThrow("Sending cookies");
  await expect(wire.upload("a")).rejects.toThrow("Uploading a file");
  expect((await wire.seal()).map(({ error }) => error?.code)).toEqual([
    "unsupported",
    "unsupported",
    undefined,
    "unsupported",
    "unsupported",
  ]);
});
