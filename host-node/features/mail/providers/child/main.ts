// A provider's process. It is given the provider's source on its channel, and reads no file.

import { Socket } from "node:net";
import { encodeMessage, readMessages } from "../../../../ports/system/messages.ts";
import type { Provider } from "../contract/provider.ts";
import { evaluate } from "./evaluate.ts";
import { CHANNEL_FD, type FromChild, type Load, MAX_ANSWER, type ToChild } from "./messages.ts";

const channel = new Socket({ fd: CHANNEL_FD });
let provider: Provider;

const tell = (message: FromChild, done?: () => void): unknown =>
  channel.write(encodeMessage(message, MAX_ANSWER), done);
const wordsOf = (thrown: unknown): string => String(Object(thrown).message ?? thrown);

async function load({ source, capabilities, setup }: Load): Promise<unknown> {
  provider = Object(await evaluate(source));
  const methods = ["hello", "health", "accounts", ...capabilities] as const;
  const missing = methods.find((method) => typeof provider[method] !== "function");
  if (missing) throw new Error(`The default export of index.js has no method ${missing}`);
  return provider.hello(setup);
}

async function perform({ method, request }: ToChild): Promise<unknown> {
  if (method === "hello") return load(request as Load);
  if (method === "events") return void (await provider.events?.(() => tell({ changed: true })));
  return provider[method]?.(request as never);
}

function withBytesAsText(value: unknown): unknown {
  if (value instanceof Uint8Array) return { base64: Buffer.from(value).toString("base64") };
  if (Array.isArray(value)) return value.map(withBytesAsText);
  if (typeof value !== "object" || value === null || "toJSON" in value) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, withBytesAsText(member)]));
}

process.on("uncaughtException", (thrown) => tell({ crashed: wordsOf(thrown) }, () => process.exit(1)));
readMessages<ToChild>(
  channel,
  () => Number.POSITIVE_INFINITY,
  (call) =>
    perform(call)
      .then((answer) => tell({ id: call.id, answer: withBytesAsText(answer) ?? null }))
      .catch((thrown) => tell({ id: call.id, thrown: wordsOf(thrown) })),
);
