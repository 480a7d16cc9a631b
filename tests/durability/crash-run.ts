import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect } from "vitest";
import { openVault } from "../../host-node/app/library/open-vault.ts";
import { dappOf } from "../support/stub-service.ts";
import { tally } from "../support/tally.ts";
import { tempDir } from "../support/temp.ts";
import { testServer } from "../support/test-server.ts";

/** Moments for a kill: mostly under load, and sometimes while the writer is still opening the vault. */
export const randomMoments = (count: number) => fc.sample(fc.noBias(fc.tuple(fc.nat(4), fc.nat(150))), count);

/** A vault that child processes write to and die in, with a shop that counts what they send. */
export async function crashRun() {
  const path = tempDir();
  const shop = await testServer(() => "ok");
  const vault = await openVault({ path });
  await vault.install(tally, { grant: true });
  await vault.install(dappOf("buyer", "return (await ctx.network.request({ ...payload, method: 'POST' })).status"), {
    grant: true,
  });
  await vault.allow(shop.origin, { submit: true });
  await vault.close();
  const acknowledged: any[] = [];

  /** Resolves to what the writer printed on standard error. `shell` runs before it, to set limits. */
  async function write(end: (child: ChildProcess) => Promise<unknown>, shell = ":") {
    const lastOrder = acknowledged.findLast(({ order }) => order !== undefined)?.order ?? 0;
    const writer = [process.execPath, join(import.meta.dirname, "writer.mjs"), path, shop.origin, String(lastOrder)];
    const child = spawn("sh", ["-c", `${shell}; exec "$@"`, "sh", ...writer]);
    let printed = "";
    child.stdout.on("data", (chunk) => (printed += chunk));
    const [errors] = await Promise.all([text(child.stderr), once(child, "close"), end(child)]);
    for (const line of printed.split("\n").slice(0, -1)) acknowledged.push(JSON.parse(line));
    return errors.trim();
  }

  async function killAt(moments: [number, number][]) {
    for (const [underLoad, ms] of moments) {
      const errors = await write(async (child) => {
        if (underLoad) await Promise.race([once(child.stdout!, "data"), once(child, "exit")]);
        await sleep(underLoad ? ms / 2 : ms);
        child.kill("SIGKILL");
      });
      expect(errors).toBe("");
    }
  }

  async function expectNothingLostOrRepeated() {
    const reopened = await openVault({ path });
    const hashes: string[] = [];
    let adds = 0;
    for await (const { receipt } of reopened.log()) {
      hashes.push(receipt.receiptHash);
      if (receipt.intent === "tally.add") adds++;
    }
    expect(acknowledged.length).toBeGreaterThan(0);
    expect(acknowledged.filter(({ sequence, receiptHash }) => hashes[sequence] !== receiptHash)).toEqual([]);
    expect((await reopened.run("tally.add", { key: "a", by: 0 })).result).toEqual({ total: adds });

    const sent = shop.requests.map(({ url }) => url);
    expect(sent).toEqual([...new Set(sent)]);
    const bought = acknowledged.filter(({ intent }) => intent === "buyer.run");
    expect(bought.filter(({ order }) => !sent.includes(`/${order}`))).toEqual([]);
    expect(await reopened.verify()).toMatchObject({ ok: true });
    await reopened.close();
    return { sent: sent.length, unknown: acknowledged.filter(({ intent }) => intent === "system.settle").length };
  }

  return { write, killAt, expectNothingLostOrRepeated };
}
