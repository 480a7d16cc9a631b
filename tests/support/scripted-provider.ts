import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import type { Delivery, OutgoingMessage } from "../../host-node/features/mail/providers/contract/outbox.ts";
import type { PlainMessage, ProviderManifest } from "../../host-node/features/mail/providers/contract/provider.ts";
import { tempDir } from "./temp.ts";

/** Writes a provider's folder. `methods` is the text of its methods, beyond a plain hello, health and accounts. */
export function providerFolder(methods = "", manifest: Partial<ProviderManifest> = {}, preamble = "") {
  const path = join(tempDir(), "provider");
  const whole = { name: "Test", version: "1.0.0", protocol: { min: 1, max: 1 }, capabilities: [], ...manifest };
  const source = `${preamble}
    let setup;
    export default {
      hello: (given) => ((setup = given), { protocol: 1 }),
      health: () => ({ ok: true }),
      accounts: () => [{ id: "desk", addresses: ["desk@example.org"], canSend: true }],
      ${methods}
    };`;
  mkdirSync(path, { mode: 0o755 });
  writeFileSync(join(path, "manifest.json"), JSON.stringify(whole), { mode: 0o644 });
  writeFileSync(join(path, "index.js"), source, { mode: 0o644 });
  return path;
}

/**
 * A provider whose every answer comes from the test's own process, so that what it did outlasts a killed daemon.
 * Added as NAME, its source is `NAME/desk`, with the address desk@example.org.
 * @example const desk = await scriptedProvider(); await cli.json("provider", "add", "test", desk.path);
 */
export async function scriptedProvider(manifest: Partial<ProviderManifest> = {}) {
  const inbox: (string | PlainMessage)[] = [];
  const watchers: (() => void)[] = [];
  const script = {
    path: "",
    /** What the recipients got. */
    sent: [] as OutgoingMessage[],
    /** Takes a message as MIME text, or as fields. */
    receive(message: string | PlainMessage) {
      inbox.push(message);
      for (const wake of watchers.splice(0)) wake();
    },
    /** Replace these two to refuse, to hang, or to kill the daemon at that moment. */
    async send(message: OutgoingMessage): Promise<Delivery> {
      script.sent.push(message);
      return { status: "completed", proof: `sent ${message.messageId}` };
    },
    async reconcile(messageId: string): Promise<Delivery> {
      const wasSent = script.sent.some((message) => message.messageId === messageId);
      return wasSent
        ? { status: "completed", proof: `found ${messageId}` }
        : { status: "unknown", reason: "not found" };
    },
  };
  const answers: Record<string, (request: any) => unknown> = {
    read: ({ position = 0 }) => ({ messages: inbox.slice(position), position: inbox.length, complete: true }),
    wait: (known) =>
      known < inbox.length ? inbox.length : new Promise((resolve) => watchers.push(() => resolve(inbox.length))),
    send: ({ message }) => script.send(message),
    reconcile: ({ messageId }) => script.reconcile(messageId),
  };
  const server = createServer(async (request, response) => {
    try {
      response.end(JSON.stringify(await answers[request.url!.slice(1)]!(await json(request))));
    } catch {
      response.destroy();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());

  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  script.path = providerFolder(
    `async read(request) {
      const page = await ask("read", request);
      return { ...page, messages: page.messages.map((m) => (typeof m === "string" ? { mime: Buffer.from(m) } : m)) };
    },
    events(changed) {
      (async () => { for (let known = 0; ; changed()) known = await ask("wait", known); })();
    },
    send: (request) => ask("send", request),
    reconcile: (request) => ask("reconcile", request),`,
    { capabilities: ["read", "events", "send", "reconcile"], ...manifest },
    `const ask = async (what, body) => (await fetch("${origin}/" + what, { method: "POST", body: JSON.stringify(body) })).json();`,
  );
  return script;
}
