// A file is written under a hidden name until it is whole. A kill leaves that name behind, so the vault lists it first.

import { randomUUID } from "node:crypto";
import { constants } from "node:fs";
import { type FileHandle, open, readdir, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { isDiskFull } from "../../../host-shared/base/errors/disk-full.ts";
import type { OpenStore } from "../../../host-shared/base/ports.ts";
import { Queues } from "../../../host-shared/runtime/pipeline/queues.ts";
import { tryLock } from "./lock.ts";

const STORED_AS = "partial-files";
const PARTIAL = /^\.counterfoil-[\da-f-]{36}(\.partial)?$/;

/** The vault that lists a partial file. */
export type PartialFileOwner = Pick<OpenStore, "private" | "room">;

export type PartialFile = { path: string; file: FileHandle; discard(): Promise<void> };

const queues = new WeakMap<PartialFileOwner["private"], Queues>();

/** Its writer holds a lock on it, which ends with that process. Call `discard` once it has its real name, too. */
export async function createPartialFile(
  folder: string,
  lister?: PartialFileOwner,
  mode?: number,
): Promise<PartialFile> {
  await clearAbandoned(folder);
  const path = join(folder, `.counterfoil-${randomUUID()}.partial`);
  const unlist = (): Promise<void> => updateList(lister, async (paths) => paths.filter((each) => each !== path));
  await updateList(lister, async (paths) => [...paths, path]);
  const file = await open(path, "wx", mode).catch((error) => unlist().then(() => Promise.reject(error)));
  tryLock(file.fd);
  const discard = async (): Promise<void> => {
    await rm(path, { force: true }).finally(() => file.close());
    await unlist();
  };
  return { path, file, discard };
}

/** Removes what the vault's killed writers left. One that cannot be removed now stays listed. */
export function removeListedPartials(lister: PartialFileOwner): Promise<void> {
  return updateList(lister, async (paths) => {
    const isGone = (error: NodeJS.ErrnoException): boolean => error.code === "ENOENT";
    const gone = await Promise.all(paths.map((path) => removeIfFree(path, 0).catch(isGone)));
    return paths.filter((_, i) => !gone[i]);
  });
}

/** Removes what any vault left in a folder. An empty one may be about to be locked, and is left to its own vault. */
export async function clearAbandoned(folder: string): Promise<void> {
  const names = await readdir(folder).catch(() => []);
  await Promise.allSettled(names.map((name) => removeIfFree(join(folder, name), 1)));
}

async function removeIfFree(path: string, leastBytes: number): Promise<boolean> {
  if (!PARTIAL.test(basename(path))) return true;
  const file = await open(path, constants.O_WRONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const isAbandoned = (await file.stat()).size >= leastBytes && tryLock(file.fd);
    if (isAbandoned) await rm(path);
    return isAbandoned;
  } finally {
    await file.close();
  }
}

/** A vault that cannot be written to must still export, so a failure is passed over. */
async function updateList(
  lister: PartialFileOwner | undefined,
  change: (paths: string[]) => Promise<string[]>,
): Promise<void> {
  if (!lister) return;
  const { private: store, room } = lister;
  const queue = queues.get(store) ?? new Queues();
  queues.set(store, queue);
  const update = async (): Promise<void> => {
    const stored = await store.get(STORED_AS);
    const paths = await change(JSON.parse(stored ?? "[]"));
    const text = paths.length > 0 ? JSON.stringify(paths) : undefined;
    if (text !== stored) await store.set(STORED_AS, text);
  };
  const retry = (error: unknown): Promise<void> | undefined =>
    isDiskFull(error) && room?.release() ? update() : undefined;
  await queue.inTurn(STORED_AS, () => update().catch(retry)).catch(() => {});
}
