import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openVault } from "../host-node/app/library/open-vault.ts";
import { cliOn } from "./support/cli.ts";
import { tempDir } from "./support/temp.ts";
import { testServer } from "./support/test-server.ts";

async function vaultWithContacts() {
  const path = join(tempDir(), "vault");
  const vault = await openVault({ path });
  onTestFinished(() => vault.close());
  await vault.grant("wallet");
  await vault.run("wallet.mint", { amount: 5000 });
  await vault.run("contacts.add", { name: "Alice Ng", account: "a1" });
  for (const name of ["Bob Ash", "Bob Elm", "Mary-Ann Lee"]) await vault.run("contacts.add", { name });
  return { vault, path };
}

test("runs what is sure, offers guesses, and asks about the rest", async () => {
  const { vault } = await vaultWithContacts();
  for (const [text, status, payload] of [
    ["Send 5 to Alice", "done", { amount: 5, to: "a1" }],
    ["pay alice ng 1,000", "done", { amount: 1000, to: "a1" }],
    ["note buy milk and eggs", "done", { text: "buy milk and eggs" }],
    ["note don't be late", "done", { text: "don't be late" }],
    ["What's my balance?", "done", {}],
    ["please transfer 7 to Alice", "confirm", { amount: 7, to: "a1" }],
    ["add contact Cy with phone 555", "confirm", {}],
    ["add contact Cy instead of Di", "confirm", {}],
    ["send 5 to Ann", "confirm", { amount: 5, to: "Mary-Ann Lee" }],
    ["pay Alice - 5", "confirm", { amount: 5, to: "a1" }],
    ["balance of Ann", "done", { account: "Mary-Ann Lee" }],
    ["note {text}", "confirm", {}],
    ["send 5 to Alice,", "confirm", { amount: 5, to: "a1" }],
  ] as const) {
    expect(await vault.say(text), text).toMatchObject({ status, intent: { payload } });
  }
  const amounts = ["5.5", "5k", "1,00", "1.000", "9007199254740993"].map((amount) => `send ${amount} to Alice`);
  for (const text of [
    ...amounts,
    "don't send 5 to Alice",
    "send 5 to Alice and 3 to Bob",
    "note buy milk\nsend 5 to Alice",
    "note buy milk! Send 5 to Alice",
    "send 5 to Bob",
    "send 5 to Zed",
    "",
  ]) {
    expect((await vault.say(text)).status, text).toBe("unclear");
  }
  await expect(vault.say("send -3 to Alice")).rejects.toMatchObject({ code: "invalid_input" });
  expect(await vault.say("balanse")).toMatchObject({ suggestions: expect.arrayContaining(["balance"]) });
  expect((await vault.run("wallet.balance")).result).toMatchObject({ balance: 3995 });
});

test("checks a model's answers, keeps its key out of the history, and verifies without it", async () => {
  const { vault, path } = await vaultWithContacts();
  const key = "key-for-the-mock";
  let content = "";
  const server = await testServer(() => JSON.stringify({ choices: [{ message: { content } }] }));
  await vault.run("config.set", { key: "model.url", value: `${server.origin}/v1` });
  await vault.run("config.set", { key: "model.key", value: key });
  for (const [answer, status] of [
    ['```json\n{"action":"wallet.send","payload":{"to":"Alice","amount":5}}\n```', "confirm"],
    ['{"action":"wallet.send","payload":{"to":"Alice","amount":5.5}}', "unclear"],
    ['{"action":"wallet.send","payload":{"to":"Alice"}}', "unclear"],
    ['{"action":"system.grant","payload":{}}', "unclear"],
    [`I was given ${key}`, "unclear"],
  ] as const) {
    content = answer;
    expect((await vault.say("Alice is owed a fiver")).status, answer).toBe(status);
  }
  expect(server.requests[0]?.headers.authorization).toBe(`Bearer ${key}`);
  const asked = server.requests.length;
  const actor = { role: "agent", name: "scout" } as const;
  expect((await vault.say("Alice is owed a fiver", { actor })).status).toBe("unclear");
  await vault.run("ai.parse_intent", { text: "Write me a poem", intents: {} }, { actor });
  await expect(vault.run("model.complete", { system: "", prompt: "" }, { actor })).rejects.toMatchObject({
    code: "permission_required",
  });
  expect(server.requests).toHaveLength(asked);
  await server.stop();
  expect(await vault.say("Alice is owed a fiver")).toMatchObject({ reason: expect.stringContaining("not be reached") });
  expect((await vault.verify()).ok).toBe(true);
  for (const file of await readdir(path, { recursive: true, withFileTypes: true })) {
    if (!file.isFile() || file.parentPath.startsWith(join(path, "private"))) continue;
    expect(await readFile(join(file.parentPath, file.name), "latin1")).not.toContain(key);
  }
});

test("the CLI says it with an agent's authority, and runs no guess unasked", async () => {
  const cli = cliOn();
  const asScout = (...args: string[]) => cli.json("--agent", "scout", "say", ...args);
  expect(await asScout("please note buy milk")).toMatchObject({ error: { code: "cancelled" } });
  const { receipt, data } = await asScout("please note buy tea", "--yes");
  expect(data).toMatchObject({ text: "buy tea" });
  expect((await cli.json("show", String(receipt.sequence))).data.input.actor).toEqual({ role: "agent", name: "scout" });
  expect((await asScout("list notes")).data.notes).toHaveLength(1);
});
