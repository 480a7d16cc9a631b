import { CounterfoilError } from "./error.ts";

/** Ours, and the system's for a full disk, a used quota and a limit on a file's size. */
const CODES = new Set<unknown>(["disk_full", "ENOSPC", "EDQUOT", "EFBIG"]);

export const isDiskFull = (error: unknown): boolean => CODES.has(Object(error).code);

export function diskFull(cause: unknown): CounterfoilError {
  if (cause instanceof CounterfoilError) return cause;
  const remedy = "Free some room on it, or run: counterfoil prune --older-than 30d";
  return new CounterfoilError("disk_full", `The disk is full (${Object(cause).message}). ${remedy}`, { cause });
}
