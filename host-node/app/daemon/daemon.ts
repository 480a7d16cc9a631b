import { once } from "node:events";
import { statSync } from "node:fs";
import { Dispatcher } from "../../../host-shared/catalog/dispatch/dispatcher.ts";
import { WORDINGS } from "../../../host-shared/features/wordings.ts";
import type { Vault } from "../../../host-shared/vault/vault.ts";
import { fileStore } from "../../ports/folder/file-store.ts";
import { vaultLayout } from "../../ports/folder/layout.ts";
import type { Build } from "../../toolkit/client/protocol.ts";
import type { DaemonHost } from "../catalog/commands/daemon.ts";
import { loadTools } from "../catalog/index.ts";
import { consoleOrigins } from "../console/origins.ts";
import { features } from "../features.ts";
import { openVaultWith } from "../library/open-vault.ts";
import { Clients } from "./clients.ts";
import { type Listener, listen } from "./listener.ts";
import { holdNotices } from "./notices.ts";
import { RunningFeatures } from "./running-features.ts";

const WATCH_MS = 1000;
/** How long a stopping daemon lets calls finish before it cancels them. */
const DRAIN_MS = 10_000;

/** `path` is canonical. */
export type DaemonOptions = { path: string; build: Build; idleMs: number };

export type Daemon = {
  stop(): void;
  /** Resolves once the vault has been given up. The process then exits, which hangs up on its clients. */
  stopped: Promise<void>;
};

type Parts = {
  operations: Dispatcher<DaemonHost>["operations"];
  clients: Clients;
  running: RunningFeatures;
  listener: Listener;
};

/** Serves one vault's catalog on a socket. */
export async function serveVault({ path, build, idleMs }: DaemonOptions): Promise<Daemon> {
  const stopping = new AbortController();
  const asked = once(stopping.signal, "abort");
  const stop = (): void => stopping.abort();

  const running = new RunningFeatures(features);
  const [store, tools] = await Promise.all([fileStore(path).open(), loadTools()]);
  const network = { refused: () => consoleOrigins(path) };
  const vault = await openVaultWith(running.services, { path, store: { open: async () => store }, network });
  const closeVault = closerOf(vault, path);

  const takeNotices = await holdNotices(store.private, vault.notices);
  const clients = new Clients({ build, publicKey: vault.publicKey, takeNotices, stopping });
  const host: DaemonHost = { path, build, started: Date.now(), load: () => clients.load, stop };
  const dispatcher = new Dispatcher(tools, {
    vault,
    host,
    store,
    clock: Date.now,
    wordings: WORDINGS,
  });
  const { operations } = dispatcher;
  Object.assign(host, await running.create({ vault, store, operations }));
  await operations.open();
  await running.start();

  const listener = await listen(path, (socket, address) => clients.accept(socket, address, dispatcher));
  const parts = { clients, operations, running, listener };
  stopWhenUnneeded(parts, idleMs, stop);
  return { stop, stopped: asked.then(() => drain(parts, closeVault)) };
}

/** A connected client keeps the daemon running, since that client's open pages live here. So does any work. */
function stopWhenUnneeded({ clients, operations, running, listener }: Parts, idleMs: number, stop: () => void): void {
  let lastBusy = performance.now();
  const watch = (): void => {
    const now = performance.now();
    if (operations.busy || running.isBusy) lastBusy = now;
    if (now - Math.max(lastBusy, clients.lastSeen) >= idleMs || !listener.isReachable()) stop();
  };
  setInterval(watch, Math.min(WATCH_MS, idleMs)).unref();
}

/** The daemon listens until the vault is free, so that a client never finds the vault held and no daemon to ask. */
async function drain(
  { clients, operations, running, listener }: Parts,
  closeVault: () => Promise<void>,
): Promise<void> {
  const impatience = setTimeout(() => clients.cancelCalls(), DRAIN_MS);
  await running.stop();
  await operations.close();
  await clients.finishCalls();
  clearTimeout(impatience);
  await running.close();
  await closeVault();
  listener.close();
  await clients.sayGoodbye(DRAIN_MS);
}

/** Closing writes caches, which would bring back a folder that was removed, or spoil a new vault in its place. */
function closerOf(vault: Vault, path: string): () => Promise<void> {
  const logFile = (): bigint | undefined =>
    statSync(vaultLayout(path).log, { bigint: true, throwIfNoEntry: false })?.ino;
  const opened = logFile();
  return async () => {
    if (logFile() === opened) await vault.close().catch(console.error);
  };
}
