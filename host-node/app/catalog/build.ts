import { createHash } from "node:crypto";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { installedFile } from "../../ports/system/installation.ts";
import { catalog } from "./index.ts";
import { listingOf } from "./listing.ts";

/** Writes dist/catalog.json and dist/skills, after the bundle. The build's id covers all code, since a chunk's name is its hash. */
export function buildListing(): void {
  const isSkill = (path: string): boolean => !path.endsWith(".ts");
  cpSync(installedFile("../host-node/app/skills"), installedFile("skills"), { recursive: true, filter: isSkill });
  const listing = listingOf(catalog);
  const { version } = JSON.parse(readFileSync(installedFile("../package.json"), "utf8"));
  const code = createHash("sha256").update(version);
  for (const name of readdirSync(installedFile("")).filter((name) => /\.(c?js|wasm)$/.test(name))) {
    code.update(readFileSync(installedFile(name)));
  }
  const build = {
    version,
    id: code.digest("hex").slice(0, 16),
    catalog: createHash("sha256").update(JSON.stringify(listing)).digest("hex").slice(0, 16),
  };
  writeFileSync(installedFile("catalog.json"), JSON.stringify({ build, ...listing }));
}
