// What an entry point imports, for tests that keep some code out of it.

import { readdirSync } from "node:fs";
import { type BuildOptions, build } from "esbuild";
import { expect } from "vitest";

/** Files by their paths, and external modules by their names. `atStart` leaves out what only `import()` reaches. */
export async function modulesOf(entry: string, options: BuildOptions = {}) {
  const settings = { bundle: true, write: false, metafile: true, platform: "node", format: "esm" } as const;
  const { metafile } = await build({ ...settings, logLevel: "silent", ...options, entryPoints: [entry] });
  function reach(follows: (kind: string) => boolean) {
    const reached = new Set([entry]);
    for (const file of reached) {
      for (const { kind, path } of metafile!.inputs[file]?.imports ?? []) if (follows(kind)) reached.add(path);
    }
    return [...reached];
  }
  return { all: reach(() => true), atStart: reach((kind) => kind !== "dynamic-import") };
}

/** The paths that lie in these folders. A folder that has moved fails the test, which could otherwise never fail. */
export function inFolders(paths: string[], folders: string[]) {
  for (const folder of folders) expect(readdirSync(folder), folder).not.toEqual([]);
  return paths.filter((path) => folders.some((folder) => path.startsWith(`${folder}/`)));
}
