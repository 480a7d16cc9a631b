import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { installedFile } from "../../ports/system/installation.ts";
import { features } from "../features.ts";

/** The folder of each skill in the source tree, the app's and the features'. */
export function skillSources(): string[] {
  return ["app", ...features.map(({ name }) => `features/${name}`)]
    .map((owner) => installedFile(`../host-node/${owner}/skills`))
    .filter((parent) => existsSync(parent))
    .flatMap((parent) =>
      readdirSync(parent)
        .filter((name) => !name.endsWith(".ts"))
        .map((name) => join(parent, name)),
    );
}
