import { appendFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { cliOn, daemonClient } from "../../support/cli.ts";
import { inMbox, syntheticMessage, writeSyntheticMbox } from "../../support/synthetic-mail.ts";
import { tempDir } from "../../support/temp.ts";

test("adds each message once, wherever it comes from, and says what it skipped", async () => {
  const cli = cliOn();
  const cwd = tempDir();
  const path = join(cwd, "mail.mbox");
  await writeSyntheticMbox(path, 5);
  appendFileSync(path, inMbox("damaged\n"));
  const first = await cli.json("evidence", "import", "mail.mbox", { cwd });
  expect(first).toMatchObject({
    status: 0,
    data: { added: 5, duplicates: 0, skipped: 1 },
    coverage: { complete: false },
  });

  appendFileSync(path, inMbox(syntheticMessage(5)));
  const { stdout } = await cli.run("evidence", "import", path);
  expect(stdout).toMatch(
    /^Added 1 message\. The vault already had 5 messages\.\nSkipped 1 message:\n.*message 6, at byte/,
  );

  writeFileSync(join(cwd, "one.eml"), syntheticMessage(2).replaceAll("\n", "\r\n"));
  expect((await cli.json("evidence", "import", "one.eml", { cwd })).data).toMatchObject({ added: 0, duplicates: 1 });
  expect((await cli.json("verify")).ok).toBe(true);

  expect((await cli.json("evidence", "search", "ref1")).coverage).toEqual({ complete: false, messages: 6, skipped: 1 });
  await writeSyntheticMbox(path, 7);
  await cli.json("evidence", "import", path);
  expect((await cli.json("evidence", "search", "ref1")).coverage).toEqual({ complete: true, messages: 7 });
}, 60_000);

test("brings back messages whose blob was lost", async () => {
  const cli = cliOn();
  const path = join(tempDir(), "mail.mbox");
  await writeSyntheticMbox(path, 3);
  const { receipt } = await cli.json("evidence", "import", path);
  await cli.json("evidence", "import", path);
  const [hash] = JSON.stringify(await cli.json("show", String(receipt.sequence))).match(/(?<="blobs":\[")\w+/);
  await cli.stop();
  const blob = readdirSync(cli.vault, { recursive: true }).find((name) => name.includes(hash.slice(2)));
  for (const lost of [blob, "cache"]) rmSync(join(cli.vault, lost), { recursive: true });
  expect((await cli.json("evidence", "import", path)).data).toMatchObject({ added: 3, duplicates: 0 });
  expect((await cli.json("evidence", "search", "ref1")).data.results).toHaveLength(1);
}, 60_000);

test("refuses an agent, and what is not mail", async () => {
  const cli = cliOn();
  const path = join(tempDir(), "notes.txt");
  writeFileSync(path, "Notes\n");
  expect(await cli.json("evidence", "import", path)).toMatchObject({ status: 1, error: { code: "not_mail" } });
  expect((await cli.json("--agent", "a", "evidence", "import", path)).error.code).toBe("permission_required");
}, 60_000);

test("goes on by itself after the daemon is killed, and can be cancelled", async () => {
  const count = 12_000;
  const cli = cliOn();
  const path = join(tempDir(), "mail.mbox");
  await writeSyntheticMbox(path, count);
  const call = (entry, input = {}): Promise<any> => daemonClient(cli.vault).call({ entry, input });
  const underWay = (id) =>
    vi.waitFor(
      async () => expect((await call("operation.wait", { id, seconds: 0 })).running?.progress).toBeDefined(),
      30_000,
    );

  const { pid } = (await call("daemon.status")).data;
  const request = { entry: "evidence.import", input: { path }, idempotencyKey: "once" };
  void daemonClient(cli.vault)
    .call(request)
    .catch(() => {});
  await underWay("j1");
  process.kill(pid, "SIGKILL");
  await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow(), 30_000);
  await underWay("j1");
  expect((await call("operation.cancel", { id: "j1" })).ok).toBe(true);

  const { added, duplicates } = (await cli.json("evidence", "import", path)).data;
  expect([added > 0, duplicates > 0, added + duplicates]).toEqual([true, true, count]);
  expect((await cli.json("verify")).ok).toBe(true);
}, 120_000);
