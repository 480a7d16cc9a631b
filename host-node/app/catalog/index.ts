// The one catalog: the app's tools and commands, and those of its features.

import { readMore } from "../../../host-shared/catalog/parts.ts";
import type { Tool } from "../../../host-shared/catalog/tool.ts";
import { approvalTools } from "../../../host-shared/catalog/tools/approvals.ts";
import { authorityTools } from "../../../host-shared/catalog/tools/authority.ts";
import { dappTools } from "../../../host-shared/catalog/tools/dapps.ts";
import { operationTools } from "../../../host-shared/catalog/tools/operations.ts";
import { permitTools } from "../../../host-shared/catalog/tools/permits.ts";
import { settingTools } from "../../../host-shared/catalog/tools/settings.ts";
import { stepTools } from "../../../host-shared/catalog/tools/steps.ts";
import { webTools } from "../../../host-shared/catalog/tools/web.ts";
import { type Command, isTool } from "../../toolkit/command.ts";
import { consoleCommand } from "../console/command.ts";
import { features } from "../features.ts";
import { skillsCommand } from "../skills/command.ts";
import { type DaemonHost, daemonTools } from "./commands/daemon.ts";
import { decisionCommands } from "./commands/decisions.ts";
import { demoCommand } from "./commands/demo.ts";
import { doctorCommand } from "./commands/doctor.ts";
import { exportTools } from "./commands/exports.ts";
import { installCommand } from "./commands/install.ts";
import { logCommands } from "./commands/log.ts";
import { sayTools } from "./commands/say.ts";
import { settingCommands } from "./commands/settings.ts";
import { verifyTools } from "./commands/verify.ts";

/** Help follows this order. */
export async function loadCatalog(): Promise<(Tool<DaemonHost> | Command)[]> {
  const ofFeatures = await Promise.all(features.map((feature) => feature.catalog?.() ?? []));
  return [
    demoCommand,
    ...webTools,
    ...authorityTools,
    ...permitTools,
    ...approvalTools,
    ...decisionCommands,
    consoleCommand,
    ...settingCommands,
    ...settingTools,
    installCommand,
    ...dappTools,
    ...sayTools,
    ...ofFeatures.flat(),
    ...logCommands,
    ...stepTools,
    ...exportTools,
    ...verifyTools,
    ...operationTools,
    readMore,
    ...daemonTools,
    skillsCommand,
    doctorCommand,
  ];
}

/** What the daemon serves. */
export async function loadTools(): Promise<Tool<DaemonHost>[]> {
  return (await loadCatalog()).filter(isTool);
}
