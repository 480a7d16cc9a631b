// The daemon's process. A client starts it with the vault's canonical path, and reads one line: a `StartReport`.

import { openSync } from "node:fs";
import { failed } from "../../host-shared/catalog/envelope.ts";
import { tryLock } from "../ports/system/lock.ts";
import { daemonFiles } from "../toolkit/client/address.ts";
import { readInstallation } from "../toolkit/client/installation.ts";
import type { StartReport } from "../toolkit/client/start.ts";

const DEFAULT_IDLE_SECONDS = 1800;

function report(outcome: StartReport): Promise<unknown> {
  // Whoever started it may have gone.
  process.stdout.on("error", () => {});
  return new Promise((resolve) => process.stdout.write(`${JSON.stringify(outcome)}\n`, resolve));
}

async function serve(path: string, warm: boolean): Promise<unknown> {
  // Before anything heavy is loaded, so that all but one of many racing starts end cheaply.
  if (!tryLock(openSync(daemonFiles(path).lock, "a", 0o600))) return report({});
  const { serveVault } = await import("../app/daemon/daemon.ts");
  const idleMs = 1000 * (Number(process.env.COUNTERFOIL_IDLE_SECONDS) || DEFAULT_IDLE_SECONDS);
  const starting = serveVault({ path, build: readInstallation().build, idleMs });
  const warming = warm
    ? [import("../../host-shared/web/service.ts"), import("../ports/transport/node-network.ts")]
    : [];
  const [daemon] = await Promise.all([starting, ...warming]);
  for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => daemon.stop());
  await report({});
  return daemon.stopped;
}

await serve(process.argv[2] as string, process.argv[3] === "warm").catch((error) => {
  console.error(new Date().toISOString(), error?.code ? error.message : error);
  return report({ error: failed(error).error });
});
process.exit();
