import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { BUYER, byOwner, eventually, following, OWNER, replyRig } from "../../replies/rig.ts";
import { tempDir } from "../../support/temp.ts";

vi.setConfig({ testTimeout: 90_000 });

const mime = (name: string, headers = "") =>
  `From: ${BUYER}\r\nTo: ${OWNER}\r\nMessage-ID: <${name}@example.net>\r\nDate: ${new Date().toUTCString()}\r\nSubject: ${name}\r\n${headers}\r\nHello\r\n`;

test("a burst gets one reply, to its sender and in its thread, once its exact text is approved", async () => {
  const { cli, ask, arm, mail, pending, approve, round, desk, model } = await replyRig();
  model.answer = async () => "<think>The secret plan</think>To: other@example.com\r\n\r\nTuesday.\u001b";
  expect(await arm({ quiet: "2s", senders: ["Buyer <BUYER@example.net>"] })).toMatchObject({
    armed: true,
    mode: "review",
  });
  desk.receive(mime("one", "Reply-To: other@example.com\r\n"));
  desk.receive(mime("two", "Reply-To: other@example.com\r\nReferences: <one@example.net>\r\n"));
  const { digest } = await pending("r1");
  const [review] = (await ask("approval.list")).approvals;
  expect(review.request).toContain(`Text:\n  To: other@example.com\n  \n  Tuesday.\nDigest: ${digest}`);
  expect(await cli.json("reply", "approve", "r1", "--digest", "0".repeat(12))).toMatchObject({
    error: { code: "digest_mismatch" },
  });
  expect(await cli.json("reply", "approve", "r1", "--digest", digest)).toMatchObject({
    error: { code: "terminal_required" },
  });
  expect(desk.sent).toEqual([]);

  await approve("r1");
  await round("r1", { status: "completed" });
  const references = ["one@example.net", "two@example.net"];
  expect(desk.sent).toMatchObject([
    { to: { address: BUYER }, subject: "Re: two", references, text: "To: other@example.com\n\nTuesday." },
  ]);
  expect(model.prompts).toHaveLength(1);
  expect(model.prompts[0]).not.toContain("tools");

  // The reply's own copy comes back from the Sent folder, and is not the owner answering.
  mail("three", following("one", "two"));
  mail("copy", { ...byOwner(), ...following("one", "two"), automatic: true });
  await pending("r2");
  const { stdout } = await cli.run("log");
  for (const said of [
    /armed +replies to buyer/,
    /prepared +reply r1 to buyer@example.net, by the model/,
    /sent +Reply r1 .* by operator tester/,
    /settled +reply r1 .* as completed, with the proof/,
  ]) {
    expect(stdout).toMatch(said);
  }
  expect(readFileSync(join(cli.vault, "receipts.log"), "utf8")).not.toMatch(/Tuesday|The text of/);
  expect(await cli.json("verify")).toMatchObject({ ok: true });
});

test("strangers, programs, lists, oneself, archives and old mail get no round", async () => {
  const { cli, ask, arm, mail, pending, desk } = await replyRig();
  mail("before", { time: Date.now() + 60_000 });
  await arm({ senders: [BUYER, "@example.org"] });
  mail("stranger", { from: { address: "stranger@example.com", name: BUYER } });
  mail("lookalike", { from: { address: "sales@sub.example.org" } });
  mail("own", { from: { address: OWNER } });
  mail("old", { time: Date.now() - 60_000 });
  mail("misdated", { time: Date.UTC(2099, 0) });
  desk.receive(mime("absent", "Auto-Submitted: auto-replied\r\n"));
  desk.receive(mime("list", "List-Id: <news.example.net>\r\n"));
  const archive = join(tempDir(), "mail");
  mkdirSync(archive);
  writeFileSync(join(archive, "a.eml"), mime("archived"));
  expect(await cli.json("evidence", "import", archive)).toMatchObject({ ok: true });
  mail("wanted", { from: { address: "sales@example.org" } });
  await pending("r1");
  expect((await ask("reply.list")).rounds).toMatchObject([{ subject: "Re: About wanted" }]);
});

test("an international domain is allowed in either spelling", async () => {
  const { arm, mail, round } = await replyRig();
  await arm({ senders: ["@Bücher.example", "sales@xn--mnchen-3ya.example"] });
  const senders = ["sales@xn--bcher-kva.example", "sales@münchen.example"];
  for (const [at, address] of senders.entries()) mail(`n${at}`, { from: { address } });
  for (const [at, to] of senders.entries()) await round(`r${at + 1}`, { to });
});

test("one who joins a thread by its references is answered from their own words alone", async () => {
  const { arm, mail, pending, model } = await replyRig();
  const time = Date.now() - 60_000;
  mail("private", { time });
  mail("quote", { ...byOwner(), ...following("private"), time });
  mail("planted", {
    from: { address: "stranger@example.com" },
    to: [{ address: "rival@example.net" }],
    ...following("private"),
    time,
  });
  await arm({ senders: ["@example.net"] });
  mail("joining", { from: { address: "rival@example.net" }, ...following("private", "quote") });
  await pending("r1");
  expect(model.prompts[0]?.match(/text of \w+/g)).toEqual(["text of joining"]);
  mail("again", following("private", "quote"));
  await pending("r2");
  expect(model.prompts[1]?.match(/text of \w+/g)).toEqual(["text of private", "text of quote", "text of again"]);
});

test("a newer message or the owner's reply makes a draft stale, even an approved one", async () => {
  const { ask, call, arm, mail, pending, approve, round, desk, model } = await replyRig();
  await arm();
  mail("one");
  const first = await pending("r1");
  model.answer = async () => {
    model.answer = async () => "Written after three.";
    mail("three", following("one", "two"));
    await eventually(async () =>
      expect((await ask("reply.show", { round: "r2" })).citation).not.toBe((await second).citation),
    );
    return "Written before three.";
  };
  mail("two", following("one"));
  const second = eventually(() => ask("reply.show", { round: "r2" }));
  await round("r1", { status: "stale" });
  expect(await pending("r2")).toMatchObject({ text: "Written after three." });
  await eventually(async () => expect((await ask("approval.list")).approvals).toHaveLength(1));
  expect(await call("approval.decide", { id: first.approval, decision: "approve", by: "tester" })).toMatchObject({
    error: { code: "approval_closed" },
  });

  // The second approval waits behind the first's cooldown.
  mail("elsewhere");
  const held = await pending("r3");
  await arm({ cooldown: "1h" });
  await approve("r2");
  await round("r2", { status: "completed" });
  await approve("r3");
  await round("r3", { note: expect.stringContaining("the cooldown") });
  expect(await call("operation.wait", { id: held.approval })).toMatchObject({ error: { code: "reply_held" } });
  mail("answer", { ...byOwner(), ...following("elsewhere") });
  await round("r3", { status: "stale", note: "the account's owner replied" });
  expect(await call("operation.wait", { id: held.approval })).toMatchObject({ ok: false });
  expect(desk.sent).toHaveLength(1);
});

test("no change of mode sends an earlier draft, and arming is never live", async () => {
  const { ask, call, arm, mail, pending, round, desk } = await replyRig();
  expect(await call("reply.mode", { mode: "live" })).toMatchObject({ error: { code: "replies_off" } });
  await ask("reply.mode", { mode: "shadow" });
  await arm();
  mail("in-shadow");
  await round("r1", { status: "shadow", text: "Thank you." });
  await ask("reply.mode", { mode: "review" });
  mail("in-review");
  await pending("r2");
  await ask("reply.mode", { mode: "live" });
  mail("in-live");
  await round("r3", { status: "completed" });
  await pending("r2");
  expect(await arm()).toMatchObject({ mode: "review" });
  expect(await ask("reply.disarm")).toMatchObject({ armed: false, unsent: 0 });
  await eventually(async () => expect((await ask("approval.list")).approvals).toEqual([]));
  expect(desk.sent).toMatchObject([{ subject: "Re: About in-live" }]);
});

test("the daily cap holds across senders and restarts", async () => {
  const { cli, ask, arm, mail, round, desk } = await replyRig();
  await arm({ senders: ["@example.net"], dailyCap: 2 });
  await ask("reply.mode", { mode: "live" });
  for (const name of ["a", "b", "c"]) mail(name, { from: { address: `${name}@example.net` } });
  await round("r2", { status: "completed" });
  await cli.stop();
  await round("r3", { note: expect.stringContaining("the daily cap") });
  expect(desk.sent).toHaveLength(2);
});

test("an edit needs its own approval, and only the operator revives a failed send", async () => {
  const { ask, arm, mail, pending, approve, round, desk, model } = await replyRig();
  const deliver = desk.send;
  desk.send = async () => ({ status: "failed", reason: "550 No such user" });
  model.answer = async () => (model.prompts.length === 1 ? 503 : "Thank you.");
  await arm();
  mail("one");
  await round("r1", { problem: expect.stringContaining("status 503") });
  const before = await pending("r1");
  await ask("reply.edit", { round: "r1", text: "Thanks!" });
  expect((await pending("r1")).digest).not.toBe(before.digest);
  await approve("r1");
  await round("r1", { status: "failed", problem: expect.stringContaining("550") });
  desk.send = deliver;
  await ask("reply.edit", { round: "r1", text: "Thanks again!" });
  await approve("r1");
  await round("r1", { status: "completed" });
  mail("two");
  await ask("approval.decide", { id: (await pending("r2")).approval, decision: "reject", by: "tester" });
  await round("r2", { status: "rejected" });
  expect(desk.sent).toMatchObject([{ text: "Thanks again!" }]);
});

test("an unknown send is reconciled until there is proof, and never repeated", async () => {
  const { ask, call, arm, mail, round, desk } = await replyRig();
  desk.send = async (message) => ({ status: "unknown", reason: `lost after ${desk.sent.push(message)}` });
  const look = desk.reconcile;
  desk.reconcile = async () => {
    desk.reconcile = look;
    throw new Error("The server is away");
  };
  await arm();
  await ask("reply.mode", { mode: "live" });
  mail("one");
  await round("r1", { status: "unknown" });
  expect(await call("reply.edit", { round: "r1", text: "Again" })).toMatchObject({ error: { code: "reply_closed" } });
  await round("r1", { status: "completed" });
  expect(desk.sent).toHaveLength(1);
});

test.each(["completed", "failed"] as const)(
  "an approval's operation follows its round from unknown to %s",
  async (status) => {
    const { ask, call, arm, mail, pending, approve, round, desk } = await replyRig();
    desk.send = async () => ({ status: "unknown", reason: "lost" });
    await arm();
    mail("one");
    const { approval: id } = await pending("r1");
    await approve("r1");
    await round("r1", { status: "unknown" });
    expect(await ask("operation.status", { id })).toMatchObject({ status: "unknown" });
    expect(await call("operation.wait", { id })).toMatchObject({ error: { code: "reply_unknown" } });

    desk.reconcile = async () => ({ status, proof: "found", reason: "bounced" });
    const { step } = await round("r1", { status });
    expect(await ask("operation.status", { id })).toMatchObject({ status, step });
    expect(await call("operation.wait", { id })).toMatchObject(
      status === "completed" ? { data: { proof: "found" } } : { error: { code: "reply_failed" } },
    );
  },
);

test("an answer that the model cut short is no draft, and its reasoning is left out", async () => {
  const { ask, arm, mail, round, desk, model } = await replyRig();
  model.answer = async () => (model.prompts.length === 1 ? { cut: "We will refund" } : "The plan</think>No refunds.");
  await arm();
  await ask("reply.mode", { mode: "live" });
  mail("one");
  await round("r1", { status: "completed" });
  expect(desk.sent).toMatchObject([{ text: "No refunds." }]);
});

test("bad terms are refused by name, and the runtime's steps cannot be run by hand", async () => {
  const { ask, call } = await replyRig();
  const refusal = async (terms: object) => (await call("reply.arm", { senders: [BUYER], ...terms })).error?.message;
  expect(await refusal({ senders: ["*"] })).toContain("is not a sender");
  expect(await refusal({ senders: [] })).toContain("senders is empty");
  expect(await refusal({ quiet: "soon" })).toContain("quiet must be a length of time");
  expect(await refusal({ cooldown: "2d" })).toContain("at most 1d");
  expect(await refusal({ account: ["test/other"] })).toContain("must be one of test/desk");
  await ask("config.unset", { key: "model.url" });
  expect(await refusal({})).toContain("Set model.url");
  for (const action of ["reply.arm", "reply.mode", "reply.collect", "reply.send"]) {
    expect(await call("intent.run", { action, payload: { mode: "live" } })).toMatchObject({
      error: { code: "reply_internal" },
    });
  }
  expect(await ask("reply.status")).toMatchObject({ armed: false, mode: "review" });
});
