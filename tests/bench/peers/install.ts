import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

/** The peers' `require`. They are installed beside this file on first use, so that `npm ci` need not fetch them. */
export function peers(): NodeJS.Require {
  if (!existsSync(join(import.meta.dirname, "node_modules"))) {
    execFileSync("npm", ["ci", "--ignore-scripts", "--silent"], { cwd: import.meta.dirname, stdio: "inherit" });
  }
  return createRequire(import.meta.url);
}
