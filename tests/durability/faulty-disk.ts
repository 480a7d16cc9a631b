// Faults at the file system's boundary, under the real folder store, without the cost of a process for each.

import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { onTestFinished } from "vitest";

const NEEDS_NO_ROOM = ["renameSync", "fdatasync", "fsync", "mkdirSync"];
const systemError = (code: string) => Object.assign(new Error(`${code}: injected`), { code });

/**
 * After `calls` more changes to files, the disk `kills` or `fills`. A kill tears that write and lets no later one through,
 * not even to clean up. A full disk under `root` takes only as many bytes as are freed on it.
 */
export function faultyDisk(root: string) {
  const real = { ...fs };
  const promised = { ...fs.promises };
  const paths = new Map<number, string>();
  let planned: { fault: "kills" | "fills"; calls: number } | undefined;
  let free = Number.POSITIVE_INFINITY;
  const disk = {
    isDead: false,
    hasStruck: false,
    plan(fault: "kills" | "fills", calls: number) {
      planned = { fault, calls };
      disk.hasStruck = false;
    },
    mend() {
      planned = undefined;
      free = Number.POSITIVE_INFINITY;
      disk.isDead = false;
    },
  };

  const isOnDisk = (file: any) => String(paths.get(file) ?? file).startsWith(root);
  const sizeOf = (file: any) =>
    (typeof file === "number" ? real.fstatSync(file) : real.statSync(file, { throwIfNoEntry: false }))?.size ?? 0;

  /** `tear` writes the first half. */
  function change(file: any, growth: () => number, tear?: () => void) {
    if (disk.isDead) throw systemError("EIO");
    if (planned && planned.calls-- === 0) {
      disk.hasStruck = true;
      disk.isDead = planned.fault === "kills";
      planned = undefined;
      if (!disk.isDead) free = 0;
      else {
        tear?.();
        throw systemError("EIO");
      }
    }
    if (free === Number.POSITIVE_INFINITY || !isOnDisk(file)) return;
    const bytes = growth();
    if (bytes > free) throw systemError("ENOSPC");
    free -= bytes;
  }

  const half = (data: any) => Buffer.from(data).subarray(0, data.length >> 1);
  const lengthOf = (data: any): number => (Array.isArray(data) ? Buffer.concat(data) : data).length;
  let isNested = false;
  function guard(owner: any, name: string, before: (...args: any[]) => void) {
    const original = owner[name];
    owner[name] = function (...args: any[]) {
      if (isNested) return original.apply(this, args);
      isNested = true;
      try {
        before(...args);
        const result = original.apply(this, args);
        if (name === "openSync") paths.set(result, String(args[0]));
        return result;
      } catch (error) {
        if (owner === fs.promises) return Promise.reject(error);
        if (name.endsWith("Sync")) throw error;
        queueMicrotask(() => args.at(-1)(error));
      } finally {
        isNested = false;
      }
    };
  }

  for (const name of NEEDS_NO_ROOM) guard(fs, name, (file) => change(file, () => 0));
  for (const name of ["truncateSync", "ftruncateSync"])
    guard(fs, name, (file, size) => change(file, () => size - sizeOf(file)));
  guard(fs, "rmSync", (file) => change(file, () => -sizeOf(file)));
  guard(fs, "openSync", (file, flags) => flags !== "r" && change(file, () => 0));
  for (const name of ["writeFileSync", "appendFileSync"] as const) {
    guard(fs, name, (file, data) =>
      change(
        file,
        () => data.length,
        () => real[name](file, half(data)),
      ),
    );
  }
  guard(fs, "writeSync", (fd, data, offset, length, position) => {
    // A string is written in place, within one sector.
    if (typeof data === "string") return change(fd, () => Math.max(0, data.length - sizeOf(fd)));
    if (paths.has(fd))
      change(
        fd,
        () => length,
        () => real.writeSync(fd, data, offset, length >> 1, position),
      );
  });
  for (const name of ["rename", "link", "open"]) guard(fs.promises, name, (file) => change(file, () => 0));
  for (const name of ["rm", "unlink"]) guard(fs.promises, name, (file) => change(file, () => -sizeOf(file)));
  guard(fs.promises, "writeFile", (file, data) => change(file, () => lengthOf(data)));
  syncBuiltinESMExports();

  onTestFinished(() => {
    for (const [owner, originals] of [
      [fs, real],
      [fs.promises, promised],
    ] as any[]) {
      for (const name of Object.keys(originals)) if (owner[name] !== originals[name]) owner[name] = originals[name];
    }
    syncBuiltinESMExports();
  });
  return disk;
}
