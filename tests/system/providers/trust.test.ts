import { execSync } from "node:child_process";
import { appendFileSync, chmodSync, chownSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { providerRig } from "../../support/provider-rig.ts";
import { providerFolder } from "../../support/scripted-provider.ts";
import { filesOfVault, placesHolding } from "../../support/secret-search.ts";
import { tempDir } from "../../support/temp.ts";

/** A provider that leaves a mark as soon as any of its code runs. */
function marking(manifest = {}) {
  const folder = tempDir();
  const mark = join(folder, "ran");
  const preamble = `import { writeFileSync } from "node:fs"; writeFileSync(${JSON.stringify(mark)}, "");`;
  return { folder, path: providerFolder("", manifest, preamble), hasRun: () => existsSync(mark) };
}

describe("before any of its code runs", () => {
  test("a sound provider is pinned at the hash that sha256sum gives", async () => {
    const [rig, { path, folder, hasRun }] = [await providerRig(), marking()];
    const hash = execSync("shasum -a 256 manifest.json index.js | shasum -a 256", { cwd: path })
      .toString()
      .slice(0, 64);
    expect((await rig.add("one", path, { folder, hash })).result.hash).toBe(hash);
    expect(hasRun()).toBe(true);
  });

  test.each([
    ["a folder that others can write", {}, (path) => chmodSync(path, 0o757), /chmod go-w/],
    ["code that its group can write", {}, (path) => chmodSync(join(path, "index.js"), 0o664), /chmod go-w .*index.js/],
    ["a manifest that others can write", {}, (path) => chmodSync(join(path, "manifest.json"), 0o646), /chmod go-w/],
    ["a later protocol", { protocol: { min: 2, max: 3 }, capabilities: ["x"] }, () => {}, /protocols 2 to 3/],
    ["an earlier protocol", { protocol: { min: 0, max: 0 } }, () => {}, /protocols 0 to 0/],
    ["an unknown capability", { capabilities: ["fly"] }, () => {}, /capabilities\[0\] must be one of/],
    ["a secret that was not given", { secrets: ["token"] }, () => {}, /needs the secret token/],
    ["a manifest that is not JSON", {}, (path) => writeFileSync(join(path, "manifest.json"), "{"), /In manifest.json/],
    ["a pipe for a file", {}, (path) => execSync("rm index.js && mkfifo index.js", { cwd: path }), /must be a file/],
  ] as [string, object, (path: string) => unknown, RegExp][])("%s is rejected", async (_, manifest, spoil, words) => {
    const [rig, { path, folder, hasRun }] = [await providerRig(), marking(manifest)];
    spoil(path);
    const rejected = { code: "provider_rejected", message: expect.stringMatching(words), receipt: expect.anything() };
    await expect(rig.add("one", path, { folder })).rejects.toMatchObject(rejected);
    expect([hasRun(), await rig.providers.status()]).toEqual([false, []]);
  });

  test.runIf(process.getuid!() === 0)("another user's code is rejected", async () => {
    const [rig, { path, folder, hasRun }] = [await providerRig(), marking()];
    chownSync(join(path, "index.js"), 4321, 4321);
    await expect(rig.add("one", path, { folder })).rejects.toThrow(/belongs to user 4321/);
    expect(hasRun()).toBe(false);
  });

  test("a hash other than the one given is rejected", async () => {
    const [rig, { path, folder, hasRun }] = [await providerRig(), marking()];
    await expect(rig.add("one", path, { folder, hash: "0".repeat(64) })).rejects.toThrow(/not the one that was given/);
    expect(hasRun()).toBe(false);
  });

  test.each(["index.js", "manifest.json"])("a changed %s waits for a new pin, and others run on", async (file) => {
    const [first, path] = [await providerRig(), providerFolder()];
    await first.add("changed", path);
    await first.add("other", providerFolder());
    await first.close();
    appendFileSync(join(path, file), " ");

    const rig = await providerRig(first.path);
    const problem = expect.stringContaining("counterfoil provider pin changed");
    expect(await rig.status("changed")).toMatchObject({ state: "rejected", pid: undefined, problem });
    expect(await rig.providers.accounts()).toMatchObject([{ source: "other/desk" }]);
    await rig.vault.run("provider.pin", { name: "changed" });
    expect((await rig.status("changed")).state).toBe("running");
  });

  test("files saved with a BOM and CRLF are read", async () => {
    const [rig, path] = [await providerRig(), providerFolder()];
    for (const file of [join(path, "index.js"), join(path, "manifest.json")]) {
      writeFileSync(file, `\ufeff${readFileSync(file, "utf8").replaceAll("\n", "\r\n")}\r\n`);
    }
    expect((await rig.add("one", path)).result.accounts).toHaveLength(1);
  });

  test("only the operator adds one, and a name is not taken over unasked", async () => {
    const [rig, path] = [await providerRig(), providerFolder()];
    const asAgent = rig.vault.run("provider.add", { name: "one", path }, { actor: "scout" });
    await expect(asAgent).rejects.toMatchObject({ code: "permission_required" });
    await rig.add("one", path);
    await expect(rig.add("one", path)).rejects.toThrow(/--replace/);
    await expect(rig.add("a/b", path)).rejects.toMatchObject({ code: "invalid_input" });
    await expect(rig.add("two", path, { folder: dirname(rig.path) })).rejects.toThrow(/apart from the vault/);
  });
});

test.each([
  ['import "EXTRA";', /imports .*, which its hash does not cover/],
  ['await import("EXTRA");', /imports .*, which its hash does not cover/],
  ['import { createRequire } from "node:module"; createRequire(import.meta.url)("EXTRA");', /restricted/],
])("code outside the pin is not loaded: %s", async (preamble, words) => {
  const extra = join(tempDir(), "extra.cjs");
  writeFileSync(extra, "");
  const path = providerFolder("", {}, preamble.replace("EXTRA", extra));
  await expect((await providerRig()).add("one", path)).rejects.toThrow(words);
});

describe("secrets", () => {
  const secret = 'tök"en & 4711/xyz';

  test("a provider has its own, a bare environment, and no way into the vault", async () => {
    const [rig, folder] = [await providerRig(), tempDir()];
    await rig.add("other", providerFolder("", { secrets: ["key"] }), { secrets: { key: "someone else's" } });
    const health = `health() {
      let vault = "read";
      try { fs.readFileSync(setup.settings.key); } catch (error) { vault = error.code; }
      const seen = { secrets: setup.secrets, env: process.env, argv: [process.argv, process.execArgv].join(), vault };
      fs.writeFileSync(setup.folder + "/seen" + process.pid, JSON.stringify(seen));
      return { ok: true };
    },`;
    const path = providerFolder(health, { secrets: ["token"] }, 'import fs from "node:fs";');
    const settings = { key: join(rig.path, "private/key") };
    await rig.add("one", path, { folder, settings, secrets: { token: secret, undeclared: "extra" } });
    const seen = JSON.parse(readFileSync(join(folder, `seen${(await rig.status("one")).pid}`), "utf8"));
    expect(seen).toMatchObject({ vault: "ERR_ACCESS_DENIED", argv: expect.not.stringContaining("4711") });
    expect(seen.secrets).toEqual({ token: secret });
    // Some shells set these for whatever they start.
    expect(Object.keys(seen.env).filter((name) => !/^(_|SHLVL|__CF_.*)$/.test(name))).toEqual([]);
  });

  test("none that it repeats reaches the log, an error or its status", async () => {
    const rig = await providerRig();
    const echo = `const echo = () => [setup.secrets.token, encodeURIComponent(setup.secrets.token),
      Buffer.from("\\0user\\0" + setup.secrets.token).toString("base64")].join(" ");`;
    const methods = `
      health: () => (console.log(echo()), setup.settings.ill ? { ok: false, problem: echo() } : { ok: true }),
      send() { throw new Error("x".repeat(480) + echo()); },
      reconcile: () => ({ status: "completed", proof: echo() }),
      read: ({ position }) => ({
        messages: position ? [] : [{ mime: Buffer.from("Subject: " + echo() + "\\n\\nYours is " + echo()) }],
        skipped: position ? [] : [{ where: echo(), problem: echo() }], position: 1, complete: true }),`;
    const path = providerFolder(methods, { secrets: ["token"], capabilities: ["read", "send", "reconcile"] }, echo);
    const secrets = { token: secret };
    const refusal = await rig.add("one", path, { secrets, settings: { ill: secret } }).catch(({ message }) => message);
    await rig.add("one", path, { secrets });
    await rig.sync();
    const said = [refusal, await rig.send("one/desk"), await rig.reconcile("one/desk"), await rig.messages()];
    expect(refusal).toMatch(/says: \(concealed\) \(concealed\) \w*\(concealed\)/);
    expect(said[3][0].text).toContain("Yours is (concealed)");
    expect(JSON.stringify(said)).not.toMatch(/4711|tök/);
    await rig.close();
    expect(placesHolding(secret, filesOfVault(rig.path))).toEqual([]);
  });

  test("removing a provider forgets them", async () => {
    const rig = await providerRig();
    await rig.add("one", providerFolder("", { secrets: ["token"] }), { secrets: { token: secret } });
    await rig.vault.run("provider.remove", { name: "one" });
    expect(await rig.providers.accounts()).toEqual([]);
    expect(readFileSync(join(rig.path, "private/providers"), "utf8")).not.toContain("4711");
    expect((await rig.vault.verify()).ok).toBe(true);
  });
});
