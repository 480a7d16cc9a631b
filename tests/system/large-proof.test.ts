import { expect, test } from "vitest";
import { verify } from "../../host-node/entries/verify.ts";
import { unpack } from "../history/forge.ts";
import { collect, openSample, sequenceOf, shelf } from "../history/sample.ts";
import { memoryStore } from "../support/memory-store.ts";

test("among 100,000 keys, a proof is under 20 kB besides code", async () => {
  const large = await openSample(memoryStore());
  await large.install(shelf, { grant: true });
  for (let from = 0; from < 100_000; from += 5000) await large.run("shelf.fill", { from, to: from + 5000 });
  const sequence = await sequenceOf(large.run("shelf.get", { key: "k54321" }));
  const proof = await collect((stream) => large.prove(sequence, stream));
  await large.close();

  const code = [...unpack(proof).blobs.values()].reduce((sum, { length }) => sum + length, 0);
  expect(proof.length - code).toBeLessThan(20_000);
  expect(new Set(`${proof}`.match(/hidden-\d+/g))).toEqual(new Set(["hidden-54321"]));
  expect((await verify(proof)).levels.replay).toEqual({ passed: 1, failed: 0, unchecked: {} });
});
