import { expect, test } from "vitest";
import { verify } from "../../host-node/entries/verify.ts";
import { nodePlatform } from "../../host-node/ports/system/platform.ts";
import { Kernel } from "../../host-shared/runtime/kernel/kernel.ts";
import { Replayer } from "../../host-shared/runtime/pipeline/replay.ts";
import { resign } from "../history/forge.ts";
import { collect, openSample } from "../history/sample.ts";
import { canonical } from "../support/independent-verifier.ts";
import { memoryStore } from "../support/memory-store.ts";
import { dappOf } from "../support/stub-service.ts";

/** Ends with a direct call that was approved, and then with a dApp's. */
async function honestHistory() {
  const store = memoryStore();
  const vault = await openSample(store);
  const body = `await ctx.call("echo", { n: 1 }); await ctx.call("post", { sum: 100 });`;
  await vault.install(dappOf("payer", body, ["service.echo", "service.post"]), { grant: true });
  const steps: number[] = [];
  for (const action of ["service.post", "payer.run"]) {
    const { id } = await vault.run(action, { sum: 100 }).catch((error) => error.data);
    await vault.approve(id);
    steps.push((await vault.resume(id)).receipt.sequence);
  }
  await vault.close();
  const entries: any[] = store.log.map((bytes) => JSON.parse(Buffer.from(bytes).toString()));
  return { entries, blobs: store.blobs, direct: steps[0]!, byDApp: steps[1]! };
}

async function firstFailure(entries: any[], blobs: Map<string, any>) {
  const kernel = await Kernel.create(nodePlatform);
  const replayer = new Replayer(kernel, nodePlatform, entries[0].receipt.publicKey, async (hash) => blobs.get(hash));
  for (const entry of resign(entries)) {
    const bytes = Buffer.from(canonical(entry));
    const replayed = await replayer.replay(entry, bytes);
    if (replayed.verdict === "failed") return [entry.receipt.sequence, replayed.problem];
    kernel.apply(bytes);
  }
}

const NOT_DISPATCHED = "is not the request that was written ahead for it.";

test("the honest history passes", async () => {
  const { entries, blobs } = await honestHistory();
  expect(await firstFailure(entries, blobs)).toBeUndefined();
});

test.each<[string, "direct" | "byDApp", (entry: any) => unknown, string]>([
  [
    "a direct call's request",
    "direct",
    ({ input }) => {
      input.payload.sum = input.effects[0].request.sum = 5100;
    },
    `Effect 0 ${NOT_DISPATCHED}`,
  ],
  ["a dApp's request", "byDApp", ({ input }) => (input.effects[1].request.sum = 5100), `Effect 1 ${NOT_DISPATCHED}`],
  [
    "the request of a run that claims to be aborted",
    "byDApp",
    ({ input, outcome }) => {
      input.effects[1].request.sum = 5100;
      delete outcome.result;
      outcome.error = { code: "aborted", data: {} };
    },
    `Effect 1 ${NOT_DISPATCHED}`,
  ],
  [
    "an operation that is not open",
    "byDApp",
    ({ input }) => input.effects[1].operations.push(1),
    `Effect 1 ${NOT_DISPATCHED}`,
  ],
  [
    "a reused effect",
    "byDApp",
    ({ input }) => (input.effects[0].request.n = 2),
    "Effect 0 is marked as reused, but the earlier run had no such effect.",
  ],
])("a history that is signed again after changing %s fails at that step", async (_, step, forge, problem) => {
  const history = await honestHistory();
  forge(history.entries[history[step]]);
  expect(await firstFailure(history.entries, history.blobs)).toEqual([history[step], problem]);
});

test("a changed request fails in a whole export, a range and a proof", async () => {
  const { entries, blobs, direct } = await honestHistory();
  const { input } = entries[direct];
  input.payload.sum = input.effects[0].request.sum = 5100;
  const log = resign(entries).map((entry) => Buffer.from(canonical(entry)));
  const store = memoryStore();
  const vault = await openSample(Object.assign(store, { log, blobs }));
  const files = [
    await collect((stream) => vault.export(stream)),
    await collect((stream) => vault.export(stream, { from: direct, to: direct + 1 })),
    await collect((stream) => vault.prove(direct, stream)),
  ];
  await vault.close();
  for (const file of files)
    expect((await verify(file)).failure).toMatchObject({ step: direct, message: `Effect 0 ${NOT_DISPATCHED}` });
});

test("a dApp's approval covers no other call, even if the write-ahead is changed too", async () => {
  const { entries, blobs, byDApp } = await honestHistory();
  const { input, outcome } = entries[byDApp - 1];
  input.payload.call = outcome.writes.find(({ key }: any) => key.startsWith("operation/")).value.change.call =
    "0".repeat(64);
  expect((await firstFailure(entries, blobs))?.[0]).toBe(byDApp - 1);
});

test.each(["direct", "byDApp"] as const)("a %s run that leaves out its operation fails", async (which) => {
  const history = await honestHistory();
  const { input, outcome } = history.entries[history[which]];
  const last = input.effects.length - 1;
  const [operation] = input.effects[last].operations.splice(0);
  outcome.writes = outcome.writes.filter(({ key }: any) => key !== `operation/${operation}`);
  expect(await firstFailure(history.entries, history.blobs)).toEqual([
    history[which],
    `Effect ${last} leaves out the change that step ${operation} wrote ahead for it.`,
  ]);
});
