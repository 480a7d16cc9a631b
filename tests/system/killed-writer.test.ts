import { expect, test } from "vitest";
import { crashRun, randomMoments } from "../durability/crash-run.ts";

test("a writer that is killed loses no acknowledged step, sends nothing twice and leaves no lock", async () => {
  const run = await crashRun();
  await run.killAt(randomMoments(8));
  await run.expectNothingLostOrRepeated();
});

test("a writer that really runs out of room goes into safe mode, and loses nothing", async () => {
  const run = await crashRun();
  expect(await run.write(async () => {}, "ulimit -f 2000")).toBe("safe_mode");
  await run.expectNothingLostOrRepeated();
});
