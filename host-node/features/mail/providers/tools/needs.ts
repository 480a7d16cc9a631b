import type { Prerequisite } from "../../../../../host-shared/catalog/tool.ts";
import { failure } from "../../../../../host-shared/features/mail/errors.ts";
import type { ProvidersHost } from "../on-demand.ts";
import type { ProviderNeed } from "../status.ts";

/** For a tool that runs only while one of the vault's providers can do that. */
export const needsProvider = <Host extends ProvidersHost>(need: ProviderNeed): Prerequisite<Host> => ({
  remark: `It needs a [provider](providers.md) that can ${need}.`,
  async check({ cli, id }, { host }) {
    if (!(await host.providers.provides(need))) throw failure("provider_required", { action: cli?.route ?? id, need });
  },
});
