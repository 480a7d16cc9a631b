// How a client finds a vault's daemon: through a file in the vault, so that no variable and no path length matters.

import { lstatSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Pack } from "../../../host-shared/catalog/packs.ts";

export type Address = {
  /** The canonical path of the vault that it serves. A copy of the folder holds another vault's address. */
  vault: string;
  socket: string;
  pid: number;
  /** The operator's, and an agent's for each pack. New with each daemon. */
  credentials: Record<"operator" | Pack, string>;
};

export function daemonFiles(vault: string): Record<"folder" | "address" | "log" | "lock", string> {
  const folder = join(vault, "daemon");
  return { folder, address: join(folder, "address"), log: join(folder, "log"), lock: join(folder, "lock") };
}

/** Undefined unless it is this vault's, and its socket lies in a folder that is this user's alone. */
export function readAddress(vault: string): Address | undefined {
  try {
    const address: Address = JSON.parse(readFileSync(daemonFiles(vault).address, "utf8"));
    // After a reboot, another user could have made a folder with the name that a killed daemon left here.
    const folder = lstatSync(dirname(address.socket));
    const isPrivate = folder.isDirectory() && folder.uid === process.geteuid?.() && (folder.mode & 0o077) === 0;
    return isPrivate && address.vault === realpathSync.native(vault) ? address : undefined;
  } catch {
    return undefined;
  }
}
