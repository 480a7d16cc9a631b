import { connect } from "node:net";
import fc from "fast-check";
import { expect, test } from "vitest";
import { loadTools } from "../../../host-node/app/catalog/index.ts";
import { encodeMessage } from "../../../host-node/ports/system/messages.ts";
import { readAddress } from "../../../host-node/toolkit/client/address.ts";
import { readInstallation } from "../../../host-node/toolkit/client/installation.ts";
import { PROTOCOL } from "../../../host-node/toolkit/client/protocol.ts";
import { cliOn, daemonClient } from "../../support/cli.ts";
import { anywhere, fuzz, mutated, oddValue, plant } from "./fuzz.ts";

const servedTools = await loadTools();

const agent = { name: "scout", pack: "admin" } as const;

async function runningDaemon() {
  const { vault } = cliOn();
  await daemonClient(vault).call({ entry: "intent.run", input: { action: "notes.add", payload: { text: "a" } } });
  return { address: readAddress(vault)!, client: daemonClient(vault, { agent, deadlineMs: 500 }) };
}

test("spoilt frames cost their own connection and nothing else", async () => {
  const { address, client } = await runningDaemon();
  const { vault, credentials, socket: path, pid } = address;
  // A later time of installation would ask the daemon to give way.
  const build = { ...readInstallation().build, installed: undefined };
  const terms = { protocol: PROTOCOL, build, deadlineMs: 500, frameBudget: 1024 };
  const messages = [
    { ...terms, vault, credential: credentials.standard, name: "a" },
    { id: 1, entry: "intent.run", input: { action: "notes.list" }, typed: { payload: "{}" }, reader: "model" },
    { cancel: 1 },
  ];
  const framed = (all: object[]) => Buffer.concat(all.map((message) => encodeMessage(message, 100)));
  const planted = fc
    .tuple(anywhere, oddValue)
    .map(([pick, odd]) => framed(plant(structuredClone(messages), pick, odd)));
  const property = fc.asyncProperty(fc.oneof(mutated(framed(messages)), planted), async (bytes) => {
    const socket = connect(path).on("error", () => {});
    await new Promise((resolve) => socket.resume().end(bytes).on("close", resolve));
    expect(await client.call({ entry: "intent.run", input: { action: "notes.list" } })).toMatchObject({ ok: true });
    expect(readAddress(vault)?.pid).toBe(pid);
  });
  await fuzz(property, 150);
});

test("no entry meets odd input with an internal error", async () => {
  const { client } = await runningDaemon();
  // An odd string can be a host's name, so the servedTools that take a URL are left to the wire's own tests.
  const local = servedTools.filter(({ id, role }) => role === "agent" && id !== "web.open");
  const value = fc.oneof(oddValue, fc.constantFrom("notes.add", "j1", "a1", "e1", "today", "\ud800", 1, 7));
  const request = fc.constantFrom(...local).chain(({ id, input }) => {
    const fields = fc.dictionary(fc.constantFrom("other", ...Object.keys(input.shape)), value, { maxKeys: 3 });
    const usual = { entry: fc.constant(id), input: fields, reader: fc.constantFrom("model", "person", "program") };
    const odd = { input: oddValue, typed: fc.oneof(fields, oddValue), idempotencyKey: oddValue, reader: oddValue };
    return fc.oneof(fc.record(usual), fc.record({ ...usual, ...odd }, { requiredKeys: ["entry"] }));
  });
  const property = fc.asyncProperty(request, async (sent) => {
    const reply = await client.call(sent as never);
    expect(reply.ok ? "" : reply.error.code).not.toMatch(/^(internal_error|daemon_)/);
  });
  await fuzz(property, 600);
});
