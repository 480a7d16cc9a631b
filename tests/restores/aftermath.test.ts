import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { holdNotices } from "../../host-node/app/daemon/notices.ts";
import { fileStore } from "../../host-node/ports/folder/file-store.ts";
import { createStaging } from "../../host-node/ports/folder/staging.ts";
import { storeOwedSteps, UNFINISHED_REPAIR } from "../../host-shared/vault/finish-repair.ts";
import { opened } from "../support/payments.ts";
import { tempDir } from "../support/temp.ts";

afterEach(() => vi.unstubAllEnvs());

function scene() {
  const dir = tempDir();
  vi.stubEnv("XDG_STATE_HOME", join(dir, "state"));
  const path = join(dir, "v");
  const sh = (script: string) => execFileSync("sh", ["-ec", script], { cwd: dir });
  return { dir, path, sh, open: () => opened({ path }) };
}

test("a restore takes away again what its missing steps took away, once in each history", async () => {
  const { open, sh } = scene();
  let vault = await open();
  await vault.allow("https://gone.example");
  await vault.allow("https://narrowed.example", { submit: true });
  await vault.revoke("wallet", ["wallet.send"]);
  await vault.grant("wallet", ["wallet.send"]);
  await vault.close();
  sh("cp -a v b");
  vault = await open();
  await vault.revoke("notes", ["storage.write"]);
  await vault.disallow("https://gone.example");
  await vault.allow("https://narrowed.example");
  await vault.allow("https://new.example");
  await vault.close();

  for (let round = 0; round < 2; round++) {
    sh("rm -r v; cp -a b v");
    vault = await open();
    expect(vault.notices.flatMap((each) => /^Took missing step \d+ again: (\S+)/.exec(each)?.[1] ?? [])).toEqual([
      "system.revoke",
      "system.disallow",
      "system.allow",
    ]);
    expect(vault.allowances().map(({ origin, submit }) => [origin, Boolean(submit)])).toEqual([
      ["https://narrowed.example", false],
    ]);
    await expect(vault.run("notes.add", { text: "a" })).rejects.toMatchObject({ code: "permission_required" });
    await vault.grant("notes", ["storage.write"]);
    await vault.close();
  }

  sh("cp -a v c; rm -r v; mv c v");
  vault = await open();
  expect(vault.notices).toHaveLength(1);
  expect((await vault.run("notes.add", { text: "a" })).result).toMatchObject({ text: "a" });
  expect((await vault.verify()).ok).toBe(true);
});

test("opening removes a killed import's folder, and leaves a running one's", async () => {
  const { path, open } = scene();
  mkdirSync(path);
  const running = createStaging(path);
  const killed = join(path, "importing-abc123");
  mkdirSync(killed);
  writeFileSync(join(killed, "import.lock"), "");
  await open();
  expect([existsSync(killed), existsSync(running.path)]).toEqual([false, true]);
  running.remove();
});

test("an export says that a repair is unfinished", async () => {
  const { dir, path, sh, open } = scene();
  await (await open()).close();
  const store = await fileStore(path).open();
  await storeOwedSteps(store.private, [{ rejectAll: true }]);
  await store.close();
  sh("mv v/private/key key");
  const keyless = await open();
  expect((await keyless.export(join(dir, "a.cfx"))).warning).toBe(UNFINISHED_REPAIR);
  await keyless.close();
  sh("mv key v/private");
  expect((await (await open()).export(join(dir, "b.cfx"))).warning).toBeUndefined();
});

test("the daemon hands over notices that came after it started, once", async () => {
  const store = await fileStore(scene().path).open();
  const notices: string[] = [];
  const take = await holdNotices(store.private, notices);
  notices.push("Resumed.");
  expect([take(), take()]).toEqual([["Resumed."], []]);
  await store.close();
});
