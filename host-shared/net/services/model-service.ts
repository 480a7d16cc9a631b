import type { CounterfoilError } from "../../base/errors/error.ts";
import { failure } from "../../base/errors/failure.ts";
import { utf8 } from "../../base/values/json.ts";
import type { Service } from "../../runtime/pipeline/service.ts";
import type { Transport, TransportRequest } from "../http/transport.ts";

/** An OpenAI-compatible endpoint. `url` is its base, such as `http://127.0.0.1:11434/v1`. */
export type ModelEndpoint = { url?: string; name?: string; key?: string; timeoutMs: number };

const MAX_ANSWER_BYTES = 256 * 1024;
const CUT_SHORT = ["length", "content_filter"];

/** Serves `model.complete`: `{ system, prompt }` gives `{ text }`. No error quotes the endpoint, which may echo the key. */
export function createModelService(endpoint: () => ModelEndpoint, transport: Transport): Service {
  return {
    async perform({ request }, scope) {
      const { url, name, key, timeoutMs } = endpoint();
      if (!url) throw failure("unsupported", { feature: "A model call", remedy: "Set model.url and model.name." });
      const { system, prompt } = (request ?? {}) as { system?: unknown; prompt?: unknown };
      if (typeof system !== "string" || typeof prompt !== "string") {
        throw failure("invalid_input", { path: "system and prompt", problem: "must be strings" });
      }
      const messages = [
        { role: "system", content: system },
        { role: "user", content: prompt },
      ];
      const timeout = AbortSignal.timeout(timeoutMs);
      const { status, body } = await post(transport, `${url.replace(/\/$/, "")}/chat/completions`, {
        headers: { "content-type": "application/json", ...(key ? { authorization: `Bearer ${key}` } : {}) },
        body: utf8(JSON.stringify({ model: name, messages })),
        signal: AbortSignal.any([scope.signal, timeout]),
      }).catch((error: CounterfoilError) => {
        scope.signal.throwIfAborted();
        if (timeout.aborted) throw failure("timeout", { what: "The model", ms: timeoutMs });
        const why = error.code === "network_error" ? ` (${error.data.problem})` : "";
        throw failure("model_failed", { problem: `could not be reached${why}` });
      });
      if (status !== 200) throw failure("model_failed", { problem: `answered with status ${status}` });
      if (body === undefined) {
        throw failure("limit_exceeded", { what: "The model's answer", limit: MAX_ANSWER_BYTES, unit: "bytes" });
      }
      const { text, finish } = completionOf(body);
      if (CUT_SHORT.includes(finish)) throw failure("model_failed", { problem: `cut its answer short (${finish})` });
      return { text: key ? text.replaceAll(key, "***") : text };
    },
    close: () => transport.close(),
  };
}

/** There is no body if it is over the limit. The operator named this address, so it may be private. */
async function post(
  transport: Transport,
  url: string,
  request: Pick<TransportRequest, "headers" | "body" | "signal">,
): Promise<{ status: number; body?: string }> {
  const whole = { ...request, url: new URL(url), named: true, method: "POST", onSend() {} };
  const { status, body, discard } = await transport.send(whole);
  const decoder = new TextDecoder();
  let text = "";
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > MAX_ANSWER_BYTES) {
      discard();
      return { status };
    }
    text += decoder.decode(chunk, { stream: true });
  }
  return { status, body: text };
}

function completionOf(body: string): { text: string; finish: string } {
  try {
    const [{ message, finish_reason: finish }] = JSON.parse(body).choices;
    return { text: message.content.toWellFormed(), finish };
  } catch {
    throw failure("model_failed", { problem: "did not answer with a chat completion" });
  }
}
