import { describe, expect, onTestFinished, test, vi } from "vitest";
import { openVault } from "../host-node/app/library/open-vault.ts";
import { timeOf } from "../host-shared/base/log-entries.ts";
import { timeline } from "../host-shared/features/audit.ts";
import { memoryStore } from "./support/memory-store.ts";
import { testServer } from "./support/test-server.ts";

const [HOUR, DAY, YEAR] = [3_600_000, 86_400_000, 365 * 86_400_000];
const START = Date.UTC(2027, 0, 5, 12);

async function rig() {
  const [store, site] = [memoryStore(), await testServer(() => "ok")];
  const open = () => openVault({ store, clock: () => world.now });
  const world = {
    now: START,
    site,
    store,
    vault: undefined as any,
    request: (method = "GET") => world.vault.run("network.request", { url: site.origin, method }).catch((e) => e),
    async restartAt(time: number) {
      await world.vault.close();
      world.now = time;
      world.vault = await open();
    },
  };
  world.vault = await open();
  onTestFinished(async () => {
    const { ok, levels } = await world.vault.verify();
    expect([ok, levels.replay.passed]).toEqual([true, world.vault.length]);
    await world.vault.close();
  });
  return world;
}

describe("after one step with the clock a year ahead", () => {
  async function jumped() {
    const world = await rig();
    const notes = { ahead: YEAR, first: DAY, second: 2 * DAY, third: 9 * DAY };
    const steps: any = {};
    for (const [text, offset] of Object.entries(notes)) {
      world.now = START + offset;
      steps[text] = (await world.vault.run("notes.add", { text })).receipt;
    }
    return { ...world, steps };
  }

  test("later steps have their own time, and the log says what happened", async () => {
    const { steps, vault, store } = await jumped();
    expect(steps.second.timestamp).toBe(START + 2 * DAY);
    const history = {
      entries: async function* () {
        yield store.log;
      },
      blob: (hash) => vault.blob(hash),
    };
    const texts: string[] = [];
    for await (const { text } of timeline(history, { on: "2027-01-06Z" })) texts.push(text);
    expect(texts).toEqual([
      expect.stringContaining("clock was set back, from 2028-01-0"),
      expect.stringContaining("first"),
    ]);
  });

  test("a prune by age passes that step, and stops at the first young one", async () => {
    const { steps, vault } = await jumped();
    expect((await vault.prune({ before: new Date(START + 5 * DAY) })).before).toBe(steps.third.sequence);
  });
});

test("a step with the clock far behind does not get younger steps pruned", async () => {
  const world = await rig();
  world.now = START + 9 * DAY;
  const young = (await world.vault.run("notes.add", { text: "young" })).receipt;
  world.now = 0;
  await world.vault.run("notes.add", { text: "1970" });
  world.now = START + 10 * DAY;
  expect((await world.vault.prune({ before: new Date(START + 5 * DAY) })).before).toBe(young.sequence);
});

test("a timestamp that rules 1 held ahead reads as the step's own time", () => {
  const entry = (rules: number): any => ({
    input: { time: START, runtime: { rules } },
    receipt: { timestamp: START + YEAR },
  });
  expect([timeOf(entry(1)), timeOf(entry(2))]).toEqual([START, START + YEAR]);
});

describe.each(["running", "closed"])("setting the clock back while the vault is %s", (when) => {
  const setBack = (world, time: number) =>
    when === "closed" ? world.restartAt(time) : Object.assign(world, { now: time });

  test("revives no allowance, though no step saw it expire", async () => {
    const world = await rig();
    await world.vault.allow(world.site.origin, { expires: START + HOUR });
    world.now = START + 2 * HOUR;
    world.vault.allowances();
    await setBack(world, START + 1000);
    expect(world.vault.allowances()[0].expires).toBeLessThan(world.now);
    expect(await world.request()).toMatchObject({ code: "destination_denied" });
    expect(world.site.requests).toEqual([]);
  });

  test.each(["pending", "approved"])("revives no approval that was %s", async (status) => {
    const world = await rig();
    await world.vault.allow(world.site.origin);
    const { id } = (await world.request("POST")).data;
    if (status === "approved") await world.vault.approve(id);
    world.now = START + 2 * DAY;
    await expect(world.vault.resume(id)).rejects.toMatchObject({ data: { status: "expired" } });
    await setBack(world, START + HOUR);

    expect(world.vault.approvals()).toEqual([]);
    await expect(world.vault.approve(id)).rejects.toMatchObject({ code: "approval_closed" });
    await expect(world.vault.resume(id)).rejects.toMatchObject({ code: "approval_closed" });
    expect(await world.request("POST")).toMatchObject({
      code: "approval_required",
      data: { expires: world.now + DAY },
    });
    expect(world.site.requests).toEqual([]);
  });

  test("leaves an allowance the time that it had left, and a new one its own", async () => {
    const world = await rig();
    world.now = START + YEAR;
    await world.vault.allow(world.site.origin, { expires: world.now + HOUR });
    await setBack(world, START);
    expect(await world.request()).toMatchObject({ result: { status: 200 } });
    world.now = START + HOUR;
    expect(await world.request()).toMatchObject({ code: "destination_denied" });

    await world.vault.allow(world.site.origin, { expires: START + 2 * HOUR, submit: true });
    expect(world.vault.allowances()).toMatchObject([{ expires: START + 2 * HOUR }]);
    expect(await world.request("POST")).toMatchObject({ result: { status: 200 } });
    world.now = START + 2 * HOUR;
    expect(await world.request()).toMatchObject({ code: "destination_denied" });
  });
});

test("with the system's clock, time that passed unobserved counts too", async () => {
  const site = await testServer(() => "ok");
  vi.useFakeTimers({ toFake: ["Date", "performance"], now: START });
  onTestFinished(() => void vi.useRealTimers());
  const vault = await openVault({ store: memoryStore() });
  await vault.allow(site.origin, { expires: START + HOUR });
  vi.advanceTimersByTime(2 * HOUR);
  vi.setSystemTime(START + 1000);
  await expect(vault.run("network.request", { url: site.origin })).rejects.toMatchObject({
    code: "destination_denied",
  });
  await vault.close();
});
