import { createHash } from "node:crypto";
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { installedFile } from "../../ports/system/installation.ts";
import { skillSources } from "../skills/sources.ts";
import { loadCatalog } from "./index.ts";
import { listingOf } from "./listing.ts";

/** Writes dist/catalog.json and dist/skills, after the bundle. The build's id covers all code, since a chunk's name is its hash. */
export async function buildListing(): Promise<void> {
  rmSync(installedFile("skills"), { recursive: true, force: true });
  for (const source of skillSources()) cpSync(source, installedFile(`skills/${basename(source)}`), { recursive: true });
  const listing = listingOf(await loadCatalog());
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
