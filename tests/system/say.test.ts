import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { CLI, cliOn } from "../support/cli.ts";

test("at a terminal, a guess runs only after a yes", async () => {
  const cli = cliOn();
  for (const answer of ["", "no", "y"]) {
    const line = `"${process.execPath}" "${CLI}" --vault "${cli.vault}" say "please note I typed ${answer}"`;
    const child = spawn("script", ["--quiet", "--return", "--command", line, "/dev/null"]);
    onTestFinished(() => void child.kill());
    let shown = "";
    child.stdout.on("data", (chunk) => (shown += chunk));
    await expect.poll(() => shown, { timeout: 30_000 }).toMatch(/Taken to mean: notes.add.*\[y\/N\]/s);
    child.stdin.write(`${answer}\r`);
    const [status] = await once(child, "close");
    expect(status === 0, answer).toBe(answer === "y");
  }
  expect((await cli.json("run", "notes.list")).data.notes).toMatchObject([{ text: "I typed y" }]);
});
