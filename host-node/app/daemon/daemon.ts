import { randomBytes } from "node:crypto";
import { statSync } from "node:fs";
import type { Socket } from "node:net";
import { CounterfoilError } from "../../../host-shared/base/errors/error.ts";
import type { OpenStore } from "../../../host-shared/base/ports.ts";
import type { Call } from "../../../host-shared/catalog/dispatch/call.ts";
import { Dispatcher } from "../../../host-shared/catalog/dispatch/dispatcher.ts";
import { failed, type Reply } from "../../../host-shared/catalog/envelope.ts";
import type { CatalogCaller } from "../../../host-shared/catalog/tool.ts";
import { WORDINGS } from "../../../host-shared/features/wordings.ts";
import type { ClientWindow } from "../../../host-shared/runtime/pipeline/service.ts";
import type { Vault } from "../../../host-shared/vault/vault.ts";
import { ProvidersOnDemand } from "../../features/mail/providers/on-demand.ts";
import { ReplySwitch } from "../../features/mail/replies/switch.ts";
import { fileStore } from "../../ports/folder/file-store.ts";
import { vaultLayout } from "../../ports/folder/layout.ts";
import {
  type Build,
  encodeMessage,
  type Hello,
  MAX_REQUEST,
  MIN_FRAME_BUDGET,
  readMessages,
  type ToClient,
  type ToDaemon,
} from "../../toolkit/client/protocol.ts";
import type { DaemonHost } from "../../toolkit/command.ts";
import { entries } from "../catalog/index.ts";
import { consoleOrigins } from "../console/origins.ts";
import { openVaultWith } from "../library/open-vault.ts";
import { admit } from "./handshake.ts";
import { type Listener, listen } from "./listener.ts";
import { holdNotices } from "./notices.ts";

const MAX_HELLO = 16 << 10;
const MAX_CALLS_PER_CLIENT = 256;
const MAX_CALLS = 1024;
const WATCH_MS = 1000;
/** How long a stopping daemon lets calls finish before it cancels them. */
const DRAIN_MS = 10_000;

export type DaemonOptions = { path: string; build: Build; idleMs: number };

/** A connection. It has its terms once its hello is accepted. */
type Peer = { socket: Socket; terms?: CatalogCaller & Hello; calls: Map<number, Call<DaemonHost>> };

/** Serves one vault's catalog on a socket. */
export class Daemon implements DaemonHost {
  readonly path: string;
  readonly build: Build;
  readonly started: number = Date.now();
  readonly providers: ProvidersOnDemand;
  readonly replies: ReplySwitch;
  /** Resolves once the vault has been given up. The process then exits, which hangs up on its clients. */
  readonly stopped: Promise<void>;
  readonly #vault: Vault;
  readonly #logFile?: bigint;
  readonly #dispatcher: Dispatcher<DaemonHost>;
  readonly #peers = new Set<Peer>();
  readonly #answering = new Set<Promise<void>>();
  #listener!: Listener;
  #takeNotices!: () => string[];
  #beginStopping!: () => void;
  #isStopping = false;
  #lastBusy = performance.now();

  /** `path` is canonical. */
  static async start(options: DaemonOptions): Promise<Daemon> {
    const store = await fileStore(options.path).open();
    const network = { refused: () => consoleOrigins(options.path) };
    const replies: ReplySwitch = new ReplySwitch(() => {
      return { vault, store, providers: daemon.providers, operations: daemon.#dispatcher.operations };
    });
    const vault = await openVaultWith(replies.services, {
      path: options.path,
      store: { open: async () => store },
      network,
    });
    const daemon = new Daemon(options, vault, store, replies);
    daemon.#takeNotices = await holdNotices(store.private, vault.notices);
    await daemon.#dispatcher.operations.open();
    await replies.startIfArmed().catch(console.error);
    daemon.#listener = await listen(options.path, (socket) => daemon.#accept(socket));
    setInterval(() => daemon.#watch(options.idleMs), Math.min(WATCH_MS, options.idleMs)).unref();
    return daemon;
  }

  private constructor({ path, build }: DaemonOptions, vault: Vault, store: OpenStore, replies: ReplySwitch) {
    this.path = path;
    this.build = build;
    this.#vault = vault;
    this.#logFile = logFileOf(path);
    this.providers = new ProvidersOnDemand(vault, store.private);
    this.replies = replies;
    this.#dispatcher = new Dispatcher(entries, {
      vault,
      host: this,
      store,
      clock: Date.now,
      wordings: WORDINGS,
    });
    this.stopped = new Promise<void>((resolve) => (this.#beginStopping = resolve)).then(() => this.#drain());
  }

  get load(): { clients: number; calls: number } {
    return { clients: this.#peers.size, calls: this.#answering.size };
  }

  stop(): void {
    this.#isStopping = true;
    this.#beginStopping();
  }

  #accept(socket: Socket): void {
    const peer: Peer = { socket, calls: new Map() };
    this.#peers.add(peer);
    socket.on("error", () => {}); // `close` follows
    socket.on("close", () => {
      this.#peers.delete(peer);
      this.#lastBusy = performance.now();
      for (const call of peer.calls.values()) call.cancel();
    });
    readMessages<Hello | ToDaemon>(
      socket,
      () => (peer.terms ? MAX_REQUEST : MAX_HELLO),
      (message) =>
        peer.terms ? this.#receive(peer, peer.terms, message as ToDaemon) : this.#greet(peer, message as Hello),
    );
  }

  /** A client that meets a stopping daemon hears nothing until `bye`, and then starts the next. */
  #greet(peer: Peer, hello: Hello): void {
    try {
      const caller = admit(Object(hello), this.#listener.address, this.build);
      if (caller === "superseded") {
        send(peer, { superseded: true });
        this.stop();
      }
      if (caller === "superseded" || this.#isStopping) return;
      peer.terms = { ...hello, ...caller, connection: hello.ownTab ? connectionOf(peer.socket) : undefined };
      const notices = caller.actor.role === "operator" ? this.#takeNotices() : [];
      send(peer, { welcome: { publicKey: this.#vault.publicKey, notices } });
    } catch (error) {
      send(peer, { refused: failed(error).error });
      peer.socket.destroySoon();
    }
  }

  #receive(peer: Peer, terms: CatalogCaller & Hello, message: ToDaemon): void {
    if ("cancel" in message) peer.calls.get(message.cancel)?.cancel();
    if ("cancel" in message || this.#isStopping) return;
    const { id } = message;
    if (peer.calls.size >= MAX_CALLS_PER_CLIENT || this.#answering.size >= MAX_CALLS) {
      send(peer, { id, reply: busy() });
      return;
    }
    const call = this.#dispatcher.accept(message, terms, terms.deadlineMs);
    peer.calls.set(id, call);
    const answering = this.#dispatcher.answer(call).then((reply) => {
      send(peer, { id, reply });
      peer.calls.delete(id);
      this.#answering.delete(answering);
    });
    this.#answering.add(answering);
  }

  /** A connected client keeps it running, since that client's open pages live here. So do a watch for mail, and replies. */
  #watch(idleMs: number): void {
    const isNeeded = this.#peers.size > 0 || this.#dispatcher.operations.busy || this.providers.isWatching;
    if (isNeeded || this.replies.isArmed) this.#lastBusy = performance.now();
    if (performance.now() - this.#lastBusy >= idleMs || !this.#listener.isReachable()) this.stop();
  }

  /** It listens until the vault is free, so that a client never finds the vault held and no daemon to ask. */
  async #drain(): Promise<void> {
    const impatience = setTimeout(() => {
      for (const { calls } of this.#peers) for (const call of calls.values()) call.cancel();
    }, DRAIN_MS);
    await this.replies.stop();
    await this.#dispatcher.operations.close();
    await Promise.all(this.#answering);
    clearTimeout(impatience);
    await this.providers.close();
    // Closing writes caches, which would bring back a folder that was removed, or spoil a new vault in its place.
    if (logFileOf(this.path) === this.#logFile) await this.#vault.close().catch(console.error);
    this.#listener.close();
    await this.#sayGoodbye();
  }

  /** Resolves once every client has been told, or has had its chance to listen. */
  async #sayGoodbye(): Promise<void> {
    const told = [...this.#peers].map(({ socket }) => {
      return new Promise((resolve) => socket.write(encodeMessage({ bye: true }, MIN_FRAME_BUDGET), resolve));
    });
    await Promise.race([Promise.all(told), new Promise((resolve) => setTimeout(resolve, DRAIN_MS))]);
  }
}

const logFileOf = (path: string): bigint | undefined =>
  statSync(vaultLayout(path).log, { bigint: true, throwIfNoEntry: false })?.ino;

function connectionOf(socket: Socket): ClientWindow {
  const closing = new AbortController();
  socket.once("close", () => closing.abort());
  return { id: randomBytes(6).toString("hex"), closed: closing.signal };
}

function send({ socket, terms }: Peer, message: ToClient): void {
  socket.write(encodeMessage(message, terms?.frameBudget ?? MIN_FRAME_BUDGET));
}

function busy(): Reply {
  const message = "The daemon has too many calls under way, and did not begin this one. Try again shortly.";
  return failed(new CounterfoilError("busy", message, { retryable: true }));
}
