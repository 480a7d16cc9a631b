import { beforeAll, expect, test } from "vitest";
import { openHistory, readLog, verify } from "../../host-node/entries/verify.ts";
import type { Vault } from "../../host-shared/vault/vault.ts";
import { memoryStore } from "../support/memory-store.ts";
import { narrowings, rehash, repack, sign, unpack } from "./forge.ts";
import { collect, openSample, sequenceOf, sha256, shelf, takeEveryKindOfStep } from "./sample.ts";

const vault = await openSample(memoryStore());
await vault.install(shelf, { grant: true });
const steps = await takeEveryKindOfStep(vault);
const kinds = Object.entries(steps);
const ONE = { passed: 1, failed: 0, unchecked: {} };

const proofOf = (sequence: number, of: Vault = vault) => collect((stream) => of.prove(sequence, stream));
const rangeOf = (from: number, to: number) => collect((stream) => vault.export(stream, { from, to }));

beforeAll(() => () => vault.close());

test("every step, from the genesis on, has a proof that replays alone", async () => {
  for (let from = 0; from < vault.length; from++) {
    const report = await verify(await proofOf(from), { key: vault.publicKey });
    expect(report).toMatchObject({ ok: true, source: "proof", from, steps: 1, exportedAt: vault.length - 1 });
    expect(report.levels).toMatchObject({ integrity: ONE, replay: ONE });
  }
});

test.each(kinds)("the proof of %s fails with any part of its witness left out", async (_, sequence) => {
  const proof = await proofOf(sequence);
  for (const witness of narrowings(unpack(proof).witness)) {
    const { failure } = await verify(repack(proof, (parts) => Object.assign(parts, { witness })));
    expect(failure).toMatchObject({ code: "witness_missing", step: sequence });
  }
});

test.each(kinds)("the proof of %s fails with its witness, its entry or a blob changed", async (_, sequence) => {
  const proof = await proofOf(sequence);
  const twins = [
    repack(proof, ({ witness }) => (witness[witness.length - 1]! ^= 1)),
    repack(proof, (parts) => (parts.witness = Buffer.alloc(0))),
    repack(proof, ({ entries }) => entries[0].input.time++),
    repack(proof, ({ contents }) => contents.previous.timestamp--),
    repack(proof, ({ contents }) => sign({ receipt: contents.previous }, "77".repeat(32))),
    repack(proof, ({ entries: [entry] }) => {
      entry.outcome = { result: "forged", widgets: [], writes: entry.outcome.writes };
      rehash(entry);
      sign(entry);
    }),
    ...[...unpack(proof).blobs.keys()].flatMap((name) => [
      repack(proof, ({ blobs }) => (blobs.get(name)![0]! ^= 1)),
      repack(proof, ({ blobs }) => blobs.delete(name)),
    ]),
  ];
  for (const [index, twin] of twins.entries()) expect((await verify(twin)).ok, `twin ${index}`).toBe(false);
});

test("a witness of another step's state fails", async () => {
  const { witness } = unpack(await proofOf(steps["a write"]));
  const twin = repack(await proofOf(steps["a read"]), (parts) => Object.assign(parts, { witness }));
  expect((await verify(twin)).failure?.code).toBe("export_damaged");
});

test("a proof shows the values that its step read, and no others", async () => {
  const shown = async (kind: keyof typeof steps) => new Set(`${await proofOf(steps[kind])}`.match(/hidden-\d+/g));
  expect(await shown("a read")).toEqual(new Set(["hidden-3"]));
  expect((await shown("a listed range")).size).toBe(11);
  for (const kind of ["an absent key", "an empty range", "an overwrite", "a delete"] as const) {
    expect(await shown(kind)).toEqual(new Set());
  }
});

test("any range verifies, and holds only its own steps and blobs", async () => {
  const last = vault.length - 1;
  for (let from = 0; from <= last; from += 3) {
    const to = Math.min(from + 7, last);
    const all = { passed: to - from + 1, failed: 0, unchecked: {} };
    const report = await verify(await rangeOf(from, to));
    expect(report).toMatchObject({ ok: true, source: "range", from, levels: { integrity: all, replay: all } });
  }

  const range = await rangeOf(steps["a service step"], steps["a grant"]);
  expect(unpack(range).blobs.has(sha256("body of second"))).toBe(true);
  expect(unpack(range).blobs.has(sha256("body of first"))).toBe(false);
  const sequences = [];
  for await (const { receipt } of readLog(await openHistory(range), { to: steps["an allowance"] })) {
    sequences.push(receipt.sequence);
  }
  expect(sequences).toEqual([steps["a service step"], steps["an allowance"]]);
});

test("a range cannot lose a step at either end, or pass for the whole vault", async () => {
  const [middle, start] = [await rangeOf(steps["a write"], steps["a delete"]), await rangeOf(0, steps["a delete"])];
  const twins = [
    repack(middle, ({ entries }) => entries.pop()),
    repack(middle, ({ entries }) => entries.shift()),
    repack(start, ({ contents }) => (contents.kind = "vault")),
  ];
  for (const twin of twins) expect((await verify(twin)).ok).toBe(false);
});

test("a snapshot changes nothing in a proof, whether it is sound or spoilt", async () => {
  const store = memoryStore();
  const first = await openSample(store);
  await first.install(shelf, { grant: true });
  await first.close();
  const reopened = await openSample(store);
  await reopened.run("shelf.put", { key: "a", value: 1 });
  const sequence = await sequenceOf(reopened.run("shelf.get", { key: "a" }));

  const fromSnapshot = await proofOf(sequence, reopened);
  store.snapshot!.trees[10]! ^= 1;
  expect((await proofOf(sequence, reopened)).equals(fromSnapshot)).toBe(true);
  expect((await verify(fromSnapshot)).ok).toBe(true);
  await reopened.close();
});

test("replaying one receipt takes no step", async () => {
  const { length } = vault;
  expect(await vault.replay(steps["a retry"])).toMatchObject({ ok: true, levels: { replay: ONE } });
  expect(vault.length).toBe(length);
});

test.each([-1, 0.5, 1e6, Number.NaN, undefined])("there is no proof of step %s", async (sequence) => {
  await expect(proofOf(sequence as number)).rejects.toMatchObject({ code: "not_found" });
});
