import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { openVault } from "../../../host-node/app/library/open-vault.ts";
import { hasPostgres } from "../../support/postgres.ts";
import { tally } from "../../support/tally.ts";
import { type Fault, faultyProxy } from "./proxy.ts";
import { KEY, postgresRig } from "./rig.ts";

type Event = { vaultId: string; sequence?: number; receiptHash?: string; error?: string };

const VAULTS = ["a", "b", "c"];
const eventually = <Value>(check: () => Value) => vi.waitFor(check, { timeout: 60_000, interval: 20 });

function contender(url: string) {
  const child = spawn(process.execPath, [join(import.meta.dirname, "contender.mjs"), url, ...VAULTS], {
    env: { ...process.env, COUNTERFOIL_STORE_KEY: KEY },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const events: Event[] = [];
  createInterface(child.stdout).on("line", (line) => events.push(JSON.parse(line)));
  const closed = once(child, "close");
  async function kill() {
    child.kill("SIGKILL");
    await closed;
  }
  onTestFinished(kill);
  return { child, events, kill };
}

type Contender = ReturnType<typeof contender>;

/** Waits until these processes, from now on, have had that happen in every vault: an error, or else some steps. */
async function inEveryVault(processes: Contender[], error?: string) {
  const marks = processes.map(({ events }) => events.length);
  await eventually(() => {
    const since = processes.flatMap(({ events }, at) => events.slice(marks[at])).filter((seen) => seen.error === error);
    for (const id of VAULTS)
      expect(since.filter(({ vaultId }) => vaultId === id).length).toBeGreaterThan(error ? 0 : 9);
  });
}

describe.skipIf(!hasPostgres)("two processes that contend for the same vaults", () => {
  const newDatabase = postgresRig();

  /** `first` holds every vault, through a proxy, and `second` wants them. */
  async function contest() {
    const database = await newDatabase("synchronous_commit = off");
    for (const id of VAULTS) {
      const vault = await openVault({ store: database.store(id) });
      await vault.install(tally, { grant: true });
      await vault.close();
    }
    const proxy = await faultyProxy(database.server.port);
    const first = contender(database.urlOf(proxy.port));
    await inEveryVault([first]);
    const second = contender(database.urlOf());
    await inEveryVault([second], "vault_busy");

    async function expectNoForkOrLoss(...expectedErrors: string[]) {
      await Promise.all([first.kill(), second.kill()]);
      const events = [...first.events, ...second.events];
      expect(events.filter(({ error }) => error && !["vault_busy", ...expectedErrors].includes(error))).toEqual([]);
      for (const id of VAULTS) {
        const vault = await eventually(() => openVault({ store: database.store(id) }));
        const receipts = [];
        for await (const { receipt } of vault.log()) receipts.push(receipt);
        const hashes = receipts.map(({ receiptHash }) => receiptHash);
        const acknowledged = events.filter(({ vaultId, error }) => vaultId === id && !error);
        expect(acknowledged.filter(({ sequence, receiptHash }) => hashes[sequence!] !== receiptHash)).toEqual([]);
        const total = receipts.filter(({ intent }) => intent === "tally.add").length;
        expect((await vault.run("tally.add", { key: "a", by: 0 })).result).toEqual({ total });
        expect(await vault.verify()).toMatchObject({ ok: true });
        await vault.close();
      }
    }
    return { ...database, proxy, first, second, expectNoForkOrLoss };
  }

  test("the writer is killed", async () => {
    const { first, second, expectNoForkOrLoss } = await contest();
    await first.kill();
    await inEveryVault([second]);
    await expectNoForkOrLoss("vault_lost");
  });

  test("each writer in turn is paused, and wakes to find itself fenced", async () => {
    const { first, second, expectNoForkOrLoss } = await contest();
    for (const [paused, other] of [
      [first, second],
      [second, first],
    ] as const) {
      paused.child.kill("SIGSTOP");
      await inEveryVault([other]);
      paused.child.kill("SIGCONT");
      await inEveryVault([paused], "vault_lost");
    }
    await expectNoForkOrLoss("vault_lost");
  });

  test("the writer's connection drops during commits", async () => {
    const { proxy, first, second, expectNoForkOrLoss } = await contest();
    proxy.faults = Array.from({ length: 30 }, (_, at): Fault => (at % 3 ? "answer lost" : "request lost"));
    await eventually(() => expect(proxy.faults).toEqual([]));
    await inEveryVault([first, second]);
    await proxy.deliverLate();
    await inEveryVault([first, second]);
    await expectNoForkOrLoss("vault_lost");
  });

  test("the writer is cut off with a commit unanswered, and comes back", async () => {
    const { proxy, first, second, expectNoForkOrLoss } = await contest();
    proxy.onFault = () => Object.assign(proxy, { isDown: true });
    proxy.faults = ["answer lost"];
    await inEveryVault([second]);
    proxy.isDown = false;
    await inEveryVault([first], "vault_lost");
    await expectNoForkOrLoss("vault_lost");
  });

  test("PostgreSQL crashes, though its default is not to wait for the disk", async () => {
    const { server, first, second, expectNoForkOrLoss } = await contest();
    for (let crashes = 0; crashes < 3; crashes++) {
      server.crash();
      // What was printed before the crash is read first.
      await inEveryVault([first, second]);
      await inEveryVault([first, second]);
    }
    expect([first.child.exitCode, second.child.exitCode]).toEqual([null, null]);
    await expectNoForkOrLoss("vault_unavailable", "vault_lost");
  });
});
