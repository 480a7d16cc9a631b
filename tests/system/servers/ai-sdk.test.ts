import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { tempDir } from "../../support/temp.ts";

test("the AI SDK example's tools go through a vault, and its refund waits", () => {
  const args = ["--import", "tsx", "docs/examples/ai-sdk.ts", tempDir()];
  const printed = execFileSync(process.execPath, args, { encoding: "utf8", env: { ...process.env, FORCE_COLOR: "0" } });
  expect(printed.trim().split("\n")).toEqual([
    "The model got { celsius: 3.5 }",
    "Approved { euros: 19.99 } and got { refunded: 19.99 }",
    "Verified: true",
  ]);
});
