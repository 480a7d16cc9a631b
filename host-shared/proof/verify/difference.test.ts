import { expect, test } from "vitest";
import { differenceAt, failedBy } from "./difference.ts";

test.each([
  [{ a: [1, { b: 2 }] }, { a: [1, { b: 3 }] }, { path: "x.a[1].b", recorded: 2, replayed: 3 }],
  [{ "a b": 1 }, {}, { path: 'x["a b"]', recorded: 1 }],
  [{}, { constructor: 1 }, { path: "x.constructor", replayed: 1 }],
  [[], {}, { path: "x", recorded: [], replayed: {} }],
  [{ a: [null] }, { a: [null] }, undefined],
])("%j beside %j", (recorded, replayed, difference) => {
  expect(differenceAt("x", recorded as never, replayed as never)).toEqual(difference);
});

test("long values are shown from where they part", () => {
  const padding = "-".repeat(5000);
  const difference = differenceAt("x", `${padding}paid${padding}`, `${padding}owed${padding}`);
  expect(difference?.recorded).toMatch(/^…-{30}paid-{1,100}…$/);
  expect(difference?.replayed).toMatch(/^…-{30}owed-{1,100}…$/);
});

test("a trap is a failure", () => {
  expect(failedBy(new WebAssembly.RuntimeError("unreachable"))).toMatchObject({
    verdict: "failed",
    code: "unverifiable",
  });
});
