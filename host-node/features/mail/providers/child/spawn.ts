import type { ChildProcess } from "node:child_process";
import type { Socket } from "node:net";
import { installedFile } from "../../../../ports/system/installation.ts";
import { spawnGuarded } from "../../../../toolkit/child/guarded.ts";
import { CHANNEL_FD } from "./messages.ts";

const HEAP_MB = 512;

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
  const child = spawnGuarded("counterfoil-provider", command, {
    cwd: "/",
    env: {},
    stdio: ["ignore", "ignore", "ignore", "pipe"],
  });
  return { process: child, channel: child.stdio[CHANNEL_FD] as Socket };
}
