import type { Explanations } from "./error.ts";

export const modelErrors = {
  model_failed: ({ problem }: { problem: string }) =>
    `The model's endpoint ${problem}. Check model.url, model.name and model.key.`,
} satisfies Explanations;
