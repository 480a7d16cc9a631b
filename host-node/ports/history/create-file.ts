import { existsSync, realpathSync, statSync } from "node:fs";
import { rename } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { failure } from "../../../host-shared/base/errors/failure.ts";
import type { Bytes } from "../../../host-shared/base/values/json.ts";
import { OWNER_ONLY, syncPath } from "../folder/files.ts";
import { vaultLayout } from "../folder/layout.ts";
import { isWithin } from "../system/is-within.ts";
import { createPartialFile, type PartialFileOwner } from "../system/partial-file.ts";

/** A file that appears whole when its stream closes. Until then, and if it is aborted, what was at the path stays. */
export async function createFile(path: string, lister?: PartialFileOwner): Promise<WritableStream<Bytes>> {
  const unwritable = (error: Error): never => {
    const problem = (error as NodeJS.ErrnoException).code === "ENOENT" ? "its folder does not exist" : error.message;
    throw failure("file_unwritable", { path, problem });
  };
  const target = await targetOf(path).catch(unwritable);
  const {
    path: partial,
    file,
    discard,
  } = await createPartialFile(dirname(target), lister, OWNER_ONLY).catch(unwritable);

  const giveUp = (error: Error): Promise<never> => discard().then(() => unwritable(error));
  const publish = async (): Promise<void> => {
    await file.datasync();
    await rename(partial, target);
    await syncPath(dirname(target));
    await discard();
  };
  return new WritableStream({
    write: (chunk) => file.writeFile(chunk).catch(giveUp),
    close: () => publish().catch(giveUp),
    abort: discard,
  });
}

/** Follows links, so that it is their file that is replaced. */
async function targetOf(path: string): Promise<string> {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats && !stats.isFile()) throw new Error("it is not a regular file");
  const target = stats ? realpathSync(path) : join(realpathSync(dirname(resolve(path))), basename(path));
  if (isPartOfVault(target)) throw new Error("it is part of a vault");
  return target;
}

function isPartOfVault(file: string): boolean {
  for (let folder = dirname(file); folder !== dirname(folder); folder = dirname(folder)) {
    const { root: _, ...parts } = vaultLayout(folder);
    const isInside = Object.values(parts).some((part) => isWithin(file, part));
    if (isInside && existsSync(parts.log)) return true;
  }
  return false;
}
