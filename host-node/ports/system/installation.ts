import { fileURLToPath } from "node:url";

/** A file that the build wrote, whether this code runs from a bundle or from source. */
export function installedFile(name: string): string {
  const dist = import.meta.url.replace(
    /(?:host-node\/ports\/system\/[^/]+\.ts|dist\/(?:chunks\/)?[^/]+\.c?js)$/,
    "dist/",
  );
  return fileURLToPath(dist + name);
}
