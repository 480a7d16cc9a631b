// The AI SDK's mock model, for ai-sdk.ts. It calls both tools, and then answers.

import { MockLanguageModelV3 } from "ai/test";

const usage = {
  inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 0, text: 0, reasoning: 0 },
};

const call = (toolName: string, input: object) =>
  ({ type: "tool-call", toolCallId: toolName, toolName, input: JSON.stringify(input) }) as const;

export const mockModel = new MockLanguageModelV3({
  async doGenerate({ prompt }) {
    const hasResults = prompt.at(-1)?.role === "tool";
    return {
      content: hasResults
        ? [{ type: "text", text: "It is 3.5 degrees. Your refund awaits approval." }]
        : [call("weather", { latitude: 52.52 }), call("refund", { euros: 19.99 })],
      finishReason: { unified: hasResults ? "stop" : "tool-calls", raw: undefined },
      usage,
      warnings: [],
    };
  },
});
