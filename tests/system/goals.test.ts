import { describe, expect, test } from "vitest";
import { goalHalves, isKept } from "../bench/reading.ts";
import { hasShared } from "../support/shared-data.ts";

describe.skipIf(!hasShared)("goals on saved pages", () => {
  test.each(["tuning", "heldOut"] as const)("at least 85%% of the %s half are kept in 1,000 tokens", (half) => {
    const goals = goalHalves()[half];
    expect(goals.filter((goal) => isKept(goal)).length / goals.length).toBeGreaterThanOrEqual(0.85);
  });
});
