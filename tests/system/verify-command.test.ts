import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { vaultOnDisk } from "../history/sample.ts";
import { runCli } from "../support/cli.ts";

test("every --checkpoint counts, and --strict refuses one that pins no step", async () => {
  const [{ vault, dir, path }, fork] = [await vaultOnDisk(), await vaultOnDisk()];
  await fork.vault.run("system.note", { text: "other" });
  writeFileSync(join(dir, "fork"), (await fork.vault.checkpoint()).note);
  await vault.run("system.note");
  await vault.prove(1, join(dir, "proof"));
  writeFileSync(join(dir, "own"), (await vault.checkpoint()).note);
  const verify = (...args: string[]) => runCli(["--vault", path, "verify", ...args], { cwd: dir });

  for (const [first, second] of [
    ["fork", "own"],
    ["own", "fork"],
  ] as const) {
    const run = await verify("--checkpoint", first, "--checkpoint", second);
    expect(run).toMatchObject({ status: 1, stdout: expect.stringContaining("rewritten") });
  }
  expect((await verify("--checkpoint", "own", "--strict")).status).toBe(0);
  expect((await verify("proof", "--checkpoint", "own")).status).toBe(0);
  const strict = await verify("proof", "--checkpoint", "own", "--strict");
  expect(strict).toMatchObject({ status: 1, stdout: expect.stringContaining("pins no step here") });
});

test.each([
  ["verify", "--key", "ab".repeat(32), "--key", "cd".repeat(32)],
  ["--vault", "one", "verify", "--vault", "two"],
  ["export", "out.cfx", "--from", "0", "--from", "2"],
])("an option of one value cannot be given two: %s %s", async (...args) => {
  expect(await runCli(args)).toMatchObject({ status: 2, stderr: expect.stringContaining("already given") });
});
