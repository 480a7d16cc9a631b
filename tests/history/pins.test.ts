import { describe, expect, test } from "vitest";
import { formatReport, verify } from "../../host-node/entries/verify.ts";
import { memoryStore } from "../support/memory-store.ts";
import { repack, resign } from "./forge.ts";
import { collect, openSample } from "./sample.ts";

const OTHER_KEY = "77".repeat(32);

/** A history of notes, with a checkpoint of each step. Two that differ in `text` part at their first note. */
async function history(text: string, key?: string) {
  const vault = await openSample(memoryStore(), {}, key);
  const at: string[] = [];
  while (vault.length < 16) {
    await vault.run("system.note", { text });
    at[vault.length - 1] = (await vault.checkpoint()).note;
  }
  const [whole, range, start, proof] = [
    await collect((stream) => vault.export(stream)),
    await collect((stream) => vault.export(stream, { from: 10, to: 12 })),
    await collect((stream) => vault.export(stream, { to: 12 })),
    await collect((stream) => vault.prove(15, stream)),
  ];
  await vault.close();
  return { at: (step: number) => at[step]!, whole, range, start, proof, key: vault.publicKey };
}

const [honest, fork, stranger] = [await history("a"), await history("b"), await history("a", OTHER_KEY)];
const codes = ({ failures }) => failures.map(({ code, step }) => [code, step]);

describe.each([false, true])("with quick %s", (quick) => {
  test("every checkpoint must hold, in any order, as a list or in one file", async () => {
    const pair = [honest.at(9), fork.at(15)];
    for (const checkpoint of [pair, pair.toReversed(), pair.join("\n"), Buffer.from(pair.toReversed().join(""))]) {
      const report = await verify(fork.whole, { quick, checkpoint });
      expect(codes(report)).toEqual([["checkpoint_mismatch", 9]]);
      expect(report.pinned).toEqual({ key: true, length: false });
    }
    const report = await verify(honest.whole, { quick, checkpoint: [honest.at(15), honest.at(9), honest.at(9)] });
    expect(report).toMatchObject({ ok: true, pinned: { key: true, length: true, through: 15 } });
    expect(report.checkpoints.map(({ step }) => step)).toEqual([9, 15]);
  });

  test.each([
    [7, "before"],
    [8, "leads_in"],
    [9, "leads_in"],
    [13, "after"],
    [15, "after"],
  ])("a checkpoint of step %i is unchecked against a range, and pins its key alone", async (step, finding) => {
    const report = await verify(honest.range, { quick, checkpoint: honest.at(step) });
    expect(report).toMatchObject({ ok: true, checkpoints: [{ step, finding }] });
    expect(report.pinned).toEqual({ key: true, length: false });
    expect(formatReport(report)).toMatch(
      new RegExp(`^(Verified in part|Passed the quick).*step ${step} unchecked`, "s"),
    );
    expect((await verify(honest.range, { quick, checkpoint: stranger.at(step) })).failure?.code).toBe("key_mismatch");
  });

  test.each([8, 9, 10, 12, 15])("a range fails against another step %i than the one that it names", async (step) => {
    const { failure } = await verify(fork.range, { quick, checkpoint: honest.at(step) });
    expect(failure?.code).toBe("checkpoint_mismatch");
  });

  test("a wrong key is told whatever else fails, and a checkpoint past a break is not called a cut", async () => {
    for (const step of [0, 10]) {
      const broken = repack(honest.whole, ({ entries }) => entries[step].input.time++);
      const report = await verify(broken, { quick, key: stranger.key, checkpoint: honest.at(15) });
      expect(codes(report)).toEqual([
        ["entry_mismatch", step],
        ["key_mismatch", undefined],
      ]);
      expect(report.checkpoints).toEqual([{ step: 15, finding: "not_reached" }]);
      expect(formatReport(report)).toMatch(new RegExp(`not by ${stranger.key}.*WRONG KEY`, "s"));
    }
  });
});

test("a spoilt note among whole ones is refused", async () => {
  const checkpoint = honest.at(9).replace("receipt ", "receipt x") + honest.at(15);
  await expect(verify(honest.whole, { checkpoint })).rejects.toMatchObject({ code: "invalid_checkpoint" });
});

test("an excerpt says that other steps exist, and its length is never pinned", async () => {
  for (const [file, step] of [
    [honest.proof, 15],
    [honest.range, 12],
    [honest.start, 12],
  ] as const) {
    const report = await verify(file, { checkpoint: honest.at(step), strict: true });
    expect(report).toMatchObject({ ok: true, pinned: { key: true, length: false, through: step } });
    expect(formatReport(report)).toMatch(/other steps exist.*at least 16 steps/);
    expect(formatReport(report)).not.toContain("Length");
  }
});

test("a cut history cannot hide behind the name of a range", async () => {
  const posing = (note?: string) =>
    repack(honest.whole, ({ entries, contents }) => {
      entries.length = 13;
      Object.assign(contents, { kind: "range", to: 12, checkpoint: note });
    });
  const checkpoint = honest.at(15);
  expect(codes(await verify(posing(honest.at(12)), { checkpoint }))).toEqual([["log_cut", 13]]);
  for (const file of [posing(), honest.start]) {
    const text = formatReport(await verify(file, { checkpoint }));
    expect(text).toMatch(/^Verified in part.*not the whole history: it ends at step 12.*names step 15/s);
    expect((await verify(file, { checkpoint, strict: true })).failure?.code).toBe("unchecked");
  }
});

test("a strict check refuses whatever is unchecked, and says what", async () => {
  const newer = repack(honest.whole, ({ entries, contents }) => {
    entries[15].input.runtime.rules = 99;
    resign(entries);
    contents.checkpoint = undefined;
  });
  expect((await verify(honest.whole, { strict: true })).ok).toBe(true);
  expect((await verify(newer)).ok).toBe(true);
  const report = await verify(newer, { strict: true });
  expect(report).toMatchObject({ ok: false, failure: { level: "strict", code: "unchecked" } });
  expect(formatReport(report)).toMatch(/^INCOMPLETE\n.*replay of 1 step \(made by another version\)/);
  expect((await verify(honest.whole, { strict: true, quick: true })).failure?.message).toContain("quick check");
});
