// Where a vault's consoles listen. It is kept in files, so that a daemon that starts later refuses them too.

import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { daemonFiles } from "../../toolkit/client/address.ts";

const folderOf = (vault: string): string => join(daemonFiles(vault).folder, "consoles");

export const originAt = (port: number | string): string => `http://127.0.0.1:${port}`;

/** Returns the function that takes it back. */
export function announceConsole(vault: string, port: number): () => void {
  const file = join(folderOf(vault), `${process.pid}-${port}`);
  mkdirSync(folderOf(vault), { recursive: true, mode: 0o700 });
  writeFileSync(file, "", { mode: 0o600 });
  return () => rmSync(file, { force: true });
}

/** A console that was killed leaves its file, and its port is free for others. */
export function consoleOrigins(vault: string): string[] {
  const folder = folderOf(vault);
  return (existsSync(folder) ? readdirSync(folder) : []).flatMap((name) => {
    const [, pid, port] = /^(\d+)-(\d+)$/.exec(name) ?? [];
    return port && isRunning(Number(pid)) ? originAt(port) : [];
  });
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
