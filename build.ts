// Builds the package. Name stages to run only those: `npm run build -- bundle`.

import { existsSync } from "node:fs";
import { mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { basename } from "node:path";
import { build, type Metafile } from "esbuild";
import type { FeatureBuild } from "./host-node/toolkit/feature.ts";
import { buildWebEngine } from "./host-shared/base/text/build/index.ts";
import { buildDeclarations } from "./host-shared/build/declarations.ts";
import { licencesOf } from "./host-shared/build/licences.ts";

const bundled: Metafile[] = [];
/** Bundled CommonJS packages still `require` Node's own modules. */
const banner = {
  js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
};

// Stages load lazily, since each imports a compiler of its own.
const stages: Record<string, () => unknown> = {
  component: async () => (await import("./core-as/build.ts")).buildComponent(),
  sandbox: async () => (await import("./host-shared/runtime/sandbox/build/index.ts")).buildSandbox(),
  dapps: async () => (await import("./dapps/build.ts")).buildDApps(),
  web: async () => bundled.push(...(await (await import("./host-web/build.ts")).buildWeb())),
  bundle,
  types: buildDeclarations,
};

/** Dependencies are bundled, which more than halves start-up. What a command does not use stays in unloaded chunks. */
async function bundle(): Promise<void> {
  await rm("dist/chunks", { recursive: true, force: true });
  const builds = await featureBuilds();
  const entries = (await readdir("host-node/entries")).map((file) => [
    basename(file, ".ts"),
    `host-node/entries/${file}`,
  ]);
  const { metafile } = await build({
    entryPoints: Object.assign(
      { "pdf-process": "host-node/ports/pdf/pdf-process.ts" },
      Object.fromEntries(entries),
      ...builds.map(({ entryPoints }) => entryPoints),
    ),
    outdir: "dist",
    chunkNames: "chunks/[name]-[hash]",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20",
    external: ["esbuild", "@photostructure/sqlite"],
    banner,
    logLevel: "warning",
    metafile: true,
  });
  bundled.push(metafile);
  for (const feature of builds) if (feature.build) bundled.push(await feature.build(banner));
  await (await import("./host-node/app/catalog/build.ts")).buildListing();
}

async function featureBuilds(): Promise<FeatureBuild[]> {
  const { features } = await import("./host-node/app/features.ts");
  const files = features.map(({ name }) => `./host-node/features/${name}/build.ts`).filter((file) => existsSync(file));
  return Promise.all(files.map(async (file) => (await import(file)).default));
}

const named = process.argv.slice(2);
const isWhole = named.length === 0;
if (isWhole) await rm("dist", { recursive: true, force: true });
await mkdir("dist", { recursive: true });
await buildWebEngine();
for (const name of isWhole ? Object.keys(stages) : named) {
  const stage = stages[name];
  if (!stage) throw new Error(`There is no stage ${name}. The stages are ${Object.keys(stages).join(", ")}.`);
  await stage();
}
if (isWhole) await writeFile("dist/THIRD-PARTY-LICENSES.txt", licencesOf(bundled));
