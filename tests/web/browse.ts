import { expect, onTestFinished } from "vitest";
import { type CounterfoilError, openVault, type RunOptions } from "../../host-node/entries/index.ts";
import type { Action } from "../../host-shared/web/actions/requests.ts";
import { BROWSER, type Engine } from "../../host-shared/web/contract/engine.ts";
import { staticEngine } from "../../host-shared/web/static/engine.ts";
import { memoryStore } from "../support/memory-store.ts";
import { testServer } from "../support/test-server.ts";

type Handler = Parameters<typeof testServer>[0];
export type Reply = {
  state: string;
  text: string;
  units: { role: string; ref?: string; name?: string; value?: string }[];
};
type Fields = Record<string, unknown>;

/**
 * A vault and a loopback site, by path, that it may read and submit to. When the test ends, every web answer in the
 * vault must be derived again, so each test is also one of the verifier.
 */
export async function browse(
  pages: Record<string, string | Handler>,
  { submit = true, engine }: { submit?: boolean; engine?: Engine } = {},
) {
  const site = await testServer((request, response) => {
    const page = pages[request.url.split("?")[0]!] ?? "<title>Done</title><p>Done";
    return typeof page === "string" ? page : page(request, response);
  });
  const store = memoryStore();
  // The service takes engines, which the library's own type does not offer.
  const isBrowser = engine?.name === BROWSER;
  const web = engine && ({ engines: isBrowser ? [staticEngine, engine] : [engine] } as object);
  let vault = await openVault({ store, web });
  await vault.allow(site.origin, { submit });
  onTestFinished(async () => {
    const report = await vault.verify();
    await vault.close();
    expect(report.failure).toBeUndefined();
    const counts = isBrowser ? report.apart!["browser observation"]! : report.levels.rederivation;
    expect(counts.unchecked).toEqual({});
    expect(counts.passed).toBeGreaterThan(0);
  });

  let state = "";
  async function call(action: string, payload: unknown, options?: RunOptions) {
    const { result } = await vault.run<Reply>(action, payload, { actor: "tester", ...options });
    state = result.state;
    return result;
  }
  return {
    site,
    store,
    call,
    get vault() {
      return vault;
    },
    posts: () => site.requests.filter(({ method }) => method === "POST").map(({ body }) => body.toString()),
    open: (path: string, fields: Fields = {}) =>
      call("web.open", { url: site.origin + path, ...(isBrowser && { engine: BROWSER }), ...fields }),
    observe: (fields: Fields = {}) => call("web.observe", fields),
    /** On the state of the last reply that succeeded. */
    act: (actions: Action[], fields: Fields = {}) => call("web.act", { state, actions, ...fields }),
    async restart() {
      await vault.close();
      vault = await openVault({ store, web });
    },
    /** Every entry and blob. */
    recorded: () => Buffer.concat([...store.log, ...store.blobs.values()]).toString(),
  };
}

export const failureOf = (call: Promise<unknown>): Promise<CounterfoilError> =>
  call.then(
    () => expect.unreachable("The call should have failed."),
    (error) => error,
  );

export const redirect =
  (location: string, status = 303): Handler =>
  (_, response) =>
    response.writeHead(status, { location }).end();

export const unitNamed = (reply: Reply, name: string) => reply.units.find((unit) => unit.name === name)!;
