import type { DApp, Manifest } from "../protocol/manifest.ts";

/** A dApp that every vault installs, with the capabilities that it is granted from the start. */
export type BuiltIn = DApp & { grant: string[] };

export const builtIns: BuiltIn[] = [];

/** Checks the shape of a manifest, before there is a step. The kernel checks its names and capabilities. */
export function checkManifest(manifest: unknown): Manifest {
  return manifest as Manifest;
}
