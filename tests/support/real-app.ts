import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { type AddressInfo, connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sharedPath } from "./shared-data.ts";

/** The password of `admin` in every app that `serve` starts. */
export const APP_PASSWORD = "local-test-pw";

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

export function accepts(port: number): Promise<boolean> {
  const socket = connect(port, "127.0.0.1");
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** Starts a real server on loopback, with fresh data. */
export async function startApp(app: "django" | "dokuwiki" | "gitea" | "httpbin" | "mail" | "mailpit" | "wordpress") {
  const port = await freePort();
  const dir = mkdtempSync(join(tmpdir(), `counterfoil-${app}-`));
  chmodSync(dir, 0o755);
  const child = spawn("bash", [sharedPath("apps/serve"), app, String(port), dir], { stdio: "ignore" });
  const exited = once(child, "exit");
  // These two are seeded after they start to listen.
  const isSeeded = () => !["gitea", "mailpit"].includes(app) || existsSync(join(dir, "ready"));
  while (!(isSeeded() && (await accepts(port)))) {
    if (child.exitCode !== null) throw new Error(`${app} did not start. .ci/run lists the packages that it needs.`);
    await sleep(50);
  }
  async function stop() {
    child.kill();
    await exited;
    // A database that the app started may still be writing as it shuts down.
    await rm(dir, { recursive: true, force: true, maxRetries: 10 });
  }
  return { port, dir, origin: `http://127.0.0.1:${port}`, stop };
}
