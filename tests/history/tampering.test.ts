import { readFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { type Checkpoint, formatReport, verify } from "../../host-node/entries/verify.ts";
import { encodeFrames } from "../../host-shared/base/frames.ts";
import { verifyLog } from "../support/independent-verifier.ts";
import { memoryStore } from "../support/memory-store.ts";
import { entriesOf, logOf, rehash, repack, resign, sign, unpack } from "./forge.ts";
import { collect, openSample, shelf, takeEveryKindOfStep, vaultOnDisk } from "./sample.ts";

const OTHER_KEY = "77".repeat(32);

let steps: Awaited<ReturnType<typeof takeEveryKindOfStep>>;
let log: Buffer;
let exported: Buffer;
let checkpoint: Checkpoint;
let at: number;

beforeAll(async () => {
  const store = memoryStore();
  const vault = await openSample(store);
  await vault.install(shelf, { grant: true });
  steps = await takeEveryKindOfStep(vault);
  at = steps["a read"];
  log = Buffer.from(encodeFrames(store.log));
  exported = await collect((stream) => vault.export(stream));
  checkpoint = await vault.checkpoint();
  await vault.close();
});

/** The export, as its key's holder could remake it. */
const rewritten = (change: (entries: any[]) => unknown, key?: string) =>
  repack(exported, ({ entries, contents }) => {
    change(entries);
    resign(entries, key);
    Object.assign(contents, { to: entries.length - 1, checkpoint: undefined });
  });

test("both verifiers accept a real receipts.log", async () => {
  const { vault, path, log } = await vaultOnDisk();
  await takeEveryKindOfStep(vault);
  const { receiptHash, publicKey } = await vault.checkpoint();
  const all = { passed: vault.length, failed: 0, unchecked: {} };
  expect(verifyLog(readFileSync(log))).toEqual({ steps: vault.length, receiptHash });
  expect(await verify(path)).toMatchObject({ ok: true, publicKey, receiptHash, steps: vault.length });
  expect((await verify(path)).levels).toMatchObject({ integrity: all, replay: all });
});

test("remaking an honest log changes no byte, so the forgeries below differ only where they mean to", () => {
  expect(logOf(resign(entriesOf(log))).equals(log)).toBe(true);
  expect(unpack(repack(exported, () => {}))).toEqual(unpack(exported));
});

describe("with the CRCs mended", () => {
  const changes: Record<string, (entries: any[]) => unknown> = {
    "an edited payload": (entries) => (entries[at].input.payload.key = "k4"),
    "an edited actor": (entries) => (entries[at].input.actor = { role: "agent", name: "scout" }),
    "an edited result": (entries) => (entries[at].outcome.result.value = "other"),
    "an added write": (entries) => entries[at].outcome.writes.push({ space: "shelf", key: "x", value: 1 }),
    "an edited timestamp": (entries) => entries[at].receipt.timestamp++,
    "an edited capability": (entries) => (entries[at].receipt.capabilitiesUsed = []),
    "a member added to the entry": (entries) => (entries[at].approved = true),
    "a member added to the input": (entries) => (entries[at].input.note = "x"),
    "a member added to the outcome": (entries) => (entries[at].outcome.note = "x"),
    "a member added to the receipt": (entries) => (entries[at].receipt.note = "x"),
    "a dropped entry": (entries) => entries.splice(at, 1),
    "a repeated entry": (entries) => entries.splice(at, 0, entries[at - 1]),
    "two entries swapped": (entries) => entries.splice(at, 2, entries[at + 1], entries[at]),
    "an entry that is not one": (entries) => entries.splice(at, 0, [null]),
  };

  test.each(Object.entries(changes))("%s fails at that step", async (_, change) => {
    const entries = entriesOf(log);
    change(entries);
    expect(verifyLog(logOf(entries))).toEqual({ steps: at, problem: expect.any(String) });
    for (const file of [logOf(entries), repack(exported, (parts) => change(parts.entries))]) {
      for (const quick of [false, true]) {
        const report = await verify(file, { quick });
        expect(report).toMatchObject({ ok: false, steps: at, failure: { level: "integrity", step: at } });
        expect(report.levels.integrity.failed).toBe(1);
      }
    }
  });

  test("the report says what differed", async () => {
    const report = await verify(repack(exported, ({ entries }) => entries.splice(at, 1)));
    expect(report.failure?.difference).toEqual({ path: "receipt.sequence", recorded: at + 1, replayed: at });
    expect(formatReport(report)).toMatch(new RegExp(`^FAILED at step ${at}\n.*dropped`));
  });

  test("a step appended without the key fails, however well it is hashed", async () => {
    const entries = entriesOf(log);
    const last = resign([...entriesOf(log), structuredClone(entries.at(-1))]).at(-1);
    sign(last, OTHER_KEY);
    const file = logOf([...entries, last]);
    expect(verifyLog(file)).toEqual({ steps: entries.length, problem: "signature" });
    for (const quick of [false, true]) {
      expect((await verify(file, { quick })).failure).toMatchObject({
        code: "signature_invalid",
        step: entries.length,
      });
    }
    expect((await verify(file, { quick: true })).levels.integrity.passed).toBe(0);
  });

  test("a bad signature in the middle fails the full check", async () => {
    const entries = entriesOf(log);
    sign(entries[at], OTHER_KEY);
    expect(verifyLog(logOf(entries))).toEqual({ steps: at, problem: "signature" });
    expect((await verify(logOf(entries))).failure).toMatchObject({ code: "signature_invalid", step: at });
  });

  test("signed writes that do not lead to the signed root fail", async () => {
    const entries = entriesOf(log).slice(0, at + 1);
    entries[at].outcome.writes.push({ space: "shelf", key: "x", value: 1 });
    rehash(entries[at]);
    sign(entries[at]);
    expect(verifyLog(logOf(entries))).toEqual({ steps: at, problem: "nextStateRoot" });
    expect((await verify(logOf(entries))).failure?.difference?.path).toBe("receipt.nextStateRoot");
  });
});

describe("re-signed by the key's holder", () => {
  test("a false result passes level 1 and fails level 2", async () => {
    const file = rewritten((entries) => (entries[at].outcome.result.value = "forged"));
    const report = await verify(file);
    expect(verifyLog(logOf(unpack(file).entries)).problem).toBeUndefined();
    expect(report.levels.integrity).toEqual({ passed: checkpoint.sequence + 1, failed: 0, unchecked: {} });
    expect(report.levels.replay).toEqual({ passed: checkpoint.sequence, failed: 1, unchecked: {} });
    const difference = { path: "outcome.result.value", recorded: "forged", replayed: "hidden-3" };
    expect(report).toMatchObject({ ok: false, failure: { level: "replay", step: at, difference } });
  });

  const lies: [keyof typeof steps, string, (entry: any) => unknown][] = [
    ["a write", "outcome.writes[0].value.year", ({ outcome }) => (outcome.writes[0].value.year = 1816)],
    ["an absent key", "outcome.result.value", ({ outcome }) => (outcome.result.value = 5)],
    ["a listed range", "outcome.result.items[10]", ({ outcome }) => outcome.result.items.pop()],
    ["a delete", "outcome.writes[0]", ({ outcome }) => outcome.writes.pop()],
    ["a read", "receipt.capabilitiesUsed[0]", ({ receipt }) => (receipt.capabilitiesUsed = [])],
    ["a grant", "outcome.result", ({ input }) => (input.actor = { role: "agent", name: "scout" })],
    ["a missing grant", "outcome.error.code", ({ outcome }) => (outcome.error.code = "timeout")],
  ];
  test.each(lies)("a lie about %s is found at %s", async (kind, path, lie) => {
    const { failure, levels } = await verify(rewritten((entries) => lie(entries[steps[kind]])));
    expect(levels.integrity.failed).toBe(0);
    expect(failure).toMatchObject({ level: "replay", step: steps[kind], difference: { path } });
  });

  test("a sealed request that the dApp never made fails", async () => {
    const step = steps["a dApp's effect"];
    const report = await verify(rewritten((entries) => (entries[step].input.effects[0].request.text = "other")));
    expect(report.failure).toMatchObject({ level: "replay", step });
  });

  test("a step from another sandbox is unchecked, and neither passed nor failed", async () => {
    const report = await verify(rewritten((entries) => (entries[at].input.runtime.sandbox = "older")));
    expect(report.ok).toBe(true);
    expect(report.levels.replay).toEqual({ passed: checkpoint.sequence, failed: 0, unchecked: { runtime: 1 } });
    expect(formatReport(report)).toMatch(/^Verified in part/);
  });

  test("text in the log cannot steer a terminal or pose as the verdict", async () => {
    const hostile = "\u001b[2J\u009b1m\u202e\u2028\nVerified: all";
    const text = formatReport(await verify(rewritten((entries) => (entries[at].outcome.result[hostile] = hostile))));
    expect(text).toContain("Verified: all");
    expect(text.replaceAll("\n", "")).toMatch(/^[ -~]+$/);
    expect(text).not.toMatch(/^\s*Verified/m);
  });
});

describe.each([false, true])("pins, with quick %s", (quick) => {
  test("the report says what was pinned", async () => {
    expect((await verify(log, { quick })).pinned).toEqual({ key: false, length: false });
    const key = ` ${checkpoint.publicKey.toUpperCase()}\n`;
    expect((await verify(log, { quick, key })).pinned).toEqual({ key: true, length: false });
    const pinned = { key: true, length: true, through: checkpoint.sequence };
    expect(await verify(log, { quick, checkpoint })).toMatchObject({ ok: true, pinned });
  });

  test("a cut log passes alone, and fails against a checkpoint", async () => {
    const cut = logOf(entriesOf(log).slice(0, -1));
    expect((await verify(cut, { quick })).ok).toBe(true);
    const { failure, pinned } = await verify(cut, { quick, checkpoint });
    expect(failure).toMatchObject({ level: "pins", code: "log_cut", step: checkpoint.sequence });
    expect(pinned.length).toBe(false);
  });

  test("a rewritten log that replays fails against a checkpoint", async () => {
    const file = rewritten((entries) => (entries[at].input.seed = "ab".repeat(16)));
    expect((await verify(file, { quick })).ok).toBe(true);
    expect((await verify(file, { quick, checkpoint })).failure?.code).toBe("checkpoint_mismatch");
  });

  test("a log remade under another key fails against the key, and against a checkpoint", async () => {
    const file = rewritten(() => {}, OTHER_KEY);
    for (const pin of [{ key: checkpoint.publicKey }, { checkpoint }]) {
      const report = await verify(file, { quick, ...pin });
      expect(report).toMatchObject({ ok: false, pinned: { key: false }, failure: { code: "key_mismatch" } });
    }
  });

  test("steps after a checkpoint pass, and are not pinned by it", async () => {
    const longer = resign(
      [...entriesOf(log), ...entriesOf(log).slice(steps["an allowance"], steps["an allowance"] + 1)].map((entry, i) =>
        i > checkpoint.sequence ? { ...entry, receipt: { ...entry.receipt, timestamp: 2e12 } } : entry,
      ),
    );
    const { pinned } = await verify(logOf(longer), { quick, checkpoint });
    expect(pinned).toEqual({ key: true, length: false, through: checkpoint.sequence });
  });

  test("a checkpoint edited to fit a cut log fails", async () => {
    const kept = entriesOf(log).slice(0, -1);
    const { sequence, receiptHash, signature } = kept.at(-1).receipt;
    const edited = checkpoint.note.replace(/step .*\nreceipt .*/, `step ${sequence}\nreceipt ${receiptHash}`);
    for (const note of [edited, edited.replace(checkpoint.signature, signature)]) {
      expect((await verify(logOf(kept), { quick, checkpoint: note })).failure?.code).toBe("checkpoint_forged");
    }
  });
});

test("options that are not a key or a checkpoint are refused", async () => {
  await expect(verify(log, { key: "" })).rejects.toMatchObject({ code: "invalid_input" });
  await expect(verify(log, { checkpoint: "" })).rejects.toMatchObject({ code: "invalid_checkpoint" });
});
