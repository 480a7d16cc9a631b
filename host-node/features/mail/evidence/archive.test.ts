import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { memoryVault } from "../../../../tests/support/memory-vault.ts";
import { messageNamed } from "../../../../tests/support/messages.ts";
import { evidenceOf } from "./index.ts";
import type { Evidence } from "./records/contract.ts";

async function everything(evidence: Evidence, step = 0, sources?: string[]) {
  const messages = [];
  for await (const message of evidence.since(step, sources)) messages.push(message);
  return messages;
}

test("a batch is one step, and adds nothing twice", async () => {
  const vault = await memoryVault();
  const evidence = await evidenceOf(vault);
  const heard = vi.fn();
  evidence.subscribe(heard);
  const [a, b, c] = [messageNamed("a"), messageNamed("b"), messageNamed("c")];
  const [first, second, third] = await Promise.all([
    evidence.add({ source: "one", messages: [a, b, a], position: { at: 1 }, complete: false }),
    evidence.add({ source: "two", messages: [b, c], complete: true }),
    evidence.add({ source: "one", messages: [c], position: { at: 2 }, complete: true }),
  ]);
  expect([first, second, third]).toMatchObject([
    { added: 2, duplicates: 1 },
    { added: 1, duplicates: 1, receipt: { sequence: first.receipt.sequence + 1 } },
    { added: 0, duplicates: 1 },
  ]);
  expect(heard).toHaveBeenCalledTimes(2);
  expect([await evidence.position("one"), await evidence.position("two")]).toEqual([{ at: 2 }, undefined]);
  expect((await everything(evidence)).map(({ subject }) => subject)).toEqual(["a", "b", "c"]);
  expect(await everything(evidence, first.receipt.sequence)).toMatchObject([{ subject: "c", source: "two" }]);
  expect(await everything(evidence, 0, ["one"])).toHaveLength(2);
  expect(await vault.verify()).toMatchObject({ ok: true });
});

test("a conversation is whole whatever the order of arrival, under every name that it has had", async () => {
  const chain = [0, 1, 2, 3, 4].map((n) =>
    messageNamed(`n${n}`, { time: n, references: n ? [`n${n - 1}@example.org`] : [] }),
  );
  const arrivals = fc.shuffledSubarray([...chain, messageNamed("other")], { minLength: 6 });
  const isThreaded = fc.asyncProperty(arrivals, async (messages) => {
    const evidence = await evidenceOf(await memoryVault());
    const names = new Set<string>();
    for (const message of messages) {
      await evidence.add({ source: "one", messages: [message], complete: true });
      for (const { subject, conversation } of await everything(evidence))
        if (subject !== "other") names.add(conversation);
    }
    for (const name of names) {
      expect((await evidence.conversation(name, 4)).map(({ subject }) => subject)).toEqual(["n1", "n2", "n3", "n4"]);
      expect(await evidence.conversation(name, 9)).toHaveLength(5);
    }
  });
  await fc.assert(isThreaded, { numRuns: 8 });
});

test("mail with no stated direction is outgoing if its sender's other mail is", async () => {
  const evidence = await evidenceOf(await memoryVault());
  const from = { address: "me@example.org" };
  const messages = [
    messageNamed("before", { from }),
    messageNamed("sent", { from, direction: "out" }),
    messageNamed("after", { from }),
    messageNamed("to myself", { from, direction: "in" }),
    messageNamed("another's"),
  ];
  await evidence.add({ source: "one", messages, complete: true });
  expect((await everything(evidence)).map(({ direction }) => direction)).toEqual(["out", "out", "out", "in", "in"]);
});

test("text that SQLite or JSON would cut is kept", async () => {
  const evidence = await evidenceOf(await memoryVault());
  const messages = [messageNamed("odd", { text: "a\0b \ud800 c", time: Number.NaN })];
  const { receipt } = await evidence.add({ source: "one", messages, complete: true });
  expect(await everything(evidence)).toMatchObject([{ text: "ab \ufffd c", time: receipt.timestamp }]);
});

test("an agent cannot add evidence, even with the grant, and no one can by running the action", async () => {
  const vault = await memoryVault();
  const evidence = await evidenceOf(vault);
  await vault.grant({ agent: "scout" }, ["evidence"]);
  const batch = { source: "one", messages: [messageNamed("a")], complete: true };
  await expect(evidence.add(batch, { actor: "scout" })).rejects.toMatchObject({ code: "permission_required" });
  await expect(vault.run("evidence.add", { batch: "0" })).rejects.toMatchObject({ code: "unsupported" });
  expect(await everything(evidence)).toEqual([]);
});
