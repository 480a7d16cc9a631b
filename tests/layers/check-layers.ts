// Part of `npm run lint`. It reads every import of the hosts' source, type imports included.

import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { type Import, layerProblems } from "./layers.ts";

const RELATIVE_IMPORT = /\b(?:from|import)\s*\(?\s*"(\.[^"]+)"/g;
/** Tests and build scripts stand above every layer. */
const OUTSIDE_LAYERS = /\.test\.ts$|\/build\.ts$|\/build\/|\/generated\//;

function importsOf(from: string): Import[] {
  const paths = [...readFileSync(from, "utf8").matchAll(RELATIVE_IMPORT)].map(([, path]) => path as string);
  return [...new Set(paths)].map((path) => ({ from, to: posix.join(posix.dirname(from), path) }));
}

const files = ["host-shared", "host-node", "host-web"]
  .flatMap((host) => readdirSync(host, { recursive: true }).map((file) => `${host}/${file}`))
  .filter((file) => file.endsWith(".ts") && !OUTSIDE_LAYERS.test(file));
const problems = layerProblems(files.flatMap(importsOf));
for (const problem of problems) console.error(problem);
if (problems.length > 0) process.exitCode = 1;
