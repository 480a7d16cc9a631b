import { expect, test } from "vitest";
import { bareKernel } from "../../tests/support/bare-kernel.ts";

test("a time is one that a Date can hold, so that an expiry after it is a safe integer", async () => {
  const { kernel } = await bareKernel();
  const admitAt = (time) => () =>
    kernel.admit({ action: "t.run", actor: { role: "operator" }, time, seed: "0".repeat(32) });
  expect(admitAt(8.64e15)).not.toThrow();
  for (const time of [8.64e15 + 1, Number.MAX_SAFE_INTEGER, -1]) expect(admitAt(time)).toThrow(/time/);
});
