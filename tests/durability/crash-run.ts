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

/** A kill comes this many milliseconds after the writer's start, its first step, or its first request at the shop. */
type Moment = { after: "start" | "step" | "request"; ms: number };

export function randomMoments(count: number): Moment[] {
  const after = fc.constantFrom<Moment["after"]>("start", "step", "request", "request");
  // A kill as the request arrives falls between a change and its outcome, however loaded the machine is.
  const moment = fc.oneof(
    { weight: 7, arbitrary: fc.record({ after, ms: fc.nat(150) }) },
    { weight: 1, arbitrary: fc.constant<Moment>({ after: "request", ms: 0 }) },
  );
  return fc.sample(fc.noBias(moment), count);
}

/** A vault that child processes write to and die in, with a shop that counts what they send. */
export async function crashRun() {
  const path = tempDir();
  let onRequest = () => {};
  const shop = await testServer(() => {
    onRequest();
    return "ok";
  });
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

  async function killAt(moments: Moment[]) {
    for (const { after, ms } of moments) {
      const errors = await write(async (child) => {
        const request = new Promise<void>((resolve) => (onRequest = resolve));
        if (after !== "start")
          await Promise.race([after === "step" ? once(child.stdout!, "data") : request, once(child, "exit")]);
        if (ms > 0) await sleep(ms);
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
