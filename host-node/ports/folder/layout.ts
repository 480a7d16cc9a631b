import { join, resolve } from "node:path";

/** Where each part of a vault lies. All of `cache` can be deleted. */
export function vaultLayout(
  path: string,
): Record<"root" | "log" | "blobs" | "private" | "cache" | "snapshot" | "setAside", string> {
  const root = resolve(path);
  return {
    root,
    log: join(root, "receipts.log"),
    blobs: join(root, "blobs"),
    private: join(root, "private"),
    cache: join(root, "cache"),
    snapshot: join(root, "cache", "snapshot"),
    setAside: join(root, "set-aside"),
  };
}

export type VaultLayout = ReturnType<typeof vaultLayout>;
