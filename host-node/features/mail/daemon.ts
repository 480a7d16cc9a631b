// All that a daemon loads of mail as it starts: the declarations, and two switches for the rest.

import type { DaemonPart, DaemonPorts } from "../../toolkit/feature.ts";
import { evidenceTools } from "./evidence/tools.ts";
import { mailImportTool } from "./import/tool.ts";
import { ProvidersOnDemand } from "./providers/on-demand.ts";
import { providerTools } from "./providers/tools/providers.ts";
import { type RepliesHost, ReplySwitch } from "./replies/switch.ts";
import { replyTools } from "./replies/tools/index.ts";

export const mailCatalog = [mailImportTool, ...evidenceTools, ...providerTools, ...replyTools];

export function mailInDaemon(ports: DaemonPorts): DaemonPart<RepliesHost> {
  const providers = new ProvidersOnDemand(ports.vault, ports.store.private);
  const replies = new ReplySwitch({ ...ports, providers });
  return {
    host: { providers, replies },
    service: replies,
    start: () => replies.startIfArmed(),
    isBusy: () => providers.isWatching || replies.isArmed,
    stop: () => replies.stop(),
    close: () => providers.close(),
  };
}
