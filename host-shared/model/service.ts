import { failure } from "../errors/failure.ts";
import type { Service } from "../pipeline/service.ts";

/** An OpenAI-compatible endpoint. `url` is its base, such as `http://127.0.0.1:11434/v1`. */
export type ModelEndpoint = { url?: string; name?: string; key?: string; timeoutMs?: number };

const DEFAULT_TIMEOUT_MS = 30_000;
const MAX_ANSWER_BYTES = 256 * 1024;

/** Serves `model.complete`: `{ system, prompt }` gives `{ text }`. No error quotes the endpoint, which may echo the key. */
export function createModelService(endpoint: () => ModelEndpoint): Service {
  return {
    async perform({ request }, scope) {
      const { url, name, key, timeoutMs = DEFAULT_TIMEOUT_MS } = endpoint();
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
      const { status, body } = await fetch(`${url.replace(/\/$/, "")}/chat/completions`, {
        method: "POST",
        headers: { "content-type": "application/json", ...(key ? { authorization: `Bearer ${key}` } : {}) },
        body: JSON.stringify({ model: name, messages }),
        redirect: "error",
        signal: AbortSignal.any([scope.signal, timeout]),
      })
        .then(async (response) => ({ status: response.status, body: await readWithinLimit(response) }))
        .catch(() => {
          scope.signal.throwIfAborted();
          if (timeout.aborted) throw failure("timeout", { what: "The model", ms: timeoutMs });
          throw failure("model_failed", { problem: "could not be reached" });
        });
      if (status !== 200) throw failure("model_failed", { problem: `answered with status ${status}` });
      if (body === undefined) {
        throw failure("limit_exceeded", { what: "The model's answer", limit: MAX_ANSWER_BYTES, unit: "bytes" });
      }
      const text = contentOf(body);
      return { text: key ? text.replaceAll(key, "***") : text };
    },
  };
}

async function readWithinLimit({ body }: Response): Promise<string | undefined> {
  const reader = body?.getReader();
  const decoder = new TextDecoder();
  let text = "";
  let size = 0;
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
    size += chunk.value.length;
    if (size > MAX_ANSWER_BYTES) return void (await reader?.cancel());
    text += decoder.decode(chunk.value, { stream: true });
  }
  return text;
}

function contentOf(body: string): string {
  try {
    return JSON.parse(body).choices[0].message.content.toWellFormed();
  } catch {
    throw failure("model_failed", { problem: "did not answer with a chat completion" });
  }
}
