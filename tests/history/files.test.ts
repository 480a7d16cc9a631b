import * as fs from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { formatReport, importVault, openHistory, openVault, readLog, verify } from "../../host-node/entries/index.ts";
import { fileStore } from "../../host-node/ports/folder/file-store.ts";
import { tempDir } from "../support/temp.ts";
import { repack } from "./forge.ts";
import {
  collect,
  openSample,
  PRIVATE_KEY,
  sequenceOf,
  sha256,
  shelf,
  takeEveryKindOfStep,
  vaultOnDisk,
} from "./sample.ts";

const blobFile = (vault: string, text: string) => join(vault, "blobs", sha256(text).slice(0, 2), `${sha256(text)}.gz`);

const listing = (dir: string) =>
  fs
    .readdirSync(dir, { recursive: true, encoding: "utf8" })
    .map((name) => [name, fs.statSync(join(dir, name)).mtimeMs]);

describe("verifying a folder", () => {
  test("it writes nothing, and tells its progress", async () => {
    const { vault, path } = await vaultOnDisk();
    await Promise.all(Array.from({ length: 700 }, (_, key) => vault.run("shelf.put", { key: `${key}`, value: 1 })));
    await vault.close();
    const before = listing(path);
    const fractions: number[] = [];
    const report = await verify(path, { onProgress: ({ fraction }) => fractions.push(fraction) });
    expect(report).toMatchObject({ ok: true, steps: vault.length });
    expect(fractions.length).toBeGreaterThan(2);
    expect(fractions).toEqual(fractions.toSorted((a, b) => a - b));
    expect(fractions.at(-1)).toBe(1);
    expect(listing(path)).toEqual(before);
  });

  test("it passes beside a writer, as does an export", async () => {
    const { vault, path, dir } = await vaultOnDisk();
    let writing = true;
    const writer = (async () => {
      for (let i = 0; writing; i++) {
        await vault.run("shelf.echo", { text: `${i}` });
        await setTimeout(2);
      }
    })();
    for (let round = 0; round < 2; round++) {
      await vault.export(join(dir, "live"));
      for (const report of [await verify(path), await vault.verify(), await verify(join(dir, "live"))]) {
        expect(report.failure).toBeUndefined();
      }
    }
    writing = false;
    await writer;
  });

  test("it passes when the writer prunes in the middle of it", async () => {
    const { vault, path, log } = await vaultOnDisk();
    await Promise.all(Array.from({ length: 300 }, () => vault.run("system.note")));
    await vault.run("service.echo", { text: "x" });
    const earlier = fs.readFileSync(log);
    await vault.run("system.prune", { before: vault.length });
    await vault.close();
    const later = fs.readFileSync(log);
    fs.writeFileSync(log, earlier);

    const onProgress = () => {
      fs.appendFileSync(log, later.subarray(fs.statSync(log).size));
      fs.rmSync(blobFile(path, "body of x"), { force: true });
    };
    const report = await verify(path, { onProgress });
    expect(report).toMatchObject({
      ok: true,
      steps: vault.length,
      levels: { integrity: { unchecked: { pruned: 1 } } },
    });
  });

  test("a torn tail is reported in a vault, and fails in a file", async () => {
    const { vault, path, log } = await vaultOnDisk();
    const checkpoint = await vault.checkpoint();
    await vault.close();
    fs.truncateSync(log, fs.statSync(log).size - 5);
    for (const quick of [false, true]) {
      const report = await verify(path, { quick });
      expect(report).toMatchObject({ ok: true, steps: checkpoint.sequence });
      expect(formatReport(report)).toContain(`Step ${checkpoint.sequence} is only partly written`);
      expect((await verify(path, { quick, checkpoint })).failure?.code).toBe("log_cut");
      expect((await verify(log, { quick })).failure).toMatchObject({ code: "log_damaged", step: checkpoint.sequence });
    }
    for (const size of [5, 0]) {
      fs.truncateSync(log, size);
      expect((await verify(path)).failure?.code).toBe("log_empty");
    }
  });

  test("a changed byte in the last frame, or a length that runs past the end, is no torn tail", async () => {
    const { vault, path, log } = await vaultOnDisk();
    await vault.close();
    const sound = fs.readFileSync(log);
    for (const [at, step] of [
      [sound.length - 9, vault.length - 1],
      [1, 0],
    ] as const) {
      fs.writeFileSync(log, sound.with(at, sound[at]! ^ 0x40));
      expect((await verify(path)).failure).toMatchObject({ code: "log_damaged", step });
    }
  });

  test("a blob that is changed, or is not gzip, fails its step", async () => {
    const { vault, path } = await vaultOnDisk();
    const step = await sequenceOf(vault.run("service.echo", { text: "x" }));
    for (const contents of [gzipSync("body of y"), "body of x"]) {
      fs.writeFileSync(blobFile(path, "body of x"), contents);
      expect((await verify(path)).failure).toMatchObject({ code: "blob_damaged", step });
    }
  });

  test("a log without its blobs passes only in part", async () => {
    const { vault, log, dir } = await vaultOnDisk();
    await vault.run("shelf.get", { key: "a" });
    expect((await verify(log)).levels.replay.unchecked).toEqual({});
    fs.copyFileSync(log, join(dir, "receipts.log"));
    const report = await verify(join(dir, "receipts.log"));
    expect(report).toMatchObject({ ok: true, source: "log", levels: { replay: { unchecked: { no_blobs: 1 } } } });
    expect(formatReport(report)).toMatch(/^Verified in part/);
  });

  test("a path with nothing at it is an error, and creates nothing", async () => {
    const dir = tempDir();
    for (const path of [dir, join(dir, "absent")])
      await expect(verify(path)).rejects.toMatchObject({ code: "not_found" });
    expect(fs.readdirSync(dir)).toEqual([]);
  });

  test("it can be cancelled", async () => {
    const { path } = await vaultOnDisk();
    for (const quick of [false, true]) {
      await expect(verify(path, { quick, signal: AbortSignal.abort() })).rejects.toMatchObject({ code: "cancelled" });
    }
  });
});

describe("exporting", () => {
  test("the file is the owner's alone, and holds nothing of the private store", async () => {
    const dir = tempDir();
    const vault = await openVault({ path: join(dir, "vault") });
    const summary = await vault.export(join(dir, "out"));
    await vault.close();
    const key = fs.readFileSync(join(dir, "vault/private/key"), "utf8");
    const file = fs.readFileSync(join(dir, "out"));
    expect(summary).toMatchObject({ kind: "vault", from: 0, bytes: file.length, missingBlobs: 0, checkpoint: true });
    expect(file.includes(key) || file.includes(Buffer.from(key, "hex"))).toBe(false);
    expect(fs.statSync(join(dir, "out")).mode & 0o077).toBe(0);
  });

  test("a failure leaves the old file as it was, and no other", async () => {
    const { vault, dir, path } = await vaultOnDisk();
    const out = join(dir, "out");
    fs.writeFileSync(out, "old");
    await expect(vault.export(out, { signal: AbortSignal.abort() })).rejects.toMatchObject({ code: "cancelled" });
    await expect(vault.export(out, { from: 2, to: 1 })).rejects.toMatchObject({ code: expect.any(String) });
    fs.writeFileSync(blobFile(path, shelf.source), "not gzip");
    await expect(vault.export(out)).rejects.toMatchObject({ code: "blob_damaged" });
    expect(fs.readFileSync(out, "utf8")).toBe("old");
    expect(fs.readdirSync(dir).sort()).toEqual(["out", "vault"]);
  });

  test("it replaces a file through a link, but never a folder or a part of a vault", async () => {
    const { vault, dir, path, log } = await vaultOnDisk();
    fs.writeFileSync(join(dir, "out"), "old");
    fs.symlinkSync(join(dir, "out"), join(dir, "link"));
    fs.symlinkSync(log, join(dir, "log-link"));
    await vault.export(join(dir, "link"));
    expect((await verify(join(dir, "out"))).ok).toBe(true);
    for (const target of [dir, log, join(dir, "log-link"), join(path, "private/key"), join(dir, "absent/out")]) {
      await expect(vault.export(target)).rejects.toMatchObject({ code: "file_unwritable" });
    }
    expect((await verify(path)).ok).toBe(true);
  });

  test("a vault in safe mode names its bad step, and exports those before it with no checkpoint", async () => {
    const { vault, dir, path, log } = await vaultOnDisk();
    const step = await sequenceOf(vault.run("system.note", { text: "sound" }));
    await vault.run("system.note");
    await vault.close();
    const bytes = fs.readFileSync(log);
    bytes.write("wrong", bytes.lastIndexOf("sound"));
    fs.writeFileSync(log, bytes);

    const damaged = await openSample(fileStore(path));
    expect((await damaged.verify()).failure).toMatchObject({ code: "log_damaged", step });
    await expect(damaged.checkpoint()).rejects.toMatchObject({ code: "safe_mode" });
    expect(await damaged.export(join(dir, "out"))).toMatchObject({ to: step - 1, checkpoint: false });
    await damaged.close();
    expect(formatReport(await verify(join(dir, "out")))).toMatch(/^Verified.*carries no checkpoint/s);
  });

  test("any step and any blob can be read from it, in any order", async () => {
    const { vault } = await vaultOnDisk();
    const texts = Array.from({ length: 600 }, (_, i) => `text ${i}`);
    await Promise.all(texts.map((text) => vault.run("service.echo", { text })));
    const history = await openHistory(await collect((stream) => vault.export(stream)));
    for (const from of [400, 3, vault.length - 1, 401, 0]) {
      expect((await readLog(history, { from }).next()).value).toEqual((await vault.log({ from }).next()).value);
    }
    for (const text of texts)
      expect(`${Buffer.from((await history.blob(sha256(`body of ${text}`)))!)}`).toBe(`body of ${text}`);
    expect(await history.blob(sha256("absent"))).toBeUndefined();
  });
});

describe("importing", () => {
  test("it gives the same vault, read-only until its key is moved in", async () => {
    const { vault, dir, log } = await vaultOnDisk();
    await takeEveryKindOfStep(vault);
    const [file, path] = [join(dir, "out"), join(dir, "copy")];
    await vault.export(file);
    await importVault(file, path);
    expect(fs.readFileSync(join(path, "receipts.log")).equals(fs.readFileSync(log))).toBe(true);

    const copy = await openVault({ path });
    expect((await copy.verify()).levels).toEqual((await vault.verify()).levels);
    for (const change of [copy.run("shelf.get", { key: "k3" }), copy.checkpoint(), copy.prune({ before: 1 })]) {
      await expect(change).rejects.toMatchObject({ code: "read_only" });
    }
    expect(await copy.export(file)).toMatchObject({ checkpoint: false });
    expect((await verify(file)).ok).toBe(true);
    await copy.close();

    fs.writeFileSync(join(path, "private/key"), PRIVATE_KEY);
    const moved = await openVault({ path });
    expect((await moved.run("shelf.get", { key: "k3" })).result).toEqual({ value: "hidden-3" });
    await moved.close();
  });

  test("it refuses what fails, what is partial, and a vault that is there, and leaves nothing", async () => {
    const { vault, dir, path, log } = await vaultOnDisk();
    const whole = await collect((stream) => vault.export(stream));
    const refused = [
      repack(whole, ({ entries }) => entries[1].input.time++),
      repack(whole, ({ blobs }) => blobs.clear()),
      await collect((stream) => vault.export(stream, { to: 0 })),
      fs.readFileSync(log),
    ];
    for (const file of refused) {
      await expect(importVault(file, join(dir, "copy"))).rejects.toMatchObject({ code: "import_refused" });
    }
    await expect(importVault(whole, join(dir, "copy"), { key: "ab".repeat(32) })).rejects.toThrow("signed by");
    const before = listing(path);
    await expect(importVault(whole, path)).rejects.toMatchObject({ code: "vault_not_empty" });
    expect(listing(path)).toEqual(before);
    expect(fs.readdirSync(dir)).toEqual(["vault"]);
  });

  test("a file that changes after it was verified is not imported", async () => {
    const { vault, dir } = await vaultOnDisk();
    const file = join(dir, "out");
    await vault.export(file);
    const changed = repack(fs.readFileSync(file), ({ entries }) => entries[1].input.time++);
    const importing = importVault(file, join(dir, "copy"), { onProgress: () => fs.writeFileSync(file, changed) });
    await expect(importing).rejects.toMatchObject({ code: "entry_mismatch" });
    expect(fs.existsSync(join(dir, "copy"))).toBe(false);
  });
});
