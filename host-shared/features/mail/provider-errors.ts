import type { Explanations } from "../../base/errors/error.ts";

type Problem = { name: string; problem: string };

export const providerErrors = {
  provider_required: ({ action, need }: { action: string; need: string }) =>
    `${action} needs a running provider that can ${need}. To see the vault's: counterfoil provider status. ` +
    `To add one: counterfoil provider add-mail ADDRESS --imap HOST${need === "read" ? "" : " --smtp HOST"}`,
  provider_rejected: ({ name, problem }: Problem) => `The provider ${name} was not run. ${problem}`,
  provider_failed: ({ name, problem }: Problem) => `The provider ${name} ${problem}`,
} satisfies Explanations;
