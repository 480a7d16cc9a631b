// The contract as tests, for any test runner. The provider is checked, loaded and confined as the daemon does it.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { realpath } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { Awaitable } from "../../../../host-shared/base/ports.ts";
import type { Json } from "../../../../host-shared/base/values/json.ts";
import type { IncomingMessage } from "../evidence/records/message.ts";
import { ProviderConnection } from "./connection.ts";
import type { OutgoingMessage } from "./contract/outbox.ts";
import type { Capability, Setup } from "./contract/provider.ts";
import { readCode } from "./pinned-code.ts";
import { readBatch } from "./sync.ts";

const PATIENCE_MS = 30_000;

export type Subject = Partial<Omit<Setup, "protocol">> & {
  /** The provider's folder. Without one, it is the built-in mail provider. */
  path?: string;
  /** For `read` and `events`: makes a message with this text arrive in its first account. */
  receive?(text: string): Awaitable<unknown>;
  /** For `send`: a test address, and the text of each message that has reached it. */
  recipient?: { address: string; delivered(): Awaitable<string[]> };
};

export type ContractTest = { name: string; run(): Promise<void> };

type Trial = Required<Pick<Subject, "receive" | "recipient">> & {
  account: string;
  provider: ProviderConnection;
  /** Another process of the same provider. */
  start(onChanged?: () => void): Promise<ProviderConnection>;
};

const TESTS: [needs: Capability[], name: string, run: (trial: Trial) => Promise<unknown>][] = [
  [[], "it starts, and is healthy", ({ provider }) => provider.checkHealth()],
  [
    [],
    "its accounts are the same after a restart",
    async ({ provider, start }) => assert.deepEqual(await (await start()).accounts(), await provider.accounts()),
  ],
  [
    ["read"],
    "a read with nothing new is empty, and keeps its position",
    async ({ provider, account }) => {
      const { position } = await readAll(provider, account);
      assert.deepEqual(await readAll(provider, account, position), { messages: [], position });
    },
  ],
  [
    ["read"],
    "a position outlasts a restart, and gives what is new once",
    async ({ provider, account, receive, start }) => {
      await receive(sampleText());
      const { position } = await readAll(provider, account);
      const texts = [sampleText(), sampleText()];
      for (const text of texts) await receive(text);
      const { messages } = await readAll(await start(), account, position);
      const expected = texts.sort().map((text) => ["in", text]);
      assert.deepEqual(messages.map(({ direction, text }) => [direction, text.trim()]).sort(), expected);
    },
  ],
  [
    ["read"],
    "reading again from a position gives the same messages",
    async ({ provider, account, receive }) => {
      const { position } = await readAll(provider, account);
      await receive(sampleText());
      const first = await readAll(provider, account, position);
      assert.equal(first.messages.length, 1);
      assert.deepEqual((await readAll(provider, account, position)).messages, first.messages);
    },
  ],
  [
    ["read", "events"],
    "a new message is announced",
    async ({ account, receive, start }) => {
      let isAnnounced = false;
      const watcher = await start(() => (isAnnounced = true));
      await watcher.call("events");
      await readAll(watcher, account);
      isAnnounced = false;
      await receive(sampleText());
      await until(() => isAnnounced, "No event came");
    },
  ],
  [
    ["send"],
    "a send completes, and arrives once",
    async (trial) => {
      const message = await sendSample(trial);
      assert.equal(await copiesOf(message, trial), 1);
    },
  ],
  [
    ["send", "reconcile"],
    "reconciling proves a send after a restart, and sends nothing",
    async (trial) => {
      const message = await sendSample(trial);
      const request = { account: trial.account, messageId: message.messageId };
      assert.equal((await (await trial.start()).call("reconcile", request)).status, "completed");
      assert.equal(await copiesOf(message, trial), 1);
      const part = { ...request, messageId: message.messageId.slice(1) };
      assert.notEqual((await trial.provider.call("reconcile", part)).status, "completed", "Part of an id matched");
    },
  ],
  [
    ["reconcile"],
    "reconciling finds no proof of what was never sent",
    async ({ provider, account }) => {
      const { status } = await provider.call("reconcile", { account, messageId: `${randomUUID()}@example.org` });
      assert.notEqual(status, "completed");
    },
  ],
];

/**
 * The tests for the capabilities that a provider declares. Run them one at a time, on an account kept for testing.
 * @example for (const { name, run } of await contractSuite({ path: "./chat", receive, recipient })) test(name, run);
 */
export async function contractSuite(subject: Subject): Promise<ContractTest[]> {
  const { path, settings = {}, secrets = {} } = subject;
  const name = "under test";
  const code = await readCode(name, path);
  const { capabilities } = code.manifest;
  assert(subject.receive || !capabilities.includes("read"), "A provider that reads needs `receive` to be tested");
  assert(subject.recipient || !capabilities.includes("send"), "A provider that sends needs `recipient` to be tested");
  const folder = subject.folder && (await realpath(subject.folder));

  async function attempt(run: (trial: Trial) => Promise<unknown>): Promise<void> {
    const started: ProviderConnection[] = [];
    async function start(onChanged?: () => void): Promise<ProviderConnection> {
      const connection = new ProviderConnection(code, { name, hash: code.hash, settings, secrets, folder }, onChanged);
      started.push(connection);
      await connection.hello();
      return connection;
    }
    try {
      const provider = await start();
      const [account] = await provider.accounts();
      assert(account, "It has no account");
      await run({ ...(subject as Required<Subject>), account: account.id, provider, start });
    } finally {
      await Promise.all(started.map((connection) => connection.close()));
    }
  }
  const relevant = TESTS.filter(([needs]) => needs.every((capability) => capabilities.includes(capability)));
  return relevant.map(([, name, run]) => ({ name, run: () => attempt(run) }));
}

const sampleText = (): string => `Grüße, 你好 ${randomUUID()}`;

async function readAll(
  provider: ProviderConnection,
  account: string,
  position?: Json,
): Promise<{ messages: IncomingMessage[]; position: Json }> {
  const messages: IncomingMessage[] = [];
  for (;;) {
    const batch = await readBatch(provider, account, position);
    messages.push(...batch.messages);
    position = batch.position;
    if (batch.complete) return { messages, position };
  }
}

async function sendSample(trial: Trial): Promise<OutgoingMessage> {
  const message = {
    messageId: `${randomUUID()}@example.org`,
    to: { address: trial.recipient.address },
    subject: "Contract test",
    text: sampleText(),
    references: [],
    time: Date.now(),
  };
  const delivery = await trial.provider.call("send", { account: trial.account, message });
  assert.equal(delivery.status, "completed", JSON.stringify(delivery));
  await until(async () => (await copiesOf(message, trial)) > 0, "The message did not arrive");
  return message;
}

async function copiesOf({ text }: OutgoingMessage, { recipient }: Trial): Promise<number> {
  return (await recipient.delivered()).filter((delivered) => delivered.includes(text)).length;
}

async function until(holds: () => Awaitable<boolean>, otherwise: string): Promise<void> {
  for (const end = Date.now() + PATIENCE_MS; !(await holds()); await sleep(50)) assert(Date.now() < end, otherwise);
}
