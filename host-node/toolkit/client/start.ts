import { spawn } from "node:child_process";
import { closeSync, mkdirSync, openSync, readFileSync, realpathSync } from "node:fs";
import { CounterfoilError } from "../../../host-shared/base/errors/error.ts";
import type { ReplyError } from "../../../host-shared/catalog/envelope.ts";
import { installedFile } from "../../ports/system/installation.ts";
import { daemonFiles } from "./address.ts";

const V8_FLAGS = [
  // Room for a page to die young, from the first one on.
  "--min-semi-space-size=16",
  "--max-semi-space-size=16",
  // By default V8 lets dead pages pile up to twice the memory.
  "--heap-growing-percent=50",
  // Sized to the cores. On a small machine, the default four compiler threads crowd out the one that reads pages.
  "--v8-pool-size=0",
];

/** The one line that a starting daemon writes to its standard output. */
export type StartReport = { error?: ReplyError };

/**
 * Resolves once the daemon is listening, or has found another in its place. Rejects with what kept it from starting.
 * A `warm` one loads the web engine while it waits for the disk.
 */
export async function startDaemon(vault: string, { warm = false } = {}): Promise<void> {
  const log = openLog(vault);
  const args = [installedFile("daemon.js"), realpathSync.native(vault), ...(warm ? ["warm"] : [])];
  const child = spawn(process.execPath, [...V8_FLAGS, ...args], {
    cwd: "/",
    detached: true,
    stdio: ["ignore", "pipe", log],
  });
  closeSync(log);
  child.unref();

  const line = await new Promise<string | undefined>((resolve, reject) => {
    let said = "";
    child.on("error", reject).on("close", () => resolve(undefined));
    child.stdout?.setEncoding("utf8").on("data", (chunk) => {
      said += chunk;
      if (said.endsWith("\n")) resolve(said);
    });
  }).finally(() => child.stdout?.destroy());

  const report: StartReport | undefined = line && JSON.parse(line);
  if (!report) {
    const { log: path } = daemonFiles(vault);
    const tail = readFileSync(path, "utf8").slice(-800).trim();
    throw new CounterfoilError("daemon_failed", `The daemon stopped as it started. The end of ${path}:\n${tail}`);
  }
  if (report.error) throw new CounterfoilError(report.error.code, report.error.message, report.error);
}

function openLog(vault: string): number {
  const { folder, log } = daemonFiles(vault);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return openSync(log, "a", 0o600);
  } catch (error) {
    const message = `The vault at ${vault} cannot be opened: ${(error as Error).message}`;
    throw new CounterfoilError("vault_unavailable", message);
  }
}
