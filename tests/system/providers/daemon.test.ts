import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { cliOn } from "../../support/cli.ts";
import { SOON } from "../../support/provider-rig.ts";
import { providerFolder, scriptedProvider } from "../../support/scripted-provider.ts";
import { tempDir } from "../../support/temp.ts";

function isAlive(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

test("the commands add, sync, show, pin and remove a provider", async () => {
  const [cli, desk] = [cliOn(), await scriptedProvider({ secrets: ["user", "token"] })];
  expect((await cli.run("provider")).stdout).toContain("There is no provider");
  expect((await cli.json("provider", "add", "one", desk.path, { input: "a\r\n" })).error.message).toMatch(
    /token is empty/,
  );
  expect(await cli.json("provider", "add", "one", desk.path, { input: "user-a\r\ntoken-b\r\n" })).toMatchObject({
    ok: true,
  });
  expect(await cli.json("provider", "sync")).toMatchObject({ ok: true });
  expect((await cli.run("provider")).stdout).toMatch(/one: running.*desk, which can send.*Synced/s);
  expect((await cli.json("--agent", "scout", "provider", "sync")).error.code).toBe("permission_required");

  await cli.stop();
  writeFileSync(join(desk.path, "index.js"), "\n", { flag: "a" });
  const doctor = await cli.run("doctor");
  expect([doctor.status, doctor.stdout]).toEqual([1, expect.stringMatching(/FAULT +Providers .* provider pin one/)]);
  expect(await cli.json("run", "notes.add", '{"text":"a"}')).toMatchObject({ ok: true });
  await cli.json("provider", "pin", "one");
  expect((await cli.run("doctor")).status).toBe(0);

  const [{ pid }] = (await cli.json("provider")).data.providers;
  await cli.json("provider", "remove", "one");
  expect([(await cli.json("provider")).data.providers, isAlive(pid)]).toEqual([[], false]);
});

test("a call that lacks its provider names the command that adds one", async () => {
  const [cli, reader] = [cliOn(), await scriptedProvider({ capabilities: ["read"] })];
  const lacking = (need: string) => ({
    error: { code: "provider_required", message: expect.stringMatching(`can ${need}.*counterfoil provider add-mail`) },
  });
  expect(await cli.json("provider", "sync")).toMatchObject(lacking("read"));
  await cli.json("provider", "add", "one", reader.path);
  expect(await cli.json("provider", "sync")).toMatchObject({ ok: true });
  expect(await cli.json("reply", "arm", "@example.net")).toMatchObject(lacking("send"));
  expect(await cli.json("reply", "reconcile", "r1")).toMatchObject(lacking("reconcile"));
});

test("a provider in an endless loop dies with a killed daemon", async () => {
  const [cli, folder] = [cliOn(), tempDir()];
  const read = 'read() { fs.writeFileSync(setup.folder + "/spinning", ""); for (;;); },';
  const path = providerFolder(read, { capabilities: ["read"] }, 'import fs from "node:fs";');
  await cli.json("provider", "add", "one", path, "--folder", folder);
  await expect.poll(() => existsSync(join(folder, "spinning")), SOON).toBe(true);
  const [{ pid }] = (await cli.json("provider")).data.providers;
  expect(isAlive(pid)).toBe(true);
  process.kill((await cli.json("daemon", "status")).data.pid, "SIGKILL");
  await expect.poll(() => isAlive(pid), SOON).toBe(false);
});

test("a daemon stays while a provider watches, and idles out after", async () => {
  const [cli, desk] = [cliOn(), await scriptedProvider()];
  const idly = { env: { COUNTERFOIL_IDLE_SECONDS: "1" } };
  await cli.json("provider", "add", "one", desk.path, idly);
  const { pid } = (await cli.json("daemon", "status")).data;
  await sleep(2500);
  expect(isAlive(pid)).toBe(true);
  await cli.json("provider", "remove", "one");
  await expect.poll(() => isAlive(pid), SOON).toBe(false);
});
