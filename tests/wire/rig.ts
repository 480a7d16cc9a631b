import { expect, onTestFinished } from "vitest";
import { openVault } from "../../host-node/app/library/open-vault.ts";
import type { NetworkOptions } from "../../host-node/ports/transport/options.ts";
import type { CounterfoilError } from "../../host-shared/base/errors/error.ts";
import { fencedNetwork } from "../support/fenced-network.ts";
import { memoryStore } from "../support/memory-store.ts";
import { placesHolding } from "../support/secret-search.ts";
import { testServer } from "../support/test-server.ts";

type Reply = { status: number; url: string; headers: Record<string, string>; body: string; encoding?: string };

/** A vault behind a fenced network, with everything that it told its caller. */
export async function rig(extra: NetworkOptions = {}) {
  const [store, fence] = [memoryStore(), fencedNetwork()];
  const open = () => openVault({ store, network: { ...fence.options, ...extra } });
  const told: string[] = [];

  const self = {
    store,
    fence,
    vault: await open(),
    async restart() {
      await self.vault.close();
      self.vault = await open();
    },
    /** A server that may be read and posted to, unless `allow` says otherwise. */
    async site(handle: Parameters<typeof testServer>[0], allow: "submit" | "read" | "nothing" = "submit") {
      const server = await testServer(handle);
      const port = fence.serve(server);
      if (allow !== "nothing") await self.vault.allow(server.origin, { submit: allow === "submit" });
      return { ...server, port };
    },
    async run<Result>(action: string, payload: object, actor?: string) {
      try {
        const { result } = await self.vault.run<Result>(action, payload, { actor });
        told.push(JSON.stringify(result));
        return result;
      } catch (error) {
        told.push(`${(error as Error).message} ${JSON.stringify((error as CounterfoilError).data)}`);
        throw error;
      }
    },
    set: (key: string, value: unknown) => self.run("config.set", { key, value }),
    request: (url: string, rest: object = {}, actor?: string) =>
      self.run<Reply>("network.request", { url, ...rest }, actor),
    async web(action: string, payload: object, actor?: string) {
      return (await self.run<{ text: string }>(action, payload, actor)).text;
    },
    open: (url: string, actor?: string) => self.web("web.open", { url }, actor),
    act: (...actions: object[]) => self.web("web.act", { state: "latest", actions }),
    /** Searches every reply, error, entry and blob. */
    expectNoTraceOf(secret: string) {
      expect(placesHolding(secret, [...told, ...store.log, ...store.blobs.values()])).toEqual([]);
    },
    async expectVerified() {
      const report = await self.vault.verify();
      expect([report.failure, report.ok]).toEqual([undefined, true]);
      expect(report.levels.rederivation.unchecked).toEqual({});
      expect(report.levels.rederivation.passed).toBeGreaterThan(0);
    },
  };
  onTestFinished(() => self.vault.close());
  return self;
}

/** The error with which a promise rejects. */
export const refusal = (promise: Promise<unknown>) =>
  promise.then(
    (value) => expect.unreachable(`It succeeded: ${JSON.stringify(value)}`),
    (error: CounterfoilError) => error,
  );
