import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const fileAt = (path: string) => fileURLToPath(new URL(path, import.meta.url));
const official = (name: string) => fileAt(`../../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);

export const FILESYSTEM = official("filesystem");
export const EVERYTHING = official("everything");
export const SCRIPTED = fileAt("scripted-server.mjs");

/** The calls that have reached the scripted server of that folder. */
export function callsIn(folder: string): string[] {
  const file = join(folder, "calls");
  return existsSync(file) ? readFileSync(file, "utf8").trim().split("\n") : [];
}
