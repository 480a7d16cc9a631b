import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { unicodeTables } from "./unicode-tables.ts";
import { urlParser } from "./url-parser.ts";

const URL_TYPES = `export const URL: typeof globalThis.URL;
export const URLSearchParams: typeof globalThis.URLSearchParams;
`;

/** Writes what the web engine uses in place of its host's URL parser and Unicode tables. Builds and tests share it. */
export async function buildWebEngine(): Promise<void> {
  const folder = join(import.meta.dirname, "../generated");
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, "unicode-tables.ts"), unicodeTables());
  await writeFile(join(folder, "url-parser.js"), await urlParser());
  await writeFile(join(folder, "url-parser.d.ts"), URL_TYPES);
}
