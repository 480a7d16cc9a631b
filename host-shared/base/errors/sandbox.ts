import type { Explanations } from "./error.ts";

export const sandboxErrors = {
  dapp_error: ({ message }: { message: string }) => message,
  dapp_stalled: () => "The dApp is waiting for a promise that nothing can settle. Await only calls on ctx.",
  dapp_crashed: () => "The dApp crashed the JavaScript engine in its sandbox. Nothing else was affected.",
  invalid_dapp: ({ dappId, problem }: { dappId: string; problem: string }) => `The dApp ${dappId} ${problem}.`,
  invalid_output: ({ path, problem }: { path: string; problem: string }) =>
    `The dApp broke its own output schema: ${path} ${problem}.`,
} satisfies Explanations;
