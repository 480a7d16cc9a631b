// An import is built in a folder inside its destination. Its writer locks a file there, so a killed one's can be told.

import { closeSync, mkdtempSync, openSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { tryLock } from "../system/lock.ts";
import { attempt } from "./files.ts";

const LOCK = "import.lock";

export function createStaging(root: string): { path: string; remove(): void } {
  removeAbandonedStaging(root);
  const path = mkdtempSync(join(root, "importing-"));
  const fd = openSync(join(path, LOCK), "wx");
  tryLock(fd);
  const remove = (): void => {
    closeSync(fd);
    rmSync(path, { recursive: true, force: true });
  };
  return { path, remove };
}

export function removeAbandonedStaging(root: string): void {
  for (const name of attempt(() => readdirSync(root)) ?? []) {
    const fd = /^importing-\w{6}$/.test(name) ? attempt(() => openSync(join(root, name, LOCK), "r+")) : undefined;
    if (fd === undefined) continue;
    const isAbandoned = attempt(() => tryLock(fd));
    closeSync(fd);
    if (isAbandoned) attempt(() => rmSync(join(root, name), { recursive: true }));
  }
}
