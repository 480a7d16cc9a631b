import { expect, onTestFinished, test } from "vitest";
import { formatReport, verify } from "../../host-node/entries/verify.ts";
import { utf8 } from "../../host-shared/base/values/json.ts";
import type { Service } from "../../host-shared/runtime/pipeline/service.ts";
import { memoryStore } from "../support/memory-store.ts";
import { repack } from "./forge.ts";
import { collect, openSample, sequenceOf, sha256, shelf } from "./sample.ts";

async function sample(services?: Record<string, Service>) {
  const store = memoryStore();
  const vault = await openSample(store, services);
  onTestFinished(() => vault.close());
  await vault.install(shelf, { grant: true });
  const echo = (text: string, action = "shelf.echo") => sequenceOf(vault.run(action, { text }));
  return { store, vault, echo, holds: (text: string) => store.blobs.has(sha256(`body of ${text}`)) };
}

test("it removes old blobs as a step, and keeps code and what later steps name", async () => {
  const { store, vault, echo, holds } = await sample();
  await echo("old");
  await echo("older", "service.echo");
  await echo("again");
  await vault.install({ ...shelf, source: `${shelf.source}\n// 2` });
  const before = await echo("again");

  const { removed, receipt } = await vault.prune({ before });
  expect([removed, receipt.intent]).toEqual([4, "system.prune"]);
  expect([holds("old"), holds("older"), holds("again")]).toEqual([false, false, true]);
  expect(store.blobs.has(sha256(shelf.source))).toBe(true);

  for (const report of [await vault.verify(), await verify(await collect((stream) => vault.export(stream)))]) {
    expect(report.ok).toBe(true);
    expect(report.levels.integrity).toEqual({ passed: vault.length - 2, failed: 0, unchecked: { pruned: 2 } });
    expect(report.levels.replay).toEqual({ passed: vault.length - 1, failed: 0, unchecked: { pruned: 1 } });
  }
});

test("a date stands for the first step at or after it", async () => {
  const { vault, echo, holds } = await sample();
  await echo("old");
  const { receipt } = await vault.run("shelf.echo", { text: "new" });
  expect(await vault.prune({ before: new Date(receipt.timestamp) })).toMatchObject({ before: receipt.sequence });
  expect([holds("old"), holds("new")]).toEqual([false, true]);
});

test("a refused prune removes nothing and accounts for nothing", async () => {
  const { store, vault, echo, holds } = await sample();
  const step = await echo("old");
  await expect(vault.prune({ before: step + 1, actor: "scout" })).rejects.toMatchObject({
    code: "permission_required",
  });
  for (const before of [1e6, -1, new Date(Number.NaN)]) {
    await expect(vault.prune({ before })).rejects.toMatchObject({ code: "invalid_input" });
  }
  expect(holds("old")).toBe(true);
  store.blobs.delete(sha256("body of old"));
  expect((await vault.verify()).failure).toMatchObject({ code: "blob_missing", step });
});

test("a blob that is missing past the cut-off is reported, and is not called tampering", async () => {
  const { store, vault, echo } = await sample();
  await echo("old");
  const step = await echo("new");
  await vault.prune({ before: step });
  store.blobs.delete(sha256("body of new"));

  const report = await vault.verify();
  expect(report).toMatchObject({ ok: false, failure: { code: "blob_missing", step } });
  expect(report.levels.integrity).toMatchObject({ failed: 0, unchecked: { pruned: 1, missing: 1 } });
  expect(formatReport(report)).toMatch(/^INCOMPLETE.*\n.*no prune step/);
});

test("no prune accounts for missing code", async () => {
  const { store, vault } = await sample();
  const step = await sequenceOf(vault.run("shelf.get", { key: "a" }));
  await vault.prune({ before: vault.length });
  store.blobs.delete(sha256(shelf.source));
  for (const report of [await vault.verify(), await vault.replay(step)]) {
    expect(report).toMatchObject({ ok: false, levels: { replay: { unchecked: { missing: 1 } } } });
  }
});

test("the proof of a pruned step carries the prune step, which cannot be forged", async () => {
  const { vault, echo } = await sample();
  const step = await echo("old");
  await vault.prune({ before: vault.length });
  const proof = await collect((stream) => vault.prove(step, stream));
  expect(await verify(proof)).toMatchObject({ ok: true, levels: { replay: { passed: 0, unchecked: { pruned: 1 } } } });

  const dropped = repack(proof, ({ contents }) => (contents.prune = undefined));
  expect((await verify(dropped)).failure?.code).toBe("blob_missing");
  const edited = repack(proof, ({ contents }) => contents.prune.input.time++);
  expect((await verify(edited)).failure?.code).toBe("export_damaged");
});

test("an approval that was pending through a prune can still be used", async () => {
  const { vault, echo } = await sample();
  await echo("letter", "shelf.post");
  const { id } = vault.approvals()[0]!;
  await vault.prune({ before: vault.length });
  await vault.approve(id);
  expect((await vault.resume(id)).result).toMatchObject({ echoed: { text: "letter" }, posted: "posted" });
  expect((await vault.verify()).ok).toBe(true);
});

test("a run under way keeps an old blob that it has stored again, and the vault goes on meanwhile", async () => {
  const waiting: (() => void)[] = [];
  const slow: Service = {
    async perform(_, scope) {
      await scope.keep(utf8("body of old"));
      await new Promise<void>((resolve) => waiting.push(resolve));
      return null;
    },
  };
  const { vault, echo, holds } = await sample({ "service.slow": slow });
  await echo("old");
  await echo("reused");
  const running = vault.run("service.slow");
  await expect.poll(() => waiting.length).toBe(1);

  const pruning = vault.prune({ before: vault.length });
  await echo("reused");
  waiting[0]!();
  await Promise.all([running, pruning]);
  expect([holds("old"), holds("reused")]).toEqual([true, true]);
  expect((await vault.verify()).ok).toBe(true);
});
