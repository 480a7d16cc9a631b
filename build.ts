// Builds the package. Name stages to run only those: `npm run build -- bundle`.

import { execFileSync } from "node:child_process";
import { mkdir, rm } from "node:fs/promises";
import { build } from "esbuild";
import { writeEngineVersion } from "./host-shared/web/build/engine-version.ts";

// Stages load lazily, since each imports a compiler of its own.
const stages: Record<string, () => Promise<unknown>> = {
  component: async () => (await import("./core-as/build.ts")).buildComponent(),
  sandbox: async () => (await import("./host-shared/sandbox/build/index.ts")).buildSandbox(),
  dapps: async () => (await import("./dapps/build.ts")).buildDApps(),
  web: async () => (await import("./host-web/build.ts")).buildWeb(),
  bundle,
  types,
};

/** Dependencies are bundled, which more than halves start-up. What a command does not use stays in unloaded chunks. */
async function bundle(): Promise<void> {
  await rm("dist/chunks", { recursive: true, force: true });
  await build({
    entryPoints: ["host-node/entries/*.ts"],
    outdir: "dist",
    chunkNames: "chunks/[name]-[hash]",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20",
    external: ["esbuild"],
    // Bundled CommonJS packages still `require` Node's own modules.
    banner: {
      js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
    },
    logLevel: "warning",
  });
  await (await import("./host-node/catalog/build.ts")).buildListing();
}

async function types(): Promise<void> {
  const flags = ["--noEmit", "false", "--noCheck", "--declaration", "--emitDeclarationOnly"];
  const tsc = ["node_modules/typescript/bin/tsc", "--rootDir", ".", "--outDir", "dist/types"];
  await rm("dist/types", { recursive: true, force: true });
  for (const host of ["host-node", "host-web"])
    execFileSync(process.execPath, [...tsc, "-p", host, ...flags], { stdio: "inherit" });
}

const named = process.argv.slice(2);
await mkdir("dist", { recursive: true });
await writeEngineVersion();
for (const name of named.length > 0 ? named : Object.keys(stages)) {
  const stage = stages[name];
  if (!stage) throw new Error(`There is no stage ${name}. The stages are ${Object.keys(stages).join(", ")}.`);
  await stage();
}
