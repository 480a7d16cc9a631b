import { execFileSync } from "node:child_process";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePort } from "./real-app.ts";

const DEBIAN = "/usr/lib/postgresql";
const NOBODY = 65534;

const version = existsSync(DEBIAN)
  ? readdirSync(DEBIAN).findLast((name) => existsSync(join(DEBIAN, name, "bin/initdb")))
  : undefined;
export const hasPostgres = version !== undefined;

/** Starts Debian's PostgreSQL on loopback, with fresh data and its default, durable settings. */
export async function startPostgres() {
  const port = await freePort();
  const dir = mkdtempSync(join(tmpdir(), "counterfoil-postgres-"));
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) chownSync(dir, user.uid, user.gid);
  const run = (tool: string, ...args: string[]) =>
    void execFileSync(join(DEBIAN, version!, "bin", tool), ["-D", dir, ...args], {
      ...user,
      cwd: dir,
      stdio: "ignore",
    });

  run("initdb", "--username=postgres", "--auth=trust", "--no-sync", "--encoding=UTF8", "--locale=C");
  const start = () => run("pg_ctl", "start", "-w", "-l", join(dir, "log"), "-o", `-p ${port} -h 127.0.0.1 -k ${dir}`);
  const kill = () => run("pg_ctl", "stop", "-w", "-m", "immediate");
  start();
  return {
    url: `postgresql://postgres@127.0.0.1:${port}/postgres`,
    /** Stops it with no shutdown, as a crash would, and starts it again. */
    crash() {
      kill();
      start();
    },
    stop() {
      kill();
      rmSync(dir, { recursive: true, force: true });
    },
  };
}
