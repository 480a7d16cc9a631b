import { readdirSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { runDemo } from "../host-node/app/demo/index.ts";
import { Shop } from "../host-node/app/demo/shop.ts";
import { runCli } from "./support/cli.ts";
import { tempDir } from "./support/temp.ts";

const STAGES = ["Log in", "Find", "Submit", "Diff", "dApp", "Export", "Verify", "Tamper"];

test("the demo fits a screen, has no colour in a pipe, and leaves nothing behind", async () => {
  const folder = tempDir();
  const env = { TMPDIR: folder, COUNTERFOIL_VAULT: `${folder}/own` };
  const { status, stdout, stderr } = await runCli(["demo"], { env });
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  const lines = stdout.trimEnd().split("\n");
  expect(lines.map((line) => line.slice(0, 8).trim()).filter((name) => STAGES.includes(name))).toEqual(STAGES);
  expect(lines.length).toBeLessThanOrEqual(32);
  expect(lines.filter((line) => line.length > 80 || line.includes("\x1b"))).toEqual([]);
  expect(stdout).toMatch(/quantity in step (\d+) .*\n +FAILED at step \1\n/);
  expect(readdirSync(folder)).toEqual([]);
});

test("with --json it prints one envelope of what it measured", async () => {
  const { ok, data } = JSON.parse((await runCli(["demo", "--json"])).stdout);
  const facts = Object.fromEntries(data.stages.map(({ name, facts }: any) => [name, facts]));
  expect([ok, Object.keys(facts)]).toEqual([true, STAGES]);
  expect(facts.Find.tokens).toBeLessThanOrEqual(facts.Find.budget);
  expect(facts.Verify.levels.replay.passed).toBe(facts.Export.steps);
});

test("it fails by name, and still cleans up, when a stage does not do what it claims", async () => {
  const folder = tempDir();
  vi.stubEnv("TMPDIR", folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  const shop = new Shop();
  for (const product of shop.products) product.stock = 0;
  await expect(runDemo({ json: true, shop })).rejects.toMatchObject({
    code: "demo_failed",
    message: expect.stringContaining("the shop would get that order"),
  });
  expect(readdirSync(folder)).toEqual([]);
});
