import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";

const ALL = "dist/all-types";
const SHIPPED = "dist/types";

const tsc = (...args: string[]): string =>
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", ...args], { encoding: "utf8" });

/** Writes dist/types: the declarations that package.json's exports can reach, and no others. */
export function buildDeclarations(): void {
  const emit = [
    "--noEmit",
    "false",
    "--noCheck",
    "--declaration",
    "--emitDeclarationOnly",
    "--stripInternal",
    "--rootDir",
    ".",
  ];
  for (const host of ["host-node", "host-web"]) tsc("-p", host, ...emit, "--outDir", ALL);
  cpSync("wit/generated", join(ALL, "wit/generated"), { recursive: true });

  const named = readFileSync("package.json", "utf8").match(/(?<=dist\/types\/)[^"]+/g) ?? [];
  const entries = named.map((path) => join(ALL, path));
  const reached = tsc("--ignoreConfig", "--listFilesOnly", "--module", "nodenext", ...entries).split(/\r?\n/);
  rmSync(SHIPPED, { recursive: true, force: true });
  for (const path of reached.map((path) => relative(ALL, path)).filter((path) => !path.startsWith(".."))) {
    mkdirSync(dirname(join(SHIPPED, path)), { recursive: true });
    writeFileSync(join(SHIPPED, path), withOptionalNodeTypes(readFileSync(join(ALL, path), "utf8")));
  }
  rmSync(ALL, { recursive: true });
}

/** A project without @types/node still compiles, and sees Node's few types as `any`. */
const withOptionalNodeTypes = (declarations: string): string =>
  declarations.replace(/^(?! *[/*]).*(?:"node:|\bBuffer\b|\bNodeJS\.).*$/gm, "// @ts-ignore\n$&");
