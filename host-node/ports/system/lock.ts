import { createRequire } from "node:module";

/**
 * Takes the system's exclusive lock on a file that is open for writing. It lasts until that descriptor is closed or the
 * process dies, so there is never a stale one. The package is pinned, since 1.6 crashes Node 20.
 */
export function tryLock(fd: number): boolean {
  return createRequire(import.meta.url)("fs-native-extensions").tryLock(fd);
}
