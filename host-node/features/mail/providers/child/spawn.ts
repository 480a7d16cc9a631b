import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { installedFile } from "../../../../ports/system/installation.ts";
import { CHANNEL_FD } from "./messages.ts";

const LIFELINE_FD = 4;
const HEAP_MB = 512;

/**
 * A shell beside the provider waits for the lifeline to close, and then kills the process group that the two make up.
 * So even a provider in an endless loop ends with the daemon, however the daemon ends.
 */
const GUARDED = `(read _ <&${LIFELINE_FD}; kill -KILL 0) ${CHANNEL_FD}<&- & unset PWD; exec "$@" ${LIFELINE_FD}<&-`;

/** Node renamed the first of these, and later put the network under it. */
const PERMISSION_FLAGS = ["--experimental-permission", "--permission", "--allow-net"].filter((flag) =>
  process.allowedNodeEnvironmentFlags.has(flag),
);

export type SpawnedProvider = { process: ChildProcess; channel: Socket };

/** Its output is discarded, since a provider may print a secret. */
export function spawnChild(folder?: string): SpawnedProvider {
  const main = installedFile("provider-process.cjs");
  const files = folder ? [`--allow-fs-read=${folder}`, `--allow-fs-write=${folder}`] : [];
  const flags = [...PERMISSION_FLAGS, `--allow-fs-read=${main}`, ...files, "--experimental-vm-modules"];
  const command = [process.execPath, ...flags, `--max-old-space-size=${HEAP_MB}`, main];
  const child = spawn("/bin/sh", ["-c", GUARDED, "counterfoil-provider", ...command], {
    cwd: "/",
    env: {},
    detached: true,
    stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
  });
  child.on("exit", () => child.stdio[LIFELINE_FD]?.destroy());
  return { process: child, channel: child.stdio[CHANNEL_FD] as Socket };
}
