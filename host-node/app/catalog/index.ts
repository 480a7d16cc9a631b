// The one catalog. A feature declares its entries beside its code, and adds one line here. Help follows this order.

import { readMore } from "../../../host-shared/catalog/parts.ts";
import type { Tool } from "../../../host-shared/catalog/tool.ts";
import { approvalTools } from "../../../host-shared/catalog/tools/approvals.ts";
import { authorityTools } from "../../../host-shared/catalog/tools/authority.ts";
import { dappTools } from "../../../host-shared/catalog/tools/dapps.ts";
import { operationTools } from "../../../host-shared/catalog/tools/operations.ts";
import { settingTools } from "../../../host-shared/catalog/tools/settings.ts";
import { stepTools } from "../../../host-shared/catalog/tools/steps.ts";
import { webTools } from "../../../host-shared/catalog/tools/web.ts";
import { evidenceTools } from "../../features/mail/evidence/tools.ts";
import { mailImportTool } from "../../features/mail/import/tool.ts";
import { providerTools } from "../../features/mail/providers/tools/providers.ts";
import { replyTools } from "../../features/mail/replies/tools/index.ts";
import type { Command, DaemonHost } from "../../toolkit/command.ts";
import { consoleCommand } from "../console/command.ts";
import { skillsCommand } from "../skills/command.ts";
import { daemonTools } from "./commands/daemon.ts";
import { decisionCommands } from "./commands/decisions.ts";
import { demoCommand } from "./commands/demo.ts";
import { doctorCommand } from "./commands/doctor.ts";
import { exportTools } from "./commands/exports.ts";
import { installCommand } from "./commands/install.ts";
import { logCommands } from "./commands/log.ts";
import { sayTools } from "./commands/say.ts";
import { settingCommands } from "./commands/settings.ts";
import { verifyTools } from "./commands/verify.ts";

export const catalog: (Tool<DaemonHost> | Command)[] = [
  demoCommand,
  ...webTools,
  ...authorityTools,
  ...approvalTools,
  ...decisionCommands,
  consoleCommand,
  ...settingCommands,
  ...settingTools,
  installCommand,
  ...dappTools,
  ...sayTools,
  mailImportTool,
  ...evidenceTools,
  ...providerTools,
  ...logCommands,
  ...stepTools,
  ...exportTools,
  ...verifyTools,
  ...replyTools,
  ...operationTools,
  readMore,
  ...daemonTools,
  skillsCommand,
  doctorCommand,
];

/** Those that the daemon serves. */
export const entries = catalog.filter((declared): declared is Tool<DaemonHost> => !("run" in declared));
