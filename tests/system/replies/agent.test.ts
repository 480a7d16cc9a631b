import { expect, test, vi } from "vitest";
import { BUYER, eventually, following, replyRig } from "../../replies/rig.ts";
import { daemonClient } from "../../support/cli.ts";

vi.setConfig({ testTimeout: 90_000 });

/** Armed, with the agent scribe to draft. */
async function agentRig() {
  const rig = await replyRig();
  const as = (name: string) => {
    const client = daemonClient(rig.cli.vault, { agent: { name, pack: "admin" } });
    return (entry: string, input: any = {}): Promise<any> => client.call({ entry, input });
  };
  const [scribe, other] = [as("scribe"), as("other")];
  const offered = (id: string) =>
    eventually(async () => {
      const { operations } = (await scribe("operation.list")).data;
      expect(operations).toMatchObject([{ token: expect.any(String), wants: { round: id } }]);
      return operations[0];
    });
  const write = async (id: string, input: object) => {
    const { id: operation, token } = await offered(id);
    return scribe("operation.continue", { id: operation, token, input });
  };
  await rig.arm({ byAgent: "scribe" });
  return { ...rig, scribe, other, offered, write };
}

test("an agent drafts only with the evidence grant, and decides nothing", async () => {
  const { cli, ask, mail, pending, round, desk, model, scribe, other, offered, write } = await agentRig();
  mail("one");
  expect(JSON.stringify(await offered("r1"))).not.toMatch(/buyer|About one|text of one/);
  expect((await other("operation.list")).data.operations).toEqual([]);
  const refused = { error: { code: "permission_required" } };
  expect(await scribe("reply.context", { round: "r1" })).toMatchObject(refused);
  expect(await write("r1", { text: "Blind" })).toMatchObject(refused);

  await cli.json("grant", "--to-agent", "scribe", "evidence");
  expect(await scribe("reply.context", { round: "r1" })).toMatchObject({
    data: { untrusted: true, messages: [{ text: "The text of one." }] },
    receipt: expect.anything(),
  });
  await cli.json("grant", "--to-agent", "other", "evidence");
  expect(await other("reply.context", { round: "r1" })).toMatchObject({ error: { code: "not_the_drafter" } });
  expect(await write("r1", {})).toMatchObject({ error: { code: "invalid_input" } });
  await offered("r1");
  mail("two", following("one"));
  await offered("r2");
  await cli.stop();
  expect(await write("r2", { text: "Noted.", to: "other@example.com" })).toMatchObject({
    data: { status: "prepared" },
  });
  const { approval, to } = await pending("r2");
  expect(to).toBe(BUYER);
  for (const entry of ["reply.arm", "reply.mode", "reply.list", "reply.edit", "reply.write", "approval.decide"]) {
    expect(await scribe(entry, { round: "r2", id: approval })).toMatchObject(refused);
  }
  expect(await scribe("intent.run", { action: "reply.send", payload: { round: "r2" } })).toMatchObject(refused);

  mail("three");
  await scribe("operation.cancel", { id: (await offered("r3")).id });
  await round("r3", { status: "dropped" });
  expect([desk.sent, model.prompts, (await ask("reply.status")).unsent]).toEqual([[], [], 1]);
});

test("a flood of mail gets 200 drafts, and the rest wait their turn", async () => {
  const { mail, round, scribe } = await agentRig();
  for (let at = 1; at <= 202; at++) mail(`n${at}`);
  await round("r202", { note: "waits for one of the 200 open drafts to end" });
  const { operations } = (await scribe("operation.list")).data;
  await scribe("operation.cancel", { id: operations[0].id });
  await round("r201", { status: "drafting" });
  await round("r202", { status: "collecting" });
});

test("an agent's drafts go unread only while the operator trusts that agent by name", async () => {
  const { cli, ask, call, arm, mail, pending, round, desk, write } = await agentRig();
  await cli.json("grant", "--to-agent", "scribe", "evidence");
  for (const trust of [{}, { trustAgent: "other" }]) {
    expect(await call("reply.mode", { mode: "live", ...trust })).toMatchObject({
      error: { code: "agent_untrusted", message: expect.stringContaining("reply mode live --trust-agent scribe") },
    });
  }
  mail("one");
  await write("r1", { text: "Held." });
  await pending("r1");

  expect(await cli.json("reply", "mode", "live", "--trust-agent", "scribe")).toMatchObject({ data: { mode: "live" } });
  mail("two");
  await write("r2", { text: "Trusted." });
  await round("r2", { status: "completed" });
  expect((await cli.run("log")).stdout).toContain("replies to live mode, trusting agent scribe");

  // Nor does an agent inherit the live mode that the model had.
  await arm();
  expect(await call("reply.mode", { mode: "live", trustAgent: "scribe" })).toMatchObject({
    error: { code: "invalid_input" },
  });
  await ask("reply.mode", { mode: "live" });
  await arm({ byAgent: "scribe" });
  mail("three");
  await write("r3", { text: "Held again." });
  await pending("r3");
  expect(desk.sent).toMatchObject([{ text: "Trusted." }]);
});
