import type { Explanations } from "./error.ts";

/** A tenant may be shown these, so they say nothing of what the embedder's code threw. That is the error's `cause`. */
export const embeddingErrors = {
  service_missing: ({ service }: { service: string }) =>
    `There is no service ${JSON.stringify(service)}. Its host can offer one by that name, in the services of openVault.`,
  service_failed: ({ service }: { service: string }) => `The host's service ${JSON.stringify(service)} failed.`,
  signer_failed: ({ problem }: { problem: string }) => `The signer ${problem}.`,
} satisfies Explanations;
