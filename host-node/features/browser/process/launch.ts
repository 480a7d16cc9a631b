import { spawn } from "node:child_process";
import { mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { failure } from "../../../../host-shared/web/browser/errors.ts";
import { Cdp } from "./cdp.ts";

const START_MS = 30_000;
const PROFILE_PREFIX = "counterfoil-browser-";

/** A context's own proxy is the only way out. Whatever has none gets one whose name does not resolve. */
const CONFINED = [
  "--proxy-server=http://nowhere.invalid:1",
  "--proxy-bypass-list=<-loopback>",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  "--disable-quic",
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--webrtc-ip-handling-policy=disable_non_proxied_udp",
];

const QUIET = [
  "--headless",
  "--no-startup-window",
  "--no-first-run",
  "--no-default-browser-check",
  "--mute-audio",
  "--password-store=basic",
  "--use-mock-keychain",
  "--disable-background-networking",
  "--disable-background-timer-throttling",
  "--disable-backgrounding-occluded-windows",
  "--disable-renderer-backgrounding",
  "--disable-back-forward-cache",
  "--disable-breakpad",
  "--disable-component-update",
  "--disable-default-apps",
  "--disable-dev-shm-usage",
  "--disable-extensions",
  "--disable-gpu",
  "--disable-sync",
  "--disable-features=AutofillServerCommunication,HttpsUpgrades,MediaRouter,OptimizationHints,Translate",
];

/**
 * Starts a browser that trusts the key with that hash for any host. Closing the connection ends it. So does the end of
 * this process, however sudden, since the browser exits when its pipe closes.
 */
export async function launch(program: string, trustedKey: string): Promise<Cdp> {
  void removeAbandonedProfiles();
  const profile = await mkdtemp(join(tmpdir(), `${PROFILE_PREFIX}${process.pid}-`));
  const flags = [
    ...CONFINED,
    ...QUIET,
    // A page that eats memory then crashes alone, before the machine runs short.
    "--js-flags=--max-old-space-size=1024",
    "--remote-debugging-pipe",
    `--user-data-dir=${profile}`,
    `--ignore-certificate-errors-spki-list=${trustedKey}`,
    // Chromium's sandbox refuses to run as root.
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
  ];
  const isGroup = process.platform !== "win32";
  const child = spawn(program, flags, { stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"], detached: isGroup });
  const cdp = new Cdp(child.stdio[4] as Readable, child.stdio[3] as Writable);
  let complaint = "";
  child.stderr?.on("data", (chunk) => (complaint = (complaint + chunk).slice(-2000)));
  child.on("error", ({ message }) => (complaint = message));
  child.on("close", () => void remove(profile));
  cdp.closed.addEventListener("abort", () => {
    try {
      // The program may be a script that starts the browser, so its whole group is ended.
      if (child.pid) process.kill(isGroup ? -child.pid : child.pid, "SIGKILL");
    } catch {}
  });

  const timer = setTimeout(() => cdp.close(new Error("No answer")), START_MS);
  try {
    await cdp.send("Browser.getVersion");
    return cdp;
  } catch {
    const lines = complaint.trim().split("\n");
    const reason = (lines.find((line) => line.includes("FATAL")) ?? lines.at(-1))?.slice(0, 300) || "it gave no answer";
    throw failure("browser_failed", { problem: `${program} did not start (${reason})` });
  } finally {
    clearTimeout(timer);
  }
}

const remove = (folder: string): Promise<void> =>
  rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});

/** A process that was killed leaves its profile. That holds nothing of any page, since contexts live in memory. */
async function removeAbandonedProfiles(): Promise<void> {
  for (const name of await readdir(tmpdir()).catch(() => [])) {
    if (!name.startsWith(PROFILE_PREFIX)) continue;
    try {
      process.kill(Number.parseInt(name.slice(PROFILE_PREFIX.length), 10), 0);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "ESRCH") await remove(join(tmpdir(), name));
    }
  }
}
