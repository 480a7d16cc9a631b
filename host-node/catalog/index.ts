// The one catalog. A feature declares its entries beside its code, and adds one line here. Help follows this order.

import { authorityEntries } from "../../host-shared/catalog/entries/authority.ts";
import { dappEntries } from "../../host-shared/catalog/entries/dapps.ts";
import { operationEntries } from "../../host-shared/catalog/entries/operations.ts";
import { stepEntries } from "../../host-shared/catalog/entries/steps.ts";
import { webEntries } from "../../host-shared/catalog/entries/web.ts";
import type { Entry } from "../../host-shared/catalog/entry.ts";
import { readMore } from "../../host-shared/catalog/parts.ts";
import type { Command, DaemonHost } from "./command.ts";
import { daemonEntries } from "./entries/daemon.ts";
import { exportEntries } from "./entries/exports.ts";
import { logCommands } from "./entries/log.ts";
import { verifyEntries } from "./entries/verify.ts";

export const catalog: (Entry<DaemonHost> | Command)[] = [
  ...webEntries,
  ...authorityEntries,
  ...dappEntries,
  ...logCommands,
  ...stepEntries,
  ...exportEntries,
  ...verifyEntries,
  ...operationEntries,
  readMore,
  ...daemonEntries,
];

/** Those that the daemon serves. */
export const entries = catalog.filter((declared): declared is Entry<DaemonHost> => !("run" in declared));
