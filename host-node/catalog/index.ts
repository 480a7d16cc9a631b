// The one catalog. A feature declares its entries beside its code, and adds one line here. Help follows this order.

import { approvalEntries } from "../../host-shared/catalog/entries/approvals.ts";
import { authorityEntries } from "../../host-shared/catalog/entries/authority.ts";
import { dappEntries } from "../../host-shared/catalog/entries/dapps.ts";
import { operationEntries } from "../../host-shared/catalog/entries/operations.ts";
import { settingEntries } from "../../host-shared/catalog/entries/settings.ts";
import { stepEntries } from "../../host-shared/catalog/entries/steps.ts";
import { webEntries } from "../../host-shared/catalog/entries/web.ts";
import type { Entry } from "../../host-shared/catalog/entry.ts";
import { readMore } from "../../host-shared/catalog/parts.ts";
import { consoleCommand } from "../console/command.ts";
import { evidenceEntries } from "../evidence/entries.ts";
import { mailImportEntry } from "../mail/entry.ts";
import { providerEntries } from "../providers/entries.ts";
import { replyEntries } from "../replies/entries/index.ts";
import { skillsCommand } from "../skills/command.ts";
import type { Command, DaemonHost } from "./command.ts";
import { daemonEntries } from "./entries/daemon.ts";
import { decisionCommands } from "./entries/decisions.ts";
import { demoCommand } from "./entries/demo.ts";
import { doctorCommand } from "./entries/doctor.ts";
import { exportEntries } from "./entries/exports.ts";
import { installCommand } from "./entries/install.ts";
import { logCommands } from "./entries/log.ts";
import { sayEntries } from "./entries/say.ts";
import { settingCommands } from "./entries/settings.ts";
import { verifyEntries } from "./entries/verify.ts";

export const catalog: (Entry<DaemonHost> | Command)[] = [
  demoCommand,
  ...webEntries,
  ...authorityEntries,
  ...approvalEntries,
  ...decisionCommands,
  consoleCommand,
  ...settingCommands,
  ...settingEntries,
  installCommand,
  ...dappEntries,
  ...sayEntries,
  mailImportEntry,
  ...evidenceEntries,
  ...providerEntries,
  ...logCommands,
  ...stepEntries,
  ...exportEntries,
  ...verifyEntries,
  ...replyEntries,
  ...operationEntries,
  readMore,
  ...daemonEntries,
  skillsCommand,
  doctorCommand,
];

/** Those that the daemon serves. */
export const entries = catalog.filter((declared): declared is Entry<DaemonHost> => !("run" in declared));
