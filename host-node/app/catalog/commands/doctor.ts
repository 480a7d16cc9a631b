import { accessSync, constants, existsSync, statfsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import * as z from "zod/mini";
import { shellWord } from "../../../../host-shared/base/values/shell-word.ts";
import { count } from "../../../../host-shared/base/values/wording.ts";
import { failed } from "../../../../host-shared/catalog/envelope.ts";
import { nothing } from "../../../../host-shared/catalog/fields.ts";
import type { Review } from "../../../../host-shared/catalog/tools/approvals.ts";
import { vaultLayout } from "../../../ports/folder/layout.ts";
import { installedFile } from "../../../ports/system/installation.ts";
import { daemonFiles } from "../../../toolkit/client/address.ts";
import { command } from "../../../toolkit/command.ts";
import type { DoctorCheck, Finding } from "../../../toolkit/feature.ts";
import type { Invocation } from "../../../toolkit/invocation.ts";
import { features } from "../../features.ts";

const RECENT_MS = 7 * 86_400_000;
const LOW_SPACE = 100e6;
const FULL = 1e6;

const check = z.object({ name: z.string(), verdict: z.enum(["ok", "note", "fault"]), detail: z.string() });

const nearestFolder = (path: string): string => (existsSync(path) ? path : nearestFolder(dirname(path)));

function checkFolder({ vault }: Invocation): Finding {
  const folder = nearestFolder(vault);
  try {
    accessSync(`${folder}/.`, constants.R_OK | constants.W_OK | constants.X_OK);
  } catch {
    return ["fault", `${folder} is not a folder that you can write to. Choose another with --vault.`];
  }
  const layout = vaultLayout(vault);
  if (!existsSync(layout.log)) return ["ok", `${vault} will be made on first use.`];
  const exposed = [layout.private, daemonFiles(vault).folder].find(
    (path) => existsSync(path) && statSync(path).mode & 0o077,
  );
  return exposed ? ["fault", `Other users can look inside. Run: chmod -R go= ${shellWord(vault)}`] : ["ok", vault];
}

function freeBytes(vault: string): number {
  const { bavail, bsize } = statfsSync(nearestFolder(vault));
  return bavail * bsize;
}

function checkSpace({ vault }: Invocation): Finding {
  const bytes = freeBytes(vault);
  const free = `${Math.round(bytes / 1e6).toLocaleString("en")} MB free.`;
  return bytes < LOW_SPACE ? ["note", `${free} To make room: counterfoil prune --older-than 30d`] : ["ok", free];
}

async function checkHistory({ vault }: Invocation): Promise<Finding> {
  const { verify } = await import("../../../ports/history/open-history.ts");
  const { failure, steps } = await verify(vault, { quick: true });
  if (failure) return ["fault", `${failure.message} See counterfoil verify, and then counterfoil repair.`];
  return ["ok", `${count(steps, "step")} passed the quick check.`];
}

async function checkDaemon(invocation: Invocation): Promise<Finding> {
  const { pid, mode } = await invocation.ask<{ pid: number; mode: string }>("daemon.status");
  const remedy = freeBytes(invocation.vault) < FULL ? "It resumes once the disk has room." : "Run: counterfoil repair";
  if (mode === "safe_mode") return ["fault", `The vault is in safe mode, and takes no steps. ${remedy}`];
  if (mode === "read_only") return ["note", "The vault is read-only until its private/key is moved in."];
  return ["ok", `Process ${pid}, logging to ${daemonFiles(invocation.vault).log}`];
}

/** Follows the daemon's check, since opening is what finds a restore. */
async function checkRestore({ vault }: Invocation): Promise<Finding> {
  const { restore, recorded } = (await import("../../../ports/folder/marks.ts")).readMark(vaultLayout(vault)) ?? {};
  if (restore) return ["note", `The vault was restored or copied: ${restore.sign}. Its first step will record that.`];
  if (!recorded) return ["ok", "There is no sign of a restore or a copy."];
  const { step, time, missing } = recorded;
  const lost = missing ? `${count(missing, "later step")} went missing` : "Later steps may be missing";
  const detail = `The vault was restored or copied, as step ${step} records. ${lost}, so check before you retry a change. See: counterfoil log --from ${step}`;
  return [Date.now() - time < RECENT_MS ? "note" : "ok", detail];
}

async function checkApprovals(invocation: Invocation): Promise<Finding> {
  const { approvals } = await invocation.ask<{ approvals: Review[] }>("approval.list");
  return approvals.length > 0
    ? ["note", `${approvals.length} pending. See: counterfoil approvals`]
    : ["ok", "None is pending."];
}

/** MCP clients pass on few variables, so the line names everything in full. */
function mcpCommand({ vault }: Invocation): Finding {
  return ["ok", [process.execPath, installedFile("cli.js"), "mcp", "--vault", vault].map(shellWord).join(" ")];
}

export const doctorCommand = command({
  id: "doctor",
  summary: "Check the vault and its daemon, and say how to mend what is wrong.",
  cli: { route: "doctor" },
  input: nothing,
  output: z.object({ checks: z.array(check) }),
  role: "agent",
  risk: "read",
  replay: "safe",
  trust: "core",
  async run(_, invocation) {
    const ofVault = { History: checkHistory, Daemon: checkDaemon, Restore: checkRestore, Approvals: checkApprovals };
    for (const feature of features) Object.assign(ofVault, await feature.checks?.(invocation));
    const exists = existsSync(vaultLayout(invocation.vault).log);
    const wanted = { Vault: checkFolder, Disk: checkSpace, ...(exists ? ofVault : {}), "MCP command": mcpCommand };
    const checks: z.output<typeof check>[] = [];
    for (const [name, examine] of Object.entries<DoctorCheck>(wanted)) {
      const [verdict, detail] = await (async () => examine(invocation))().catch(
        (error): Finding => ["fault", failed(error).error.message],
      );
      if (!checks.some((earlier) => earlier.detail === detail)) checks.push({ name, verdict, detail });
    }
    const display = [
      { rows: checks.map(({ name, verdict, detail }) => [verdict === "fault" ? "FAULT" : verdict, name, detail]) },
    ];
    const fault = checks.find(({ verdict }) => verdict === "fault");
    if (!fault) return invocation.done({ checks }, display);
    return {
      ok: false,
      error: { code: "unhealthy", message: fault.detail, retryable: false },
      data: { checks },
      display,
    };
  },
});
