import { AsyncLocalStorage } from "node:async_hooks";
import { expect, onTestFinished, test, vi } from "vitest";
import { nodePlatform } from "../../../host-node/ports/system/platform.ts";
import { memoryVault } from "../../../tests/support/memory-vault.ts";
import { plugin } from "../../../tests/support/plugin.ts";
import { Pacer } from "./pacer.ts";

/** Counts the event loop's turns, on a clock by which all work is slow. */
function slowTurns(): () => number {
  let [now, turns] = [performance.now(), 0];
  const clock = vi.spyOn(performance, "now").mockImplementation(() => (now += 20));
  let next = setImmediate(function count() {
    turns++;
    next = setImmediate(count);
  });
  onTestFinished(() => {
    clearImmediate(next);
    clock.mockRestore();
  });
  return () => turns;
}

test("slow tasks start in order, each in a turn of its own and in its caller's context", async () => {
  const [turn, pacer, caller] = [slowTurns(), Pacer.of({ ...nodePlatform }), new AsyncLocalStorage()];
  const started: unknown[] = [];
  const task = () => started.push(caller.getStore()) && turn();
  const turns = await Promise.all([0, 1, 2, 3].map((n) => caller.run(n, () => pacer.pace(task))));
  expect([started, new Set(turns).size]).toEqual([[0, 1, 2, 3], 4]);
});

test("runaways queued in several vaults end in separate turns", async () => {
  const vaults = await Promise.all([memoryVault(), memoryVault(), memoryVault()]);
  for (const vault of vaults) await vault.install(plugin("for (;;);"), { grant: true, limits: { fuel: 500_000 } });
  const turn = slowTurns();
  const runs = [...vaults, ...vaults].map((vault) => vault.run("plugin.run"));
  await Promise.allSettled(runs);
  for (const run of runs) await expect(run).rejects.toMatchObject({ code: "limit_exceeded" });
  expect(turn()).toBeGreaterThanOrEqual(2 * runs.length - 1);
});

test("a long run gives way at its calls, so another tenant's ends first, and both replay", async () => {
  const [busy, quick] = await Promise.all([memoryVault(), memoryVault()]);
  const body = "for (let i = 0; i < payload; i++) await ctx.storage.write('' + i, i); return ctx.storage.read('0')";
  for (const vault of [busy, quick]) await vault.install(plugin(body), { grant: true });
  await Promise.all([busy.run("plugin.run", 1), quick.run("plugin.run", 1)]);
  slowTurns();
  const runs = [busy.run("plugin.run", 20).then(() => "busy"), quick.run("plugin.run", 1).then(() => "quick")];
  expect(await Promise.race(runs)).toBe("quick");
  await Promise.all(runs);
  expect([(await busy.verify()).ok, (await quick.verify()).ok]).toEqual([true, true]);
});

test("steps go on under an embedder's fake timers, and after them", async () => {
  const vault = await memoryVault();
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const before = vault.length;
  for (const text of "abc") {
    await vault.run("notes.add", { text });
    vi.advanceTimersByTime(1000);
  }
  vi.useRealTimers();
  await vault.run("notes.list");
  expect(vault.length).toBe(before + 4);
});
