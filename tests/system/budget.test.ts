import { describe, expect, test } from "vitest";
import { budgetUse } from "../bench/reading.ts";
import { median } from "../bench/report.ts";
import { hasShared } from "../support/shared-data.ts";

describe.skipIf(!hasShared).each(["text", "json"] as const)("real tokens of %s on saved pages", (format) => {
  test.each([210, 500, 1000, 4000])("are never over 1.05 of a budget of %i, and typically use most of it", (budget) => {
    for (const goal of [undefined, "Who wrote this, and when?"]) {
      const uses = budgetUse(budget, format, goal);
      expect(Math.max(...uses)).toBeLessThanOrEqual(1.05);
      // Units are shown whole, and one paragraph is a large part of the smallest budget.
      expect(median(uses)).toBeGreaterThan(budget < 500 ? 0.8 : 0.85);
    }
  });
});
