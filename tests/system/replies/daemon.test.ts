import { appendFileSync, chmodSync, cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { eventually, following, mockModel, operatorOn, replyRig } from "../../replies/rig.ts";
import { cliOn } from "../../support/cli.ts";
import { tempDir } from "../../support/temp.ts";

vi.setConfig({ testTimeout: 90_000 });

test("mail that was not yet synced makes an approved draft stale", async () => {
  const { cli, arm, mail, pending, approve, round, desk } = await replyRig(cliOn(), { capabilities: ["read", "send"] });
  await arm();
  mail("one");
  await cli.json("provider", "sync");
  await pending("r1");
  mail("two", following("one"));
  await approve("r1");
  await round("r1", { status: "stale" });
  await pending("r2");
  expect(desk.sent).toEqual([]);
});

test("the manual's drop box, whose names are no mail addresses, gets replies", async () => {
  const [{ cli, ask, arm, approve, round }, model] = [operatorOn(), await mockModel()];
  const [code, folder] = [join(tempDir(), "code"), tempDir()];
  cpSync("docs/examples/drop-box", code, { recursive: true });
  for (const file of ["", "index.js", "manifest.json"]) chmodSync(join(code, file), 0o755);
  await ask("config.set", { key: "model.url", value: model.url });
  await cli.json("provider", "add", "box", code, "--folder", folder);
  await arm({ senders: ["R", "buyer"] });
  for (const from of ["stranger", "Buyer"]) {
    appendFileSync(join(folder, "in.jsonl"), `${JSON.stringify({ from, time: Date.now(), text: "Hello" })}\n`);
  }
  await cli.json("provider", "sync");
  await approve("r1");
  await round("r1", { status: "completed" });
  expect(JSON.parse(readFileSync(join(folder, "out.jsonl"), "utf8"))).toMatchObject({ to: { address: "buyer" } });
  expect((await ask("reply.list")).rounds).toHaveLength(1);
});

test("a daemon outlasts its idle time only while it is armed", async () => {
  // A provider that reads would keep it running too.
  const { cli, client, arm } = await replyRig(cliOn(), { capabilities: ["send"] });
  await arm();
  await cli.stop();
  client.close();
  const { pid } = (
    await cli
      .json("daemon", "start", { env: { COUNTERFOIL_IDLE_SECONDS: "0.5" } })
      .then(() => cli.json("daemon", "status"))
  ).data;
  await sleep(2000);
  expect((await cli.json("daemon", "status")).data.pid).toBe(pid);
  await cli.json("reply", "disarm");
  await eventually(() => expect(() => process.kill(pid, 0)).toThrow());
});
