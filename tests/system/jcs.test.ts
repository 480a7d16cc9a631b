import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { nodePlatform } from "../../host-node/ports/system/platform.ts";
import { fromUtf8 } from "../../host-shared/base/values/json.ts";
import { Kernel } from "../../host-shared/runtime/kernel/kernel.ts";
import { hasShared, sharedPath } from "../support/shared-data.ts";

const kernel = await Kernel.create(nodePlatform);
const read = (side: string, name: string) => readFileSync(sharedPath("data/jcs", side, `${name}.json`), "utf8");

describe.skipIf(!hasShared)("RFC 8785's test data", () => {
  test.each(["arrays", "french", "structures", "unicode", "weird"])("%s", (name) => {
    expect(fromUtf8(kernel.canonicalText(read("input", name)))).toBe(read("output", name));
  });

  test("values has floats, and is refused", () => {
    expect(() => kernel.canonicalText(read("input", "values"))).toThrow("numbers[0] is not a whole number");
  });
});
