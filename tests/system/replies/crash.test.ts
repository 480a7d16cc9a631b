import { copyFileSync, cpSync, readdirSync, readFileSync, statSync, truncateSync, watch } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { byOwner, eventually, following, operatorOn, replyRig } from "../../replies/rig.ts";
import { cliOn } from "../../support/cli.ts";
import { tempDir } from "../../support/temp.ts";

vi.setConfig({ testTimeout: 90_000 });

const never = () => new Promise<never>(() => {});
const isRunning = (pid: number) => {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
};

async function crashRig() {
  const rig = await replyRig();
  const log = join(rig.cli.vault, "receipts.log");
  const { pid } = await rig.ask("daemon.status");
  let isKilled = false;
  const kill = () => {
    if (!isKilled) process.kill(pid, "SIGKILL");
    isKilled = true;
  };
  /** Kills the daemon as soon as the log holds that step, whether or not it is durable yet. */
  function killAt(intent: string) {
    const watcher = watch(log, () => readFileSync(log, "utf8").includes(`"intent":"${intent}"`) && kill());
    onTestFinished(() => watcher.close());
  }
  const died = () => eventually(() => expect(isKilled && !isRunning(pid)).toBe(true));
  const steps = (intent: string) => readFileSync(log, "utf8").split(`"intent":"${intent}"`).length - 1;
  await rig.arm();
  return { ...rig, log, kill, killAt, died, steps };
}

test.each([
  "evidence.add",
  "reply.collect",
  "reply.generate",
  "reply.prepare",
  "system.ask",
  "system.approve",
  "system.dispatched",
])("killed at %s, the recipient gets at most one copy, and the log says which", async (intent) => {
  const { cli, mail, approve, round, desk, killAt, died, steps } = await crashRig();
  const isAfterApproval = intent === "system.approve" || intent === "system.dispatched";
  await cli.json("provider", "sync");
  if (intent !== "evidence.add") killAt(intent);
  mail("one");
  if (intent === "evidence.add") killAt(intent);
  // The answer to the decision may be lost with the daemon.
  if (isAfterApproval) await approve("r1").catch((error) => expect(error.code).toBe("connection_lost"));
  await died();
  if (!isAfterApproval) await approve("r1");

  const { status } = await round("r1", { status: expect.stringMatching(/completed|unknown/) });
  if (status === "completed") expect(desk.sent).toHaveLength(1);
  else {
    expect(isAfterApproval && steps("system.settle")).toBe(1);
    expect(desk.sent.length).toBeLessThanOrEqual(1);
  }
  expect(steps("system.dispatched")).toBe(1);
  expect(await cli.json("verify")).toMatchObject({ ok: true });
});

test("killed while the model writes, it asks again", async () => {
  const { mail, approve, round, desk, model, kill, died } = await crashRig();
  model.answer = async () => {
    if (model.prompts.length > 1) return "Second try.";
    kill();
    return never();
  };
  mail("one");
  await died();
  await approve("r1");
  await round("r1", { status: "completed" });
  expect(desk.sent).toMatchObject([{ text: "Second try." }]);
});

test.each([
  { arrives: false, status: "unknown" },
  { arrives: true, status: "completed" },
])(
  "killed during a live send that arrives: $arrives, and again while reconciling, it ends $status",
  async ({ arrives, status }) => {
    const { cli, ask, call, mail, round, desk, kill, died, steps } = await crashRig();
    const [deliver, look] = [desk.send, desk.reconcile];
    let sends = 0;
    desk.send = async (message) => {
      sends++;
      if (arrives) await deliver(message);
      kill();
      return never();
    };
    const reconciling = new Promise<void>((resolve) => {
      desk.reconcile = () => {
        resolve();
        return never();
      };
    });
    await ask("reply.mode", { mode: "live" });
    mail("one");
    await died();
    const { pid } = await ask("daemon.status");
    await reconciling;
    desk.reconcile = look;
    process.kill(pid, "SIGKILL");
    await eventually(() => expect(isRunning(pid)).toBe(false));

    await ask("daemon.status");
    await eventually(() => expect(steps("reply.reconcile")).toBeGreaterThan(0));
    await round("r1", { status });
    const { stdout } = await cli.run("log");
    const id = `s${/settled +step (\d+)/.exec(stdout)?.[1]}`;
    expect(await ask("operation.status", { id })).toMatchObject({ status, owner: "provider" });
    expect(await call("operation.wait", { id })).toMatchObject(
      arrives ? { data: { proof: expect.stringContaining("found") } } : { error: { code: "outcome_unknown" } },
    );
    expect(stdout).toMatch(
      new RegExp(
        `sent +Reply r1 .*under live mode[^]*settled +step \\d+ as unknown[^]*rechecked +reply r1 .* as ${status}`,
      ),
    );
    expect([sends, desk.sent.length]).toEqual([1, Number(arrives)]);
  },
);

test("killed once the send is logged, it stays completed", async () => {
  const { ask, mail, round, desk, killAt, died } = await crashRig();
  await ask("reply.mode", { mode: "live" });
  killAt("reply.send");
  mail("one");
  await died();
  await round("r1", { status: "completed" });
  expect(desk.sent).toHaveLength(1);
});

test("a log that has lost a send is disarmed, and answers nothing twice", async () => {
  const { cli, ask, mail, round, desk, log } = await crashRig();
  await ask("reply.mode", { mode: "live" });
  await cli.stop();
  const { size } = statSync(log);
  mail("one");
  await round("r1", { status: "completed" });
  await cli.stop();
  truncateSync(log, size);
  await cli.json("repair");
  expect(await ask("reply.status")).toMatchObject({ armed: false, mode: "review" });
  expect(desk.sent).toHaveLength(1);
});

test.each([
  { moved: "its key", files: ["key"] },
  { moved: "its whole private store", files: undefined },
])("an imported vault with $moved is disarmed, and sends no draft that was approved", async ({ files }) => {
  const { cli, ask, arm, mail, pending, approve, round, desk } = await crashRig();
  mail("one");
  mail("two");
  await pending("r2");
  await arm({ cooldown: "1h" });
  await approve("r1");
  await round("r1", { status: "completed" });
  await approve("r2");
  const [approval] = (await ask("operation.list")).operations;
  const bundle = join(tempDir(), "vault.cfx");
  await cli.json("export", bundle);
  // The original goes on to send what the export holds as unsent.
  await arm();
  await round("r2", { status: "completed" });
  await cli.stop();

  const copy = operatorOn(cliOn());
  expect(await copy.cli.json("import", bundle)).toMatchObject({ ok: true });
  expect(await copy.ask("reply.status")).toMatchObject({ armed: false });
  await copy.cli.stop();
  const [from, to] = [join(cli.vault, "private"), join(copy.cli.vault, "private")];
  for (const file of files ?? readdirSync(from)) copyFileSync(join(from, file), join(to, file));
  expect(await copy.call("operation.wait", { id: approval.id })).toMatchObject({ ok: false });
  expect(await copy.ask("reply.status")).toMatchObject({ armed: false, mode: "review" });
  await copy.round("r2", { status: "dropped" });
  expect((await copy.cli.run("log")).stdout).toContain("since the log was repaired or moved");
  expect(desk.sent).toHaveLength(2);
});

test("a restored vault is disarmed, and repeats no reply once it is armed again", async () => {
  const { cli, ask, mail, round, desk } = await crashRig();
  await ask("reply.mode", { mode: "live" });
  await cli.stop();
  const backup = join(tempDir(), "vault");
  cpSync(cli.vault, backup, { recursive: true });
  // It is dated ahead and Sent keeps no copy, so neither can show that it was answered.
  mail("one", { time: Date.now() + 3_600_000 });
  await round("r1", { status: "completed" });
  await cli.stop();

  const copy = operatorOn(cliOn(backup));
  expect((await copy.cli.run("approvals")).stderr).toMatch(/restored or copied.*replies are disarmed/s);
  expect(await copy.ask("reply.status")).toMatchObject({ armed: false, mode: "review" });
  expect((await copy.cli.run("log")).stdout).toContain("since the vault was restored or copied");
  expect((await copy.cli.run("doctor")).stdout).toMatch(
    /note +Restore +The vault was restored.*later steps went missing/,
  );
  await copy.arm();
  await copy.ask("reply.mode", { mode: "live" });
  mail("two");
  await copy.round("r1", { status: "completed", subject: "Re: About two" });
  expect(desk.sent).toHaveLength(2);

  mail("answer", { ...byOwner(), ...following("three"), automatic: true });
  mail("three");
  await copy.round("r2", { status: "stale", note: "it already has an automatic reply" });
});
