import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openVault } from "../../host-node/app/library/open-vault.ts";
import { crashRun, randomMoments } from "../durability/crash-run.ts";
import { tally } from "../support/tally.ts";
import { tempDir } from "../support/temp.ts";

/** Both tests mostly wait for the disk, so each spreads its cases over several vaults at once. */
const VAULTS = 4;
function inParallel<Case, Result>(cases: Case[], work: (share: Case[]) => Promise<Result>) {
  return Promise.all(Array.from({ length: VAULTS }, (_, n) => work(cases.filter((_, at) => at % VAULTS === n))));
}

test("SIGKILL at 200 moments under load loses no acknowledged step and sends nothing twice", async () => {
  const counts = await inParallel(randomMoments(200), async (moments) => {
    const run = await crashRun();
    await run.killAt(moments);
    return run.expectNothingLostOrRepeated();
  });
  // Otherwise no kill fell between a change and its outcome, and the test showed little.
  expect(counts.some(({ sent, unknown }) => sent > 0 && unknown > 0)).toBe(true);
}, 900_000);

test("a vault cut at every byte of its last two frames opens, and goes on from its last whole step", async () => {
  const original = tempDir();
  const vault = await openVault({ path: original });
  await vault.install(tally, { grant: true });
  const ends = [];
  for (let i = 0; i < 3; i++) {
    await vault.run("tally.add", { key: "a", by: 1 });
    ends.push(readFileSync(join(original, "receipts.log")).length);
  }
  await vault.close();

  const log = readFileSync(join(original, "receipts.log"));
  const cuts = Array.from({ length: log.length - ends[0]! + 1 }, (_, n) => ends[0]! + n);
  await inParallel(cuts, async (share) => {
    const path = tempDir();
    cpSync(original, path, { recursive: true });
    for (const cut of share) {
      cpSync(join(original, "cache"), join(path, "cache"), { recursive: true });
      writeFileSync(join(path, "receipts.log"), log.subarray(0, cut));
      const reopened = await openVault({ path });
      const { result } = await reopened.run("tally.add", { key: "a", by: 0 });
      await reopened.close();
      expect([cut, result]).toEqual([cut, { total: ends.filter((end) => end <= cut).length }]);
    }
  });
});
