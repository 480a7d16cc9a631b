import { existsSync } from "node:fs";
import { join } from "node:path";

const folder = join(import.meta.dirname, "../../node_modules/.cache/node");

/** This Node, and the later ones that .ci/run installs. In CI a missing one fails its test. */
export const nodes: { version: string; path: string }[] = [
  { version: process.versions.node, path: process.execPath },
  ...["22", "24", "26"]
    .map((version) => ({ version, path: join(folder, version, "node_modules/node/bin/node") }))
    .filter(({ path }) => process.env.CI || existsSync(path)),
];
