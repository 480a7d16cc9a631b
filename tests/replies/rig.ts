import { expect, vi } from "vitest";
import type { PlainMessage } from "../../host-node/features/mail/providers/contract/provider.ts";
import { cliOn, daemonClient } from "../support/cli.ts";
import { scriptedProvider } from "../support/scripted-provider.ts";
import { testServer } from "../support/test-server.ts";

export const OWNER = "desk@example.org";
export const BUYER = "buyer@example.net";

export const eventually = <Value>(check: () => Value | Promise<Value>) =>
  vi.waitFor(check, { timeout: 30_000, interval: 40 });

const choiceOf = (content: string | { cut: string }) =>
  typeof content === "string"
    ? { message: { content }, finish_reason: "stop" }
    : { message: { content: content.cut }, finish_reason: "length" };

/** A loopback model. `answer` may be replaced, and `prompts` holds what it was shown. */
export async function mockModel() {
  const model = {
    url: "",
    prompts: [] as string[],
    answer: async (_prompt: string): Promise<string | number | { cut: string }> => "Thank you.",
  };
  const server = await testServer(async ({ body }, response) => {
    model.prompts.push(body.toString());
    const content = await model.answer(body.toString());
    if (typeof content === "number") response.writeHead(content).end();
    else response.end(JSON.stringify({ choices: [choiceOf(content)] }));
  });
  return Object.assign(model, { url: server.origin });
}

/** The operator's calls to a vault's daemon. */
export function operatorOn(cli = cliOn()) {
  const client = daemonClient(cli.vault);
  const call = (entry: string, input: any = {}): Promise<any> => client.call({ entry, input });
  async function ask(entry: string, input: any = {}) {
    const reply = await call(entry, input);
    if (!reply.ok) throw new Error(`${entry}: ${reply.error.message}`);
    return reply.data;
  }
  /** Waits until the round matches, and returns it. */
  const round = (id: string, expected: object) =>
    eventually(async () => {
      const view = await ask("reply.show", { round: id });
      expect(view).toMatchObject(expected);
      return view;
    });
  const pending = (id: string) => round(id, { approval: expect.any(String) });
  const approve = async (id: string) =>
    ask("approval.decide", { id: (await pending(id)).approval, decision: "approve", by: "tester" });
  const arm = (terms: object = {}) => ask("reply.arm", { senders: [BUYER], quiet: "0", cooldown: "0", ...terms });
  return { cli, client, call, ask, round, pending, approve, arm };
}

/** A daemon with a scripted provider and a mock model. */
export async function replyRig(cli = cliOn(), manifest = {}) {
  const [desk, model] = [await scriptedProvider(manifest), await mockModel()];
  const operator = operatorOn(cli);
  await operator.ask("config.set", { key: "model.url", value: model.url });
  expect(await cli.json("provider", "add", "test", desk.path)).toMatchObject({ ok: true });

  /** A message whose id is its name arrives, by default from the buyer. */
  function mail(name: string, fields: Partial<PlainMessage> = {}) {
    const parties = { from: { address: BUYER }, to: [{ address: OWNER }] };
    const words = { subject: `About ${name}`, text: `The text of ${name}.` };
    desk.receive({
      messageId: `${name}@example.net`,
      direction: "in",
      time: Date.now(),
      ...parties,
      ...words,
      ...fields,
    });
  }
  return { ...operator, desk, model, mail };
}

export const following = (...names: string[]) => ({ references: names.map((name) => `${name}@example.net`) });
export const byOwner = (to = BUYER) => ({ direction: "out" as const, from: { address: OWNER }, to: [{ address: to }] });
