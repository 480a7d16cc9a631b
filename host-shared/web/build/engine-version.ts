// Derives the web engine's version from its code, so that no release can change an answer and keep the number.

import { createHash } from "node:crypto";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";

const ROOT = join(import.meta.dirname, "../../..");

/** All that a verifier runs to derive an answer, libraries included. Minified, it holds no comment and no path. */
async function engineScript(root: string): Promise<string> {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: ["host-shared/web/rederive.ts"],
    external: ["*/generated/core.js", "*/generated/engine-version.ts"],
    bundle: true,
    minify: true,
    format: "esm",
    write: false,
  });
  return outputFiles.map(({ text }) => text).join("");
}

/** The component's page half, with what it imports. The compiled component would change with every kernel rule. */
async function coreSources(root: string): Promise<string[]> {
  const files = new Set([join(root, "core-as/abi/page.ts")]);
  const sources: string[] = [];
  for (const file of files) {
    const source = await readFile(file, "utf8");
    for (const [, path] of source.matchAll(/from "(\.[^"]+)"/g)) files.add(join(file, "..", `${path}.ts`));
    sources.push(source.replaceAll("\r\n", "\n"));
  }
  return sources;
}

export async function engineVersion(root: string = ROOT): Promise<number> {
  const parts = [await engineScript(root), ...(await coreSources(root))];
  return createHash("sha256").update(JSON.stringify(parts)).digest().readUIntBE(0, 6);
}

/** Every build and the tests import this one file, so they agree. */
export async function writeEngineVersion(): Promise<void> {
  const folder = join(import.meta.dirname, "../generated");
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, "engine-version.ts"), `export const ENGINE_VERSION = ${await engineVersion()};\n`);
}
