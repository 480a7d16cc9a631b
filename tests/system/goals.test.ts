import { describe, expect, test } from "vitest";
import { goalHalves, isKept } from "../bench/reading.ts";
import { hasShared } from "../support/shared-data.ts";

describe.skipIf(!hasShared)("goals on saved pages", () => {
  test("at least 85% are kept in 1,000 tokens", () => {
    const goals = Object.values(goalHalves()).flat();
    expect(goals.filter((goal) => isKept(goal)).length / goals.length).toBeGreaterThanOrEqual(0.85);
  });
});
