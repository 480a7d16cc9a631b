import { spawn } from "node:child_process";
import { closeSync, mkdirSync, openSync, readFileSync, realpathSync } from "node:fs";
import type { Failure } from "../../host-shared/catalog/envelope.ts";
import { CounterfoilError } from "../../host-shared/errors/error.ts";
import { daemonFiles } from "./address.ts";
import { installedFile } from "./installation.ts";

/** A small young generation costs a page a few per cent of its time, and saves the daemon a third of its memory. */
const V8_FLAGS = ["--max-semi-space-size=4"];

/** The one line that a starting daemon writes to its standard output. `taken`: another daemon has the vault. */
export type StartReport = { ready: true } | { taken: true } | { error: Failure };

/** Resolves once the daemon is listening, or has found another in its place. Rejects with what kept it from starting. */
export async function startDaemon(vault: string): Promise<"ready" | "taken"> {
  const log = openLog(vault);
  const child = spawn(process.execPath, [...V8_FLAGS, installedFile("daemon.js"), realpathSync.native(vault)], {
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
  if ("error" in report) throw new CounterfoilError(report.error.code, report.error.message, report.error);
  return "ready" in report ? "ready" : "taken";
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
