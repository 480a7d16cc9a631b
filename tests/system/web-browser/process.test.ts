import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { findBrowser } from "../../../host-node/features/browser/process/find.ts";
import { browserVault } from "../../support/browser-vault.ts";
import { memoryVault } from "../../support/memory-vault.ts";
import { tempDir } from "../../support/temp.ts";
import { testServer } from "../../support/test-server.ts";

/** The processes of the browsers that one process started, each with its profile. */
function browsersOf(owner: number) {
  const profile = new RegExp(`--user-data-dir=([^\\0 ]*counterfoil-browser-${owner}-\\w+)`);
  return readdirSync("/proc").flatMap((pid) => {
    try {
      const found = profile.exec(readFileSync(`/proc/${pid}/cmdline`, "utf8"));
      return found ? [{ pid: Number(pid), profile: found[1]! }] : [];
    } catch {
      return [];
    }
  });
}

const gone = (owner: number) => vi.waitFor(() => expect(browsersOf(owner)).toEqual([]), 15_000);

it("gives the operator's command while it is off, and says what to install", async () => {
  const site = await testServer(() => "Hello");
  const vault = await memoryVault();
  await vault.allow(site.origin);
  await expect(vault.run("web.open", { url: site.origin, engine: "browser" })).rejects.toMatchObject({
    code: "browser_off",
    message: expect.stringContaining("counterfoil config set web.browser auto"),
  });
  await expect(findBrowser("auto", { PATH: tempDir() })).rejects.toThrow("apt install chromium-headless-shell");
  await expect(vault.run("config.set", { key: "web.browser", value: tempDir() })).rejects.toThrow("not a program");
  expect(await vault.verify()).toMatchObject({ ok: true });
});

it("starts none for a static page, starts afresh after a crash, and leaves nothing behind", async () => {
  const site = await testServer(() => "<h1>Hello</h1><button>Go</button>");
  const { vault, open, act } = await browserVault();
  await vault.allow(site.origin);
  await open(site.origin, { engine: "auto" });
  await gone(process.pid);

  await open(site.origin);
  for (const { pid } of browsersOf(process.pid)) process.kill(pid, "SIGKILL");
  await expect(act({ do: "click", name: "Go" })).rejects.toMatchObject({ code: "browser_failed" });
  expect(await open(site.origin)).toContain("Hello");
  expect(await vault.verify()).toMatchObject({ ok: true });

  const { profile } = browsersOf(process.pid)[0]!;
  await vault.close();
  await gone(process.pid);
  await vi.waitFor(() => expect(existsSync(profile)).toBe(false), 15_000);
});

it("ends when its owner is killed", async () => {
  const site = await testServer(() => "Hello");
  const script = `const vault = await (await import("counterfoil")).openVault({ path: process.argv[1] });
    await vault.run("config.set", { key: "web.browser", value: "auto" });
    await vault.allow(process.argv[2]);
    console.log(await vault.run("web.open", { url: process.argv[2], engine: "browser" }));`;
  const args = ["--input-type=module", "-e", script, join(tempDir(), "vault"), site.origin];
  const owner = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => void owner.kill("SIGKILL"));
  await once(owner.stdout, "data");
  expect(browsersOf(owner.pid!)).not.toEqual([]);
  owner.kill("SIGKILL");
  await gone(owner.pid!);
});
