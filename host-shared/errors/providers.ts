import type { Explanations } from "./error.ts";

type Problem = { name: string; problem: string };

export const providerErrors = {
  provider_rejected: ({ name, problem }: Problem) => `The provider ${name} was not run. ${problem}`,
  provider_failed: ({ name, problem }: Problem) => `The provider ${name} ${problem}`,
} satisfies Explanations;
