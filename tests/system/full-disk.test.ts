import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, type TestContext, test, vi } from "vitest";
import { openVault } from "../../host-node/app/library/open-vault.ts";
import { cliOn, daemonClient } from "../support/cli.ts";
import { tempDir } from "../support/temp.ts";
import { testServer } from "../support/test-server.ts";

/** A small disk of its own, and a shop that fills it as a POST arrives. */
async function smallDisk({ skip }: TestContext) {
  const disk = tempDir();
  const { status, stderr } = spawnSync("mount", ["-t", "tmpfs", "-o", "size=4m", "tmpfs", disk]);
  if (status !== 0) skip(`A tmpfs cannot be mounted here: ${stderr}`);
  onTestFinished(() => void spawnSync("umount", ["-l", disk]));
  const fill = () => expect(() => appendFileSync(join(disk, "filler"), Buffer.alloc(5 << 20))).toThrow("ENOSPC");
  const shop = await testServer(({ method }) => {
    if (method === "POST") fill();
    return `<p>${randomBytes(100_000).toString("hex")}</p><form method=post action=/pay><button>Pay</button></form>`;
  });
  const posts = () => shop.requests.filter(({ method }) => method === "POST").length;
  return { path: join(disk, "vault"), shop: shop.origin, posts, fill, empty: () => rmSync(join(disk, "filler")) };
}

test("an embedder hears that its POST may have left, can export, and goes on once there is room", async (context) => {
  const { path, shop, posts, empty } = await smallDisk(context);
  const vault = await openVault({ path });
  onTestFinished(() => vault.close());
  await vault.allow(shop, { submit: true });
  const heard: string[] = [];
  vault.subscribe(({ receipt }) => heard.push(receipt.intent));
  const pay = () => vault.run("network.request", { url: `${shop}/pay`, method: "POST" }, { idempotencyKey: "7" });
  const unknown = { code: "outcome_unknown", data: { summary: expect.stringContaining(`POST ${shop}/pay`) } };

  await expect(pay()).rejects.toMatchObject(unknown);
  await expect(vault.run("notes.list")).rejects.toMatchObject({ code: "safe_mode" });
  expect(await vault.export(join(tempDir(), "a.cfx"))).toMatchObject({ to: vault.length - 1, checkpoint: true });

  empty();
  await vi.waitFor(() => expect(heard).toEqual(["system.dispatched", "system.settle"]), 10_000);
  await expect(pay()).rejects.toMatchObject(unknown);
  await vault.run("web.open", { url: shop });
  expect([vault.mode, posts(), (await vault.verify()).ok]).toEqual(["open", 1, true]);
});

test("a daemon tells an agent, starts on the full disk, exports, prunes and resumes", async (context) => {
  const { path, shop, posts, fill } = await smallDisk(context);
  const cli = cliOn(path);
  await cli.json("allow", shop, "--submit");
  const agent = daemonClient(path, { agent: { name: "scout", pack: "standard" } });
  let state: string | undefined;
  for (const page of [1, 2, 3]) {
    const { text } = await agent.call({ entry: "web.open", input: { url: `${shop}/${page}` }, reader: "model" });
    state = /state=(\S+)/.exec(text!)?.[1];
  }
  const input = { state, actions: [{ do: "click", name: "Pay" }] };
  const { text } = await agent.call({ entry: "web.act", input, reader: "model" });
  expect(text).toMatch(/^outcome_unknown: .*POST .*\/pay.* may have been sent/);
  expect(text).not.toContain("not started");
  agent.close();
  // A prune frees nothing until the pages are as old as it asks.
  const pagesAreOld = sleep(1100);

  for (const command of [
    ["export", join(tempDir(), "a.cfx")],
    ["prove", "1", join(tempDir(), "b.cfx")],
  ]) {
    expect(await cli.json(...command)).toMatchObject({ ok: true });
    await cli.stop();
    fill();
  }
  expect((await cli.json("export", join(path, "../c.cfx"))).error.code).toBe("file_unwritable");
  fill();
  await pagesAreOld;
  const pruned = await cli.json("prune", "--older-than", "1s");
  expect(pruned).toMatchObject({ ok: true });
  expect(pruned.data.removed).toBeGreaterThanOrEqual(3);
  expect(await cli.json("run", "notes.list")).toMatchObject({ ok: true });
  expect([posts(), (await cli.json("verify")).ok]).toEqual([1, true]);
});
