import { chmodSync, cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { contractSuite } from "../../../host-node/features/mail/providers/suite.ts";
import { providerRig, REPLY, SOON } from "../../support/provider-rig.ts";
import { providerFolder, scriptedProvider } from "../../support/scripted-provider.ts";
import { tempDir } from "../../support/temp.ts";

const chat = (text: string, messageId = text.replace(/\W/g, "")) => {
  return { messageId, direction: "in" as const, time: 1, from: { address: "Buyer@example.org" }, to: [], text };
};

test("an event brings its messages in as one step, and a restart goes on from there", async () => {
  const [rig, desk] = [await providerRig(), await scriptedProvider()];
  await rig.add("one", desk.path);
  await rig.sync();
  desk.receive(chat("Hello"));
  await expect.poll(rig.messages, SOON).toMatchObject([{ from: { address: "buyer@example.org" }, source: "one/desk" }]);
  await rig.sync();
  expect(await rig.steps("evidence.add")).toHaveLength(2);
  await rig.close();

  desk.receive("no mail at all");
  desk.receive("From: buyer@example.org\r\n\r\nAgain");
  const next = await providerRig(rig.path);
  await next.sync();
  expect((await next.steps("evidence.add"))[2].input.payload).toMatchObject({ messages: 1, skipped: 1, duplicates: 0 });
});

describe("an answer that breaks the contract adds nothing", () => {
  test.each([
    ["null", /at read$/],
    ["{ messages: [], complete: true }", /at read.position/],
    ["{ messages: [], position: 'x'.repeat(70000), complete: true }", /at read.position/],
    ["{ messages: [{ mime: 'From: a@example.org' }], position: 1, complete: true }", /at read.messages\[0\]/],
    ["{ messages: Array(1001).fill({ mime: Buffer.from('To: a') }), position: 1, complete: true }", /at read.messages/],
    ["{ messages: [], position: setup.secrets.token, complete: true }", /holds a secret/],
    ["{ messages: [], position: 'x'.repeat(97 << 20), complete: true }", /over 96 MiB/],
    ["{ messages: [], position: 1, complete: false }", /did not move/],
  ])("%s", async (page, words) => {
    const rig = await providerRig();
    const path = providerFolder(`read: () => (${page}),`, { capabilities: ["read"], secrets: ["token"] });
    await rig.add("one", path, { secrets: { token: "long enough" } });
    await expect(rig.sync()).rejects.toMatchObject({ code: "provider_failed", message: expect.stringMatching(words) });
    expect((await rig.status("one")).problem).toMatch(words);
    expect(await rig.messages()).toEqual([]);
  });
});

test("a provider's words are one short line", async () => {
  const path = providerFolder('health: () => ({ ok: false, problem: "a\\nNext: b\\x1b[2J" + "c".repeat(1e6) }),');
  const { message } = await (await providerRig()).add("one", path).catch((error) => error);
  expect(message).toMatch(/^The provider one says: a Next: b\\u001b\[2Jc{400,500}…$/);
});

describe("the outbox", () => {
  test.each([
    ["exits", "process.exit(3)", /exit status 3/],
    ["throws outside the call", "setTimeout(() => { throw new Error('lost'); }); return new Promise(() => {})", /lost/],
    ["spins", "for (;;);", /hung/],
    ["never answers", "return new Promise(() => {})", /hung/],
  ])("gives unknown for a provider that %s, which is then started again", async (_, body, words) => {
    const [rig, other] = [await providerRig(), await scriptedProvider()];
    await rig.add("one", providerFolder(`send() { ${body} },`, { capabilities: ["send"], timeoutSeconds: 2 }));
    await rig.add("other", other.path);
    const { pid } = await rig.status("one");
    expect(await rig.send("one/desk")).toEqual({ status: "unknown", reason: expect.stringMatching(words) });
    expect(await rig.send("other/desk")).toMatchObject({ status: "completed" });
    await expect.poll(() => rig.status("one"), SOON).toSatisfy((now: any) => now.pid > 0 && now.pid !== pid);
    expect(() => process.kill(pid!, 0)).toThrow();
  });

  test("each crash doubles the pause", async () => {
    const rig = await providerRig();
    await rig.add("one", providerFolder("read: () => process.exit(1),", { capabilities: ["read"] }));
    const pause = async () => {
      await expect(rig.sync()).rejects.toThrow(/crashed/);
      const { state, retry } = await rig.status("one");
      return { state, seconds: (retry! - Date.now()) / 1000 };
    };
    for (let crashes = 0; crashes < 4; crashes++) await pause();
    const [first, second] = [await pause(), await pause()];
    expect([first.state, Math.round(second.seconds / first.seconds)]).toEqual(["down", 2]);
    expect([(await rig.send("one/desk")).status, await rig.providers.accounts()]).toEqual(["failed", []]);
  });

  test("never calls a search failed, or a send unknown, that it did not begin", async () => {
    const [rig, desk] = [await providerRig(), await scriptedProvider()];
    expect([(await rig.send("one/desk")).status, (await rig.reconcile("one/desk")).status]).toEqual([
      "failed",
      "unknown",
    ]);
    await rig.add("one", desk.path);
    expect(await rig.send("one/desk", {}, AbortSignal.abort())).toMatchObject({ status: "failed" });
    expect(desk.sent).toEqual([]);

    const stop = new AbortController();
    desk.send = () => new Promise(() => stop.abort());
    expect(await rig.send("one/desk", {}, stop.signal)).toMatchObject({ status: "unknown" });
    desk.send = async () => ({ status: "completed" }) as never;
    expect(await rig.send("one/desk")).toMatchObject({ status: "unknown" });
  });

  test("hands over nothing that could add a header or a recipient", async () => {
    const [rig, desk] = [await providerRig(), await scriptedProvider()];
    await rig.add("one", desk.path);
    for (const address of [
      "a@example.org\r\nBcc: b@example.org",
      "a@example.org,b@example.org",
      "<a@example.org>",
      "",
    ]) {
      expect(await rig.send("one/desk", { to: { address } })).toMatchObject({ status: "failed" });
    }
    const to = { ...REPLY.to, name: "A\nB" };
    await rig.send("one/desk", { to, subject: "Hi\r\nBcc: b", references: ["a>\r\nBcc: <b", "c@example.org"] });
    expect(desk.sent).toMatchObject([{ to: { name: "A B" }, subject: "Hi Bcc: b", references: ["c@example.org"] }]);
  });
});

test("the contract suite passes a sound provider, and names what a faulty one does", async () => {
  const desk = await scriptedProvider();
  const recipient = { address: "buyer@example.org", delivered: () => desk.sent.map(({ text }) => text) };
  const tests = await contractSuite({ path: desk.path, receive: (text) => desk.receive(chat(text)), recipient });
  for (const { run } of tests) await run();

  desk.reconcile = async () => ({ status: "completed", proof: "surely" });
  desk.send = async (message) => ({ status: "completed", proof: String(desk.sent.push(message, message)) });
  for (const { run } of tests.slice(-3)) await expect(run()).rejects.toMatchObject({ code: "ERR_ASSERTION" });
});

test("the manual's example passes the contract suite", async () => {
  const [path, folder] = [tempDir(), tempDir()];
  cpSync("docs/examples/drop-box", path, { recursive: true });
  for (const file of ["", ...readdirSync(path)]) chmodSync(join(path, file), 0o700);
  const receive = (text: string) =>
    writeFileSync(join(folder, "in.jsonl"), `${JSON.stringify({ from: "a", time: 1, text })}\n`, { flag: "a" });
  const recipient = { address: "a", delivered: () => readFileSync(join(folder, "out.jsonl"), "utf8").split("\n") };
  const tests = await contractSuite({ path, folder, receive, recipient });
  expect(tests).toHaveLength(8);
  for (const { run } of tests) await run();
});
