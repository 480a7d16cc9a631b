import type { DoctorCheck, Finding } from "../../../toolkit/feature.ts";
import type { Invocation } from "../../../toolkit/invocation.ts";
import type { ProviderStatus } from "./status.ts";

export const providerChecks: Record<string, DoctorCheck> = { Providers: checkProviders };

async function checkProviders(invocation: Invocation): Promise<Finding> {
  const { providers } = await invocation.ask<{ providers: ProviderStatus[] }>("provider.status");
  const problems = providers.flatMap(({ problem }) => problem ?? []);
  if (problems.length > 0) return ["fault", problems.join(" ")];
  return ["ok", providers.map(({ name, state }) => `${name} is ${state}.`).join(" ") || "None has been added."];
}
