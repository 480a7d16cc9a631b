import { readFileSync, statSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { Listing } from "../../app/catalog/listing.ts";
import type { Build } from "../../toolkit/client/protocol.ts";

/** A file that the build wrote, whether this code runs from a bundle or from source. */
export function installedFile(name: string): string {
  const dist = import.meta.url.replace(
    /(?:host-node\/ports\/system\/[^/]+\.ts|dist\/(?:chunks\/)?[^/]+\.c?js)$/,
    "dist/",
  );
  return fileURLToPath(dist + name);
}

export type Installation = Listing & { build: Build };

/** The catalog as the build listed it, so that a client loads no schema and no handler. */
export function readInstallation(): Installation {
  const path = installedFile("catalog.json");
  const listed: Installation = JSON.parse(readFileSync(path, "utf8"));
  // Package managers may set a file's modification time to a fixed date, but cannot set this.
  listed.build.installed = statSync(path).ctimeMs;
  return listed;
}
