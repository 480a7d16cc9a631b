import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { encodeFrames } from "../../../host-shared/base/frames.ts";
import { vaultWithService } from "../../../tests/support/stub-service.ts";
import { tally } from "../../../tests/support/tally.ts";
import { tempDir } from "../../../tests/support/temp.ts";
import { openVault } from "../../app/library/open-vault.ts";
import { repairVault } from "../../app/library/repair.ts";
import { fileStore } from "./file-store.ts";

// Spies, since a mocked module would not reach the code that an earlier test file has loaded.
beforeAll(() => {
  for (const name of ["writeSync", "fdatasync", "read"] as const) vi.spyOn(fs, name);
  syncBuiltinESMExports();
});
afterAll(() => {
  vi.restoreAllMocks();
  syncBuiltinESMExports();
});
afterEach(() => vi.resetAllMocks());

const { writeSync } = fs;
const systemError = (code: string) => Object.assign(new Error(`${code}: the disk refused`), { code });
const logOf = (path: string) => join(path, "receipts.log");

async function open(path: string) {
  const vault = await openVault({ path });
  onTestFinished(() => vault.close());
  return Object.assign(vault, {
    add: async () => (await vault.run<any>("tally.add", { key: "a", by: 1 })).result.total,
  });
}

/** A closed vault whose counter stands at `steps`, with the offset of each frame and of the log's end. */
async function filled(steps: number) {
  const path = tempDir();
  const vault = await open(path);
  await vault.install(tally, { grant: true });
  await Promise.all(Array.from({ length: steps }, vault.add));
  await vault.close();
  const log = fs.readFileSync(logOf(path));
  const offsets = [0];
  while (offsets.at(-1)! < log.length) offsets.push(offsets.at(-1)! + 8 + log.readUInt32BE(offsets.at(-1)!));
  return { path, log, offsets };
}

function setAsideBytes(path: string) {
  const folder = join(path, "set-aside");
  return fs.existsSync(folder)
    ? Buffer.concat(fs.readdirSync(folder).map((name) => fs.readFileSync(join(folder, name))))
    : Buffer.alloc(0);
}

describe("opening", () => {
  test("a vault that is held gives vault_busy, by any path", async () => {
    const [path, link] = [tempDir(), join(tempDir(), "link")];
    fs.symlinkSync(path, link);
    const vault = await open(path);
    const message = expect.stringMatching(/: counterfoil daemon stop --vault \/\S+$/);
    await expect(openVault({ path: link })).rejects.toMatchObject({ code: "vault_busy", message });
    await vault.close();
    expect((await open(link)).publicKey).toBe(vault.publicKey);
  });

  test("a new vault is its owner's alone", async () => {
    const path = join(tempDir(), "a/b");
    await open(path);
    for (const name of ["", ...fs.readdirSync(path, { recursive: true, encoding: "utf8" })]) {
      expect([name, fs.statSync(join(path, name)).mode & 0o077]).toEqual([name, 0]);
    }
  });

  test("reads the tail, and not the whole history", async () => {
    const { path, log } = await filled(3000);
    vi.mocked(fs.read).mockClear();
    const vault = await open(path);
    const bytesRead = vi.mocked(fs.read).mock.calls.reduce((sum, call: any) => sum + call[3], 0);
    expect(bytesRead).toBeLessThan(log.length / 4);
    expect(await vault.add()).toBe(3001);
  });

  test.each<[string, (cache: string) => void]>([
    ["deleted", (cache) => fs.rmSync(cache, { recursive: true })],
    ["emptied", (cache) => fs.readdirSync(cache).map((name) => fs.writeFileSync(join(cache, name), ""))],
    [
      "garbled",
      (cache) => ["offsets", "snapshot"].map((name) => fs.writeFileSync(join(cache, name), Buffer.alloc(64, 0x40))),
    ],
    [
      "forged",
      (cache) => {
        const snapshot = fs.readFileSync(join(cache, "snapshot"), "latin1");
        fs.writeFileSync(join(cache, "snapshot"), snapshot.replace("\0\0\0\x03200", "\0\0\0\x03999"), "latin1");
      },
    ],
  ])("with its caches %s rebuilds the same state from the log", async (_, spoil) => {
    const { path } = await filled(200);
    spoil(join(path, "cache"));
    expect(await (await open(path)).add()).toBe(201);
  });

  test("without its key is read-only", async () => {
    const { path } = await filled(1);
    fs.rmSync(join(path, "private/key"));
    await expect((await open(path)).add()).rejects.toMatchObject({ code: "read_only" });
  });
});

describe("a torn tail", () => {
  test("is set aside whole, wherever the last frames are cut", async () => {
    const path = tempDir();
    const entries = [1, 2, 3, 4].map((n) => Buffer.from(`{"input":{"n":${n}},"padding":"${"x".repeat(20 * n)}"}`));
    const log = Buffer.from(encodeFrames(entries));
    const ends = entries.map((_, i) => encodeFrames(entries.slice(0, i + 1)).length);
    for (let cut = 0; cut <= log.length; cut++) {
      fs.rmSync(join(path, "set-aside"), { recursive: true, force: true });
      fs.writeFileSync(logOf(path), log.subarray(0, cut));
      const store = await fileStore(path).open();
      await store.close();
      expect([store.length, store.damage]).toEqual([ends.filter((end) => end <= cut).length, undefined]);
      expect(store.notices).toHaveLength(cut === 0 || ends.includes(cut) ? 0 : 1);
      expect(Buffer.concat([fs.readFileSync(logOf(path)), setAsideBytes(path)])).toEqual(log.subarray(0, cut));
    }
  });

  test.each([Buffer.alloc(4096), Buffer.alloc(100, 0xff)])(
    "of blocks that were never written is set aside too",
    async (junk) => {
      const { path } = await filled(3);
      fs.appendFileSync(logOf(path), junk);
      const vault = await open(path);
      expect([await vault.add(), vault.notices.length, setAsideBytes(path)]).toEqual([4, 1, junk]);
    },
  );
});

describe("safe mode", () => {
  test.each([0, 2, 5, 100])("follows damage at byte %i of an early frame, and repair loses no byte", async (within) => {
    const { path, log, offsets } = await filled(300);
    const damaged = offsets.length - 1 - 290;
    log[offsets[damaged]! + within]! ^= 0x10;
    fs.writeFileSync(logOf(path), log);

    for (let attempt = 0; attempt < 2; attempt++) {
      const vault = await open(path);
      await expect(vault.add()).rejects.toMatchObject({
        code: "safe_mode",
        message: expect.stringContaining("counterfoil repair"),
      });
      expect((await vault.log().next()).value.receipt.intent).toBe("system.genesis");
      expect(await vault.export(new WritableStream())).toMatchObject({
        to: damaged - 1,
        warning: expect.stringContaining(`step ${damaged} is damaged`),
      });
      await vault.close();
      expect(fs.readFileSync(logOf(path)).equals(log)).toBe(true);
    }

    expect(await repairVault(path)).toMatchObject({ kept: damaged });
    expect(
      Buffer.concat([fs.readFileSync(logOf(path)).subarray(0, offsets[damaged]), setAsideBytes(path)]).equals(log),
    ).toBe(true);
    expect(await (await open(path)).add()).toBe(11);
  });

  test("follows a changed entry whose CRC was mended", async () => {
    const { path, log, offsets } = await filled(3);
    const last = log
      .subarray(offsets.at(-2)! + 8)
      .toString()
      .replace('"total":3', '"total":9');
    fs.writeFileSync(logOf(path), Buffer.concat([log.subarray(0, offsets.at(-2)), encodeFrames([Buffer.from(last)])]));
    expect((await open(path)).mode).toBe("safe_mode");
  });

  test.each<[string, () => void]>([
    [
      "a full disk",
      () => {
        const write: any = writeSync;
        vi.mocked(fs.writeSync)
          .mockImplementationOnce((fd, bytes, offset, _length, position) => write(fd, bytes, offset, 100, position))
          .mockImplementationOnce(() => {
            throw systemError("ENOSPC");
          });
      },
    ],
    ["a failed fsync", () => vi.mocked(fs.fdatasync).mockImplementationOnce((_fd, done) => done(systemError("EIO")))],
  ])("follows %s, and no acknowledged step is lost", async (_, breakDisk) => {
    const { path, log } = await filled(5);
    const vault = await open(path);
    breakDisk();
    const outcomes = await Promise.allSettled([vault.add(), vault.add(), vault.add()]);
    expect(outcomes).toMatchObject(Array(3).fill({ reason: { code: "safe_mode" } }));
    expect(outcomes[0]).toMatchObject({ reason: { message: expect.stringContaining("the disk refused") } });
    await vault.close();
    expect(fs.readFileSync(logOf(path)).equals(log)).toBe(true);
    expect(await (await open(path)).add()).toBe(6);
  });

  test("follows a blob that cannot be made durable, before any entry names it", async () => {
    const { path } = await filled(1);
    const vault = await open(path);
    const { length } = vault;
    vi.mocked(fs.fdatasync).mockImplementationOnce((_fd, done) => done(systemError("ENOSPC")));
    await expect(vault.install({ ...tally, source: `${tally.source}\n` })).rejects.toMatchObject({ code: "safe_mode" });
    expect(vault.length).toBe(length);
  });
});

test("storing a blob again mends half a file that a crash left", async () => {
  const { path } = await filled(0);
  for (const name of fs.readdirSync(join(path, "blobs"), { recursive: true, encoding: "utf8" })) {
    if (name.endsWith(".gz")) fs.truncateSync(join(path, "blobs", name), 10);
  }
  const vault = await open(path);
  const { sourceHash } = vault.dapps().find(({ manifest }) => manifest.id === "tally")!;
  await expect(vault.blob(sourceHash)).rejects.toMatchObject({ code: "blob_damaged" });
  await vault.install(tally);
  expect(Buffer.from(await vault.blob(sourceHash)).toString()).toBe(tally.source);
});

test.each<[string, (log: string) => void]>([
  ["deleted", (log) => fs.rmSync(log)],
  ["cut", (log) => fs.truncateSync(log, 100)],
  [
    "replaced by a copy",
    (log) => {
      fs.copyFileSync(log, `${log}.copy`);
      fs.renameSync(`${log}.copy`, log);
    },
  ],
])("no step is acknowledged once the log has been %s under its writer", async (_, interfere) => {
  const { path } = await filled(1);
  const vault = await open(path);
  interfere(logOf(path));
  await expect(vault.add()).rejects.toMatchObject({
    code: "safe_mode",
    message: expect.stringContaining("while the vault was open"),
  });
});

test("a log that lost whole steps while it was closed is reported", async () => {
  const { path, log, offsets } = await filled(3);
  fs.truncateSync(logOf(path), offsets.at(-2));
  expect((await open(path)).notices).toEqual([
    expect.stringContaining(`${log.length - offsets.at(-2)!} bytes shorter`),
    expect.stringContaining("1 later step is missing"),
  ]);
});

test("a closed vault's log never reads the file that took over its descriptor", async () => {
  const closed = await open(tempDir());
  await closed.close();
  await open(tempDir());
  await expect(closed.log().next()).rejects.toMatchObject({ code: "vault_closed" });
});

test("repair mends the built-ins' code", async () => {
  const { path } = await filled(0);
  fs.rmSync(join(path, "blobs"), { recursive: true });
  await repairVault(path);
  expect((await (await open(path)).run("notes.list")).result).toEqual({ notes: [] });
});

test("an approval whose use repair sets aside cannot be used again", async () => {
  const path = tempDir();
  const url = new URL("https://shop.test");
  let sent = 0;
  const openShop = () =>
    vaultWithService(
      async (_, scope) => {
        await scope.dispatch({ digest: "0".repeat(64), url, summary: "POST", detail: {} });
        return ++sent;
      },
      { store: fileStore(path) },
    );
  const vault = await openShop();
  const id = await vault.run("network.request", {}, { actor: "scout" }).catch((error) => error.data.id);
  await vault.approve(id);
  const dispatchedAt = fs.statSync(logOf(path)).size;
  await vault.resume(id);
  await vault.close();
  fs.writeFileSync(logOf(path), fs.readFileSync(logOf(path)).fill(0, dispatchedAt + 20, dispatchedAt + 21));

  expect((await repairVault(path)).notices).toContainEqual(expect.stringContaining(`Took back approval ${id}`));
  await expect((await openShop()).resume(id)).rejects.toMatchObject({ code: "approval_closed" });
  expect(sent).toBe(1);
});

test.each([
  ["an earlier step", 0],
  ["its write-ahead", 1],
  ["its own entry", 2],
])("a change is not sent again under its key after damage to %s", async (_, damaged) => {
  const path = tempDir();
  let sent = 0;
  const openShop = () =>
    vaultWithService(
      async (_, scope) => {
        await scope.dispatch({ digest: "0".repeat(64), summary: "POST", detail: {} });
        return ++sent;
      },
      { store: fileStore(path) },
    );
  const options = { actor: "scout", idempotencyKey: "order-7" };
  const vault = await openShop();
  let offset = fs.statSync(logOf(path)).size;
  await vault.run("notes.add", { text: "a" }, { idempotencyKey: "note" });
  await vault.run("network.request", {}, options);
  await vault.run("notes.list");
  await vault.close();
  const log = fs.readFileSync(logOf(path));
  for (let frame = 0; frame < damaged; frame++) offset += 8 + log.readUInt32BE(offset);
  fs.writeFileSync(logOf(path), log.fill(0, offset + 20, offset + 21));

  await repairVault(path);
  const repaired = await openShop();
  await expect(repaired.run("network.request", {}, options)).rejects.toMatchObject({ code: "outcome_unknown" });
  await expect(repaired.run("network.request", { n: 1 }, options)).rejects.toMatchObject({
    code: "idempotency_conflict",
  });
  expect(sent).toBe(1);
  // A write that was forgotten must be able to happen again.
  await repaired.run("notes.add", { text: "a" }, { idempotencyKey: "note" });
  expect((await repaired.run<any>("notes.list")).result.notes).toHaveLength(1);
  expect((await repaired.verify()).ok).toBe(true);
});

test("repair does not hand back what the steps that it sets aside had taken away", async () => {
  const path = tempDir();
  const vault = await open(path);
  await vault.allow("http://127.0.0.1:8000", { submit: true });
  const damagedAt = fs.statSync(logOf(path)).size;
  await vault.run("notes.add", { text: "damaged" });
  await vault.revoke("notes", ["storage.write"]);
  await vault.disallow("http://127.0.0.1:8000");
  await vault.run("system.revoke", { dappId: "contacts" }, { actor: "scout" }).catch(() => {});
  await vault.close();
  fs.writeFileSync(logOf(path), fs.readFileSync(logOf(path)).fill(0, damagedAt + 20, damagedAt + 21));

  const { notices } = await repairVault(path);
  expect(notices.filter((notice) => notice.startsWith("Took step"))).toHaveLength(2);
  const repaired = await open(path);
  expect(repaired.allowances()).toEqual([]);
  await expect(repaired.run("notes.add", { text: "a" })).rejects.toMatchObject({ code: "permission_required" });
  await repaired.run("contacts.list");
});
