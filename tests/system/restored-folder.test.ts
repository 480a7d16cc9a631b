import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { importVault } from "../../host-node/ports/history/import.ts";
import { opened, payments } from "../support/payments.ts";
import { tempDir } from "../support/temp.ts";

afterEach(() => vi.unstubAllEnvs());

/** A closed vault in the folder `v`, with one approved payment and one pending. */
async function scene() {
  const dir = tempDir();
  vi.stubEnv("XDG_STATE_HOME", join(dir, "state"));
  const shop = await payments();
  const open = (name = "v") => opened({ path: join(dir, name) });
  const sh = (script: string) => execFileSync("sh", ["-ec", script], { cwd: dir });
  const vault = await open();
  const ids = await shop.prepare(vault);
  await vault.close();
  async function payRent() {
    const original = await open();
    await original.resume(ids.approved);
    await original.close();
  }
  return { dir, open, sh, payRent, steps: vault.length, ...shop, ...ids };
}

const RESTORES = [
  ["to a new folder", "cp -a b w", "w"],
  ["from tar, after deleting it", "tar -C b -cf b.tar .; rm -r v; mkdir v; tar -C v -xf b.tar", "v"],
  ["over its files, with their times", "cp -a b/. v", "v"],
  ["over its files, with new times", "cp -r b/. v", "v"],
  ["as its log alone", "cp b/receipts.log v", "v"],
  ["as its log, blobs and key", "mkdir -p w/private; cp -r b/receipts.log b/blobs w; cp b/private/key w/private", "w"],
];

describe.each(["this machine", "another machine"])("a backup that is restored on %s", (machine) => {
  test.each(RESTORES)("%s withdraws its approvals, and says so once", async (_, restore, name) => {
    const { open, sh, payRent, pay, paid, steps, approved, pending } = await scene();
    sh("cp -a v b");
    await payRent();
    sh(restore);
    if (machine === "another machine") sh("rm -r state");

    const vault = await open(name);
    expect((await vault.log({ from: steps }).next()).value.input.payload).toMatchObject({ kind: "restore" });
    expect(vault.notices.join("\n")).toMatch(new RegExp(`restored or copied[^]*${approved}[^]*${pending}`));
    if (machine === "this machine") expect(vault.notices[0] + vault.notices[1]).toContain("2 later steps are missing");
    expect(vault.approvals()).toEqual([]);
    for (const id of [approved, pending]) {
      const message = expect.stringMatching(/restored or copied.*may have been sent/);
      await expect(vault.resume(id)).rejects.toMatchObject({ code: "approval_closed", message });
    }
    const code = machine === "this machine" ? "outcome_unknown" : "approval_required";
    await expect(pay(vault, "rent")).rejects.toMatchObject({ code });
    expect(paid()).toEqual(["rent"]);
    await vault.close();
    expect((await open(name)).notices).toEqual([]);
  });
});

test.each([
  ["reopening", "true", "v"],
  ["mv", "mv v w", "w"],
  ["being backed up", "cp -a v b; cp -al v c", "v"],
  ["chmod", "chmod -R go= v", "v"],
  ["losing its caches and the notes outside it", "rm -r v/cache state", "v"],
])("a vault keeps its approvals through %s", async (_, script, name) => {
  const { open, sh, paid, approved, steps } = await scene();
  sh(script);
  const vault = await open(name);
  expect([vault.notices, vault.length, vault.approvals().length]).toEqual([[], steps, 2]);
  await vault.resume(approved);
  expect(paid()).toEqual(["rent"]);
});

test("a backup that was taken while the vault was open is known when it is put back", async () => {
  const { open, sh, approved } = await scene();
  const original = await open();
  sh("cp -a v b");
  await original.resume(approved);
  await original.close();
  sh("rm -r state; cp -r b/. v");
  expect((await open()).approvals()).toEqual([]);
});

test("an import is a copy, however often it was read before its key came", async () => {
  const { dir, open, sh, payRent, pay } = await scene();
  const original = await open();
  await original.export(join(dir, "v.cfx"));
  await original.close();
  await payRent();
  await importVault(join(dir, "v.cfx"), join(dir, "w"));
  await (await open("w")).close();
  sh("mv v/private/key w/private");
  const vault = await open("w");
  expect(vault.notices[0]).toMatch(/imported.*2 later steps are missing/);
  expect(vault.approvals()).toEqual([]);
  await expect(pay(vault, "rent")).rejects.toMatchObject({ code: "outcome_unknown" });
  expect((await vault.verify()).ok).toBe(true);
});

test("a vault works where nothing can be noted outside it", async () => {
  const { dir, open, sh } = await scene();
  sh("rm -r state; touch state");
  expect((await open()).approvals()).toHaveLength(2);
  expect(readdirSync(dir).sort()).toEqual(["state", "v"]);
});

test("a checkpoint refuses a vault that is behind it, forked from it or missing, and changes nothing", async () => {
  const { dir, open, sh, payRent } = await scene();
  const first = await open();
  const earlier = await first.checkpoint();
  await first.close();
  sh("cp -a v b; cp -a v fork");
  await payRent();
  const original = await open();
  const checkpoint = await original.checkpoint();
  await original.close();
  const fork = await open("fork");
  await fork.close();
  expect(fork.length).toBeGreaterThan(checkpoint.sequence);

  const listing = () => String(sh("find b fork -printf '%p %s %C@\\n'"));
  const before = listing();
  for (const [name, why] of Object.entries({ b: "ends at step", fork: "a fork", none: "has no steps" })) {
    const refusal = { code: "stale_vault", message: expect.stringContaining(why) };
    await expect(opened({ path: join(dir, name), checkpoint })).rejects.toMatchObject(refusal);
  }
  expect([listing(), existsSync(join(dir, "none"))]).toEqual([before, false]);

  const path = join(dir, "v");
  const forged = checkpoint.note.replace(/step \d+/, "step 1");
  await expect(opened({ path, checkpoint: forged })).rejects.toMatchObject({ code: "checkpoint_forged" });
  await expect(opened({ path, checkpoint: "" })).rejects.toMatchObject({ code: "invalid_checkpoint" });
  const ofFork = await (await open("fork")).checkpoint();
  for (const [notes, code] of [
    [ofFork.note + checkpoint.note, "stale_vault"],
    [[checkpoint, ofFork], "stale_vault"],
    [checkpoint.note + forged, "checkpoint_forged"],
  ] as const) {
    await expect(opened({ path, checkpoint: notes })).rejects.toMatchObject({ code });
  }
  for (const given of [checkpoint, checkpoint.note, checkpoint.note + earlier.note, [earlier, checkpoint.note]]) {
    const vault = await opened({ path, checkpoint: given });
    await vault.run("notes.add", { text: "Past it" });
    await vault.close();
  }
});
