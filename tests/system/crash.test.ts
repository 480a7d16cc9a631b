import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openVault } from "../../host-node/app/library/open-vault.ts";
import { crashRun } from "../durability/crash-run.ts";
import { tally } from "../support/tally.ts";
import { tempDir } from "../support/temp.ts";

test("SIGKILL at 200 moments under load loses no acknowledged step and sends nothing twice", async () => {
  const run = await crashRun();
  await run.killRepeatedly(200);
  const { sent, unknown } = await run.expectNothingLostOrRepeated();
  // Otherwise no kill fell between a change and its outcome, and the test showed little.
  expect(Math.min(sent, unknown)).toBeGreaterThan(0);
}, 900_000);

test("a vault cut at every byte of its last two frames opens, and goes on from its last whole step", async () => {
  const [original, path] = [tempDir(), tempDir()];
  const vault = await openVault({ path: original });
  await vault.install(tally, { grant: true });
  const ends = [];
  for (let i = 0; i < 3; i++) {
    await vault.run("tally.add", { key: "a", by: 1 });
    ends.push(readFileSync(join(original, "receipts.log")).length);
  }
  await vault.close();
  cpSync(original, path, { recursive: true });

  const log = readFileSync(join(original, "receipts.log"));
  for (let cut = ends[0]!; cut <= log.length; cut++) {
    cpSync(join(original, "cache"), join(path, "cache"), { recursive: true });
    writeFileSync(join(path, "receipts.log"), log.subarray(0, cut));
    const reopened = await openVault({ path });
    const { result } = await reopened.run("tally.add", { key: "a", by: 0 });
    await reopened.close();
    expect([cut, result]).toEqual([cut, { total: ends.filter((end) => end <= cut).length }]);
  }
});
