import fs from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openVault } from "../../host-node/app/library/open-vault.ts";
import { repairVault } from "../../host-node/app/library/repair.ts";
import { fileStore } from "../../host-node/ports/folder/file-store.ts";
import { createPartialFile } from "../../host-node/ports/system/partial-file.ts";
import type { Vault } from "../../host-shared/vault/vault.ts";
import { dappOf } from "../support/stub-service.ts";
import { tempDir } from "../support/temp.ts";
import { testServer } from "../support/test-server.ts";
import { faultyDisk } from "./faulty-disk.ts";

async function open(path: string) {
  const vault = await openVault({ path });
  onTestFinished(() => vault.close());
  return vault;
}

/** Damages the first step that `later` takes, at that byte. */
async function damaged(earlier: (vault: Vault) => Promise<unknown>, later: typeof earlier, within = 20) {
  const path = tempDir();
  const log = join(path, "receipts.log");
  const vault = await open(path);
  await earlier(vault);
  const at = fs.statSync(log).size + within;
  await later(vault);
  await vault.close();
  const bytes = fs.readFileSync(log);
  bytes[at]! ^= 0x40;
  fs.writeFileSync(log, bytes);
  return path;
}

test("a repair without the key is finished by the next opening with it, whatever had been narrowed", async () => {
  const { origin } = await testServer(() => "ok");
  let id = "";
  const path = await damaged(
    async (vault) => {
      await vault.install(dappOf("shrunk", "return 1"), { grant: true });
      await vault.allow(origin);
      await vault.allow("http://a.test", { submit: true });
      const asking = vault.run("network.request", { url: origin, method: "POST" }, { actor: "scout" });
      id = await asking.catch((error) => error.data.id);
    },
    async (vault) => {
      await vault.run("notes.list");
      await vault.reject(id);
      await vault.uninstall("contacts");
      await vault.disallow(origin);
      await vault.allow("http://a.test");
      await vault.install(dappOf("shrunk", "return 2", ["storage.read"]));
    },
  );
  fs.renameSync(join(path, "private/key"), join(path, "key"));
  expect((await repairVault(path)).notices).toContainEqual(expect.stringContaining("next opening with the key"));
  fs.renameSync(join(path, "key"), join(path, "private/key"));

  const vault = await open(path);
  const granted = Object.fromEntries(vault.dapps().map(({ manifest, granted }) => [manifest.id, granted]));
  expect([granted.contacts, granted.shrunk]).toEqual([undefined, ["storage.read"]]);
  expect(vault.allowances()).toEqual([{ origin: "http://a.test", submit: false }]);
  expect([vault.approval(id)?.status, (await vault.verify()).ok]).toEqual(["rejected", true]);
});

test.each([2, 12, 35, 105, 130])("a last step that revokes still holds after damage to its byte %i", async (within) => {
  const path = await damaged(
    async () => {},
    (vault) => vault.revoke("notes", ["storage.write"]),
    within,
  );
  await expect((await open(path)).run("notes.add", { text: "a" })).rejects.toMatchObject({
    code: "permission_required",
  });
});

test("a partial file whose writer has died is gone once the vault is opened again", async () => {
  const [path, folder] = [tempDir(), tempDir()];
  const store = await fileStore(path).open();
  const { file } = await createPartialFile(folder, store);
  await file.writeFile("Dear Ada");
  await store.close();

  await (await open(path)).close();
  expect(fs.readdirSync(folder), "while its writer lives").toHaveLength(1);
  await file.close();
  await open(path);
  expect(fs.readdirSync(folder)).toEqual([]);
});

test("a prune that is killed at any point has done nothing, or is finished by the next opening", async () => {
  const path = tempDir();
  const disk = faultyDisk(path);
  const { origin } = await testServer(({ url }) => url);
  for (let calls = 0; calls === 0 || disk.hasStruck; calls += 2) {
    const vault = await open(path);
    await vault.allow(origin);
    const { entry } = await vault.run("network.request", { url: `${origin}/${calls}` });
    const before = vault.length;
    fs.writeFileSync(join(path, "cache/evidence.sqlite"), "indexed text");
    disk.plan("kills", calls);
    await vault.prune({ before }).catch(() => {});
    const { hasStruck } = disk;
    await vault.close().catch(() => {});
    disk.mend();
    disk.hasStruck = hasStruck;

    const reopened = await open(path);
    const isPruned = (await reopened.log({ from: before }).next()).value?.receipt.intent === "system.prune";
    expect(await reopened.blob(entry.input.effects[0]!.answer).then(Boolean, () => false)).toBe(!isPruned);
    if (isPruned) expect(fs.existsSync(join(path, "cache/evidence.sqlite"))).toBe(false);
    await reopened.close();
  }
});
