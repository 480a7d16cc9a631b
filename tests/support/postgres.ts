import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePort } from "./real-app.ts";

const DEBIAN = "/usr/lib/postgresql";
const PGBOUNCER = "/usr/sbin/pgbouncer";
const NOBODY = 65534;
/** Neither server will run as root. */
const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;

const version = existsSync(DEBIAN)
  ? readdirSync(DEBIAN).findLast((name) => existsSync(join(DEBIAN, name, "bin/initdb")))
  : undefined;
export const hasPostgres = version !== undefined;
export const hasPgBouncer = existsSync(PGBOUNCER);

/** Runs one of PostgreSQL's client programs, and returns its output. */
export const postgresTool = (tool: string, args: string[], input?: Buffer): Buffer =>
  execFileSync(join(DEBIAN, version!, "bin", tool), args, { input, maxBuffer: 1 << 28 });

function serverDir(): string {
  const dir = mkdtempSync(join(tmpdir(), "counterfoil-postgres-"));
  if (user) chownSync(dir, user.uid, user.gid);
  return dir;
}

/** Starts Debian's PostgreSQL on loopback, with fresh data or a base backup of another, and its default, durable settings. */
export async function startPostgres(copyOf?: { port: number; isStandby: boolean }) {
  const port = await freePort();
  const dir = serverDir();
  const run = (tool: string, ...args: string[]) =>
    void execFileSync(join(DEBIAN, version!, "bin", tool), ["-D", dir, ...args], {
      ...user,
      cwd: dir,
      stdio: "ignore",
    });

  const backup = ["-h", "127.0.0.1", "-p", String(copyOf?.port), "-U", "postgres", "-c", "fast", "--no-sync"];
  if (copyOf) run("pg_basebackup", ...backup, ...(copyOf.isStandby ? ["-R"] : []));
  else run("initdb", "--username=postgres", "--auth=trust", "--no-sync", "--encoding=UTF8", "--locale=C");
  const start = () => run("pg_ctl", "start", "-w", "-l", join(dir, "log"), "-o", `-p ${port} -h 127.0.0.1 -k ${dir}`);
  const kill = () => run("pg_ctl", "stop", "-w", "-m", "immediate");
  start();
  return {
    port,
    url: `postgresql://postgres@127.0.0.1:${port}/postgres`,
    /** Stops it with no shutdown, as a crash would, and starts it again. */
    crash() {
      kill();
      start();
    },
    promote: () => run("pg_ctl", "promote", "-w"),
    stop() {
      kill();
      rmSync(dir, { recursive: true, force: true });
    },
  };
}

/** Starts Debian's PgBouncer on loopback, pooling by transaction onto two connections for each database. */
export async function startPgBouncer(postgresPort: number) {
  const port = await freePort();
  const dir = serverDir();
  const databases = `[databases]\n* = host=127.0.0.1 port=${postgresPort} user=postgres`;
  const listening = `listen_addr = 127.0.0.1\nlisten_port = ${port}\nunix_socket_dir =\nauth_type = any`;
  const pooling = "pool_mode = transaction\ndefault_pool_size = 2";
  writeFileSync(join(dir, "ini"), `${databases}\n[pgbouncer]\n${listening}\n${pooling}\n`);
  const child = spawn(PGBOUNCER, [join(dir, "ini")], { ...user, stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(child, "exit");
  await new Promise((resolve, reject) => {
    child.stderr.on("data", (line) => line.includes("process up") && resolve(undefined));
    exited.then(() => reject(new Error("PgBouncer did not start.")));
  });
  async function stop() {
    child.kill();
    await exited;
    rmSync(dir, { recursive: true, force: true });
  }
  return { port, stop };
}
