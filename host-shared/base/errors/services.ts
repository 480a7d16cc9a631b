import type { Explanations } from "./error.ts";

/** Failures of what a host lends a vault: its model, its services and its signer. */
export const serviceErrors = {
  model_failed: ({ problem }: { problem: string }) =>
    `The model's endpoint ${problem}. Check model.url, model.name and model.key.`,
  // A tenant may be shown the rest, so they say nothing of what the embedder's code threw. That is the error's `cause`.
  service_missing: ({ service }: { service: string }) =>
    `There is no service ${JSON.stringify(service)}. Its host can offer one by that name, in the services of openVault.`,
  service_failed: ({ service }: { service: string }) => `The host's service ${JSON.stringify(service)} failed.`,
  signer_failed: ({ problem }: { problem: string }) => `The signer ${problem}.`,
} satisfies Explanations;
