import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { memoryStore } from "../../../tests/support/memory-store.ts";
import { replayAll } from "../../../tests/support/replay-all.ts";
import { dappOf, gate, vaultWithService } from "../../../tests/support/stub-service.ts";
import { tally } from "../../../tests/support/tally.ts";
import { failure } from "../../base/errors/failure.ts";

const echo = async ({ request }: any) => request;
const fetcher = dappOf(
  "fetcher",
  `const count = ((await ctx.storage.read("count")) ?? 0) + 1;
   await ctx.storage.write("count", count);
   return { count, answer: await ctx.network.request(payload) };`,
);

async function tallyVault(perform = echo, overrides = {}) {
  const vault = await vaultWithService(perform, overrides);
  await vault.install(tally, { grant: true });
  await vault.install(fetcher, { grant: true });
  return vault;
}

describe("a step", () => {
  test("has a receipt that lists what was declared and used", async () => {
    const vault = await tallyVault();
    await vault.install(dappOf("reader", "return (await ctx.storage.read('a')) ?? null"), { grant: true });
    expect((await vault.run("reader.run")).receipt).toMatchObject({
      dappId: "reader",
      capabilitiesDeclared: ["network.request", "storage.read", "storage.write"],
      capabilitiesUsed: ["storage.read"],
    });
  });

  test("that fails has a receipt and no writes", async () => {
    const vault = await tallyVault(async () => Promise.reject(failure("not_found", { what: "page" })));
    await expect(vault.run("fetcher.run")).rejects.toMatchObject({
      code: "not_found",
      receipt: { sequence: vault.length },
    });
    for await (const { outcome, input } of vault.log({ from: vault.length - 1 })) {
      expect(outcome).toEqual({ error: { code: "not_found", data: { what: "page" } }, widgets: [], writes: [] });
      expect(input.effects).toMatchObject([{ error: "not_found" }]);
    }
    expect(await replayAll(vault)).toEqual([]);
  });

  test.each([
    ["nothing.here", {}, "unknown_action"],
    ["web.nothing", {}, "unknown_action"],
    ["system.dispatched", {}, "unknown_action"],
    ["tally.add", { by: 0.5 }, "invalid_json"],
    ["tally.add", { by: Number.NaN }, "invalid_json"],
    ["tally.add", { at: new Date(0) }, "invalid_json"],
    ["tally.add", { key: undefined }, "invalid_json"],
    ["tally.add", { key: "x".repeat(5 << 20) }, "limit_exceeded"],
  ])("is not recorded for %s with input that cannot be (%#)", async (action, payload, code) => {
    const vault = await tallyVault();
    const { length } = vault;
    await expect(vault.run(action, payload)).rejects.toMatchObject({ code, receipt: undefined });
    expect(vault.length).toBe(length);
  });

  test("keeps a service's bug out of the log, and gives it to the caller", async () => {
    const bug = new TypeError("private detail");
    const store = memoryStore();
    const vault = await tallyVault(async () => Promise.reject(bug), { store });
    await expect(vault.run("network.request")).rejects.toMatchObject({ code: "internal_error", cause: bug });
    expect(Buffer.concat([...store.log, ...store.blobs.values()]).includes("private detail")).toBe(false);
  });

  test("uses the payload as it was when given", async () => {
    const vault = await tallyVault();
    const payload = { key: "a", by: 1 };
    const steps = [1, 10, 100].map((by) => vault.run("tally.add", Object.assign(payload, { by })));
    expect((await Promise.all(steps)).map(({ result }) => result)).toEqual([
      { total: 1 },
      { total: 11 },
      { total: 111 },
    ]);
  });

  test("is never dated before the last, though the clock goes back a little", async () => {
    let now = 5000;
    const vault = await tallyVault(echo, { clock: () => now });
    now = 1000;
    const { receipt, entry } = await vault.run("tally.add", { key: "a", by: 1 });
    expect([receipt.timestamp, entry.input.time]).toEqual([5000, 5000]);
  });

  test("is not heard of until it is durable, and those that commit meanwhile share an append", async () => {
    const store = await memoryStore().open();
    const vault = await tallyVault(echo, { store: { open: async () => store } });
    const disk = gate();
    const { append } = store;
    const appends = vi.spyOn(store, "append").mockImplementation((entries) => disk.then(() => append(entries)));
    const heard = vi.fn();
    vault.subscribe(heard);
    const steps = Array.from({ length: 20 }, () => vault.run("tally.add", { key: "a", by: 1 }).then(heard));
    await new Promise((resolve) => setTimeout(resolve, 200));
    expect(heard).not.toHaveBeenCalled();
    disk.open();
    await Promise.all(steps);
    expect(heard).toHaveBeenCalledTimes(40);
    expect(appends.mock.calls.length).toBeLessThan(5);
  });
});

describe("overlap", () => {
  test("a slow effect holds up its own dApp and that dApp's upgrade, and nothing else", async () => {
    const slow = gate<null>();
    const vault = await tallyVault(() => slow);
    const order: string[] = [];
    const waiting = [
      vault.run("fetcher.run").then(() => order.push("first")),
      vault.run("fetcher.run").then(() => order.push("second")),
      vault.install(dappOf("fetcher", "return 2")).then(() => order.push("upgrade")),
    ];
    await vault.run("tally.add", { key: "a", by: 1 });
    expect(order).toEqual([]);
    slow.open(null);
    await Promise.all(waiting);
    expect(order).toEqual(["first", "second", "upgrade"]);
    expect((await vault.run("fetcher.run")).result).toBe(2);
    expect(await replayAll(vault)).toEqual([]);
  });

  test("a run's effects go one at a time, in call order", async () => {
    const seen: string[] = [];
    const vault = await tallyVault(async ({ request }) => {
      seen.push(`start ${request}`);
      await new Promise((resolve) => setTimeout(resolve, 30 - 10 * request));
      return seen.push(`end ${request}`);
    });
    await vault.install(dappOf("many", "return Promise.all([0, 1, 2].map((n) => ctx.network.request(n)))"), {
      grant: true,
    });
    await vault.run("many.run");
    expect(seen).toEqual(["start 0", "end 0", "start 1", "end 1", "start 2", "end 2"]);
  });

  test("a run whose grant is revoked under it is aborted, and keeps its effects", async () => {
    const [started, slow] = [gate(), gate<string>()];
    const vault = await tallyVault(() => {
      started.open();
      return slow;
    });
    const run = vault.run("fetcher.run");
    await started;
    const { receipt } = await vault.revoke("fetcher", ["storage.write"]);
    slow.open("late");
    await expect(run).rejects.toMatchObject({ code: "aborted" });
    for await (const { input, outcome } of vault.log({ from: receipt.sequence + 1 })) {
      expect([input.effects.length, outcome.writes]).toEqual([1, []]);
    }
    expect(await replayAll(vault)).toEqual([
      { sequence: receipt.sequence + 1, verdict: "unchecked", reason: "aborted" },
    ]);
  });

  test("an effect past the deadline, or cancelled, is a sealed answer", async () => {
    const vault = await tallyVault(
      ((_: any, { signal }: any) =>
        new Promise((_resolve, reject) => signal.addEventListener("abort", () => reject(signal.reason)))) as any,
    );
    await vault.install(dappOf("patient", "return ctx.network.request({}).catch((error) => error.code)"), {
      grant: true,
    });
    expect((await vault.run("patient.run", {}, { deadlineMs: 50 })).result).toBe("timeout");

    const controller = new AbortController();
    const [running, queued] = [1, 2].map(() => vault.run("patient.run", {}, { signal: controller.signal }));
    setTimeout(() => controller.abort(), 50);
    await expect(queued).rejects.toMatchObject({ code: "cancelled", receipt: undefined });
    expect((await running!).result).toBe("cancelled");
    expect(await replayAll(vault)).toEqual([]);
  });

  test("any interleaving of runs, installs, grants and revokes replays", async () => {
    const moves = fc.array(
      fc.tuple(
        fc.constantFrom("add", "fetch", "fetch", "direct", "upgrade", "remove", "grant", "revoke", "planner"),
        fc.nat(3),
      ),
      { minLength: 10, maxLength: 40 },
    );
    await fc.assert(
      fc.asyncProperty(moves, async (planned) => {
        const pause = async (turns: number) => {
          for (let i = 0; i < turns; i++) await new Promise(setImmediate);
          return turns;
        };
        const vault = await tallyVault(({ request }) => pause(3 * request.n));
        const act: Record<string, (n: number) => Promise<unknown>> = {
          add: (n) => vault.run("tally.add", { key: `k${n}`, by: n }, n ? {} : { idempotencyKey: "once" }),
          fetch: (n) => vault.run("fetcher.run", { n }),
          direct: (n) => vault.run("network.request", { n }),
          upgrade: (n) => vault.install({ ...fetcher, source: `${fetcher.source} // ${n}` }, { grant: n > 0 }),
          remove: () => vault.uninstall("fetcher"),
          grant: () => vault.grant("fetcher"),
          revoke: (n) => vault.revoke(n ? "fetcher" : "tally", ["storage.write"]),
          planner: () => vault.uninstall("ui.planner"),
        };
        const codes = ["aborted", "permission_required", "not_installed", "unknown_action"];
        const running = [];
        for (const [move, n] of planned) {
          running.push(act[move]!(n).catch((error) => expect(codes).toContain(error.code)));
          await pause(n >> 1);
        }
        await Promise.all(running);
        expect((await replayAll(vault)).filter((step: any) => step.reason !== "aborted")).toEqual([]);
      }),
      { numRuns: 40 },
    );
  });
});

describe("an idempotency key", () => {
  test("returns the first outcome: at once, while it runs, and after reopening", async () => {
    const store = memoryStore();
    const perform = vi.fn(echo);
    const vault = await tallyVault(perform, { store });
    const call = (on: typeof vault) => on.run("network.request", { n: 1 }, { idempotencyKey: "k" });
    const [first, second] = await Promise.all([call(vault), call(vault)]);
    await vault.close();
    const third = await call(await vaultWithService(perform, { store }));
    expect([second, third]).toEqual([first, first]);
    expect(perform).toHaveBeenCalledTimes(1);
  });

  test("repeats a failure, refuses another request, and belongs to its actor", async () => {
    const vault = await tallyVault();
    const key = { idempotencyKey: "k" };
    const failed = await vault.run("tally.add", { by: 1 }, key).catch((error) => error);
    await expect(vault.run("tally.add", { by: 1 }, key)).rejects.toMatchObject({
      code: failed.code,
      receipt: failed.receipt,
    });
    await expect(vault.run("tally.add", { key: "a", by: 1 }, key)).rejects.toMatchObject({
      code: "idempotency_conflict",
    });
    expect((await vault.run("tally.add", { key: "a", by: 1 }, { ...key, actor: "scout" })).result).toEqual({
      total: 1,
    });
  });

  test("is not used up by a refusal that the operator then lifts", async () => {
    const vault = await tallyVault();
    const add = () => vault.run("tally.add", { key: "a", by: 1 }, { idempotencyKey: "k" });
    await vault.revoke("tally");
    await expect(add()).rejects.toMatchObject({ code: "permission_required" });
    await vault.grant("tally");
    expect((await add()).result).toEqual({ total: 1 });
  });
});
