// The few ways in which the store touches files. Only waiting for the disk leaves this thread.

import {
  closeSync,
  fdatasync,
  fstatSync,
  fsync,
  mkdirSync,
  openSync,
  read,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname } from "node:path";
import type { ByteSource } from "../../../host-shared/base/frames.ts";
import type { Bytes } from "../../../host-shared/base/values/json.ts";

export const OWNER_ONLY = 0o600;

export function syncData(fd: number): Promise<void> {
  return new Promise((resolve, reject) => fdatasync(fd, (error) => (error ? reject(error) : resolve())));
}

/** Makes a file, or the names in a folder, durable. */
export async function syncPath(path: string): Promise<void> {
  const fd = openSync(path, "r");
  return new Promise<void>((resolve, reject) => fsync(fd, (error) => (error ? reject(error) : resolve()))).finally(() =>
    closeSync(fd),
  );
}

/** Creates a folder and its missing parents, durably and for the owner alone. */
export async function makeFolder(path: string): Promise<void> {
  const first = mkdirSync(path, { recursive: true, mode: 0o700 });
  for (let made = path; first !== undefined && made.length >= first.length; made = dirname(made))
    await syncPath(dirname(made));
}

/** Makes the contents durable. The name is not, until its folder is synced. */
export async function writeSynced(path: string, data: Uint8Array | string): Promise<void> {
  const fd = openSync(path, "w", OWNER_ONLY);
  try {
    writeFileSync(fd, data);
    await syncData(fd);
  } catch (error) {
    // Half a file is of no use, and the disk may need its room.
    rmSync(path, { force: true });
    throw error;
  } finally {
    closeSync(fd);
  }
}

/** After a crash the file has its old contents or its new ones. */
export async function replaceFile(path: string, data: Uint8Array | string): Promise<void> {
  await writeSynced(`${path}.new`, data);
  renameSync(`${path}.new`, path);
  await syncPath(dirname(path));
}

export function readIfPresent(path: string): Promise<Buffer<ArrayBuffer> | undefined> {
  return readFile(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT") throw error;
    return undefined;
  }) as Promise<Buffer<ArrayBuffer> | undefined>;
}

/** An open file, up to the size that it has now. */
export function fileSource(fd: number, size: number = fstatSync(fd).size): ByteSource {
  return {
    size,
    read: (offset, length) =>
      new Promise<Bytes>((resolve, reject) => {
        const buffer = Buffer.allocUnsafeSlow(Math.max(0, Math.min(length, size - offset)));
        read(fd, buffer, 0, buffer.length, offset, (error, count) => {
          if (error) reject(error);
          else resolve(new Uint8Array(buffer.buffer as ArrayBuffer, 0, count));
        });
      }),
  };
}

/** Returns undefined if the task throws. */
export function attempt<Value>(task: () => Value): Value | undefined {
  try {
    return task();
  } catch {
    return undefined;
  }
}
