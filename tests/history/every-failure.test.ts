import { expect, test } from "vitest";
import { formatReport, verify } from "../../host-node/entries/verify.ts";
import { memoryStore } from "../support/memory-store.ts";
import { repack, resign, sign } from "./forge.ts";
import { collect, openSample, sequenceOf, sha256, shelf } from "./sample.ts";

const vault = await openSample(memoryStore());
await vault.install(shelf, { grant: true });
const echoed = await sequenceOf(vault.run("shelf.echo", { text: "a" }));
while (vault.length < 30) await vault.run("shelf.get", { key: "k" });
const exported = await collect((stream) => vault.export(stream));
await vault.close();

const found = ({ failures }) => failures.map(({ step, code }) => [step, code]);

const withLies = (...steps: number[]) =>
  repack(exported, ({ entries, contents }) => {
    for (const step of steps) entries[step].outcome.result.value = "forged";
    resign(entries);
    contents.checkpoint = undefined;
  });

test("every false result is listed, and a wrong key however many there are", async () => {
  const steps = [12, 14, 15, 16, 20, 22, 29];
  const report = await verify(withLies(...steps), { key: "ab".repeat(32) });
  expect(found(report)).toEqual([...steps.map((step) => [step, "replay_mismatch"]), [undefined, "key_mismatch"]]);
  expect(formatReport(report)).toMatch(/^FAILED at step 12.*Also at step 14.*not by abab.*: 12, 14 to 16, 20, 22, 29/s);
});

test("past a break, false steps are still found, and no step passes", async () => {
  const report = await verify(
    repack(exported, ({ entries }) => {
      entries[12].outcome.result.value = "forged";
      entries[15].input.payload.key = "other";
      sign(entries[18], "77".repeat(32));
      entries.splice(22, 1);
    }),
  );
  expect(found(report)).toEqual([
    [12, "entry_mismatch"],
    [15, "entry_mismatch"],
    [18, "signature_invalid"],
    [22, "entry_mismatch"],
  ]);
  expect(report).toMatchObject({ steps: 12, stoppedAt: 12, levels: { replay: { passed: 12 } } });
  expect(report.levels.integrity).toEqual({ passed: 12, failed: 4, unchecked: { after_break: 13 } });
});

test("an export in a later format is not called false", async () => {
  const later = Buffer.from(exported);
  later.write("counterfoil export 2");
  expect(formatReport(await verify(later))).toMatch(/^INCOMPLETE\n.*Upgrade/);
});

test("a damaged blob fails its own step, and hides no later lie", async () => {
  const report = await verify(repack(withLies(20), ({ blobs }) => (blobs.get(sha256("body of a"))![0]! ^= 1)));
  expect(found(report)).toEqual([
    [echoed, "blob_damaged"],
    [20, "replay_mismatch"],
  ]);
  expect(report.levels.integrity).toEqual({ passed: 29, failed: 1, unchecked: {} });
});
