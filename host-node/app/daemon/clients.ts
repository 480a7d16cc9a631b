import { randomBytes } from "node:crypto";
import type { Socket } from "node:net";
import { CounterfoilError } from "../../../host-shared/base/errors/error.ts";
import type { JsonObject } from "../../../host-shared/base/values/json.ts";
import type { Call } from "../../../host-shared/catalog/dispatch/call.ts";
import type { Dispatcher } from "../../../host-shared/catalog/dispatch/dispatcher.ts";
import { failed, type Reply } from "../../../host-shared/catalog/envelope.ts";
import type { CatalogCaller } from "../../../host-shared/catalog/tool.ts";
import type { ClientWindow } from "../../../host-shared/runtime/pipeline/service.ts";
import { encodeMessage, readMessages } from "../../ports/system/messages.ts";
import type { Address } from "../../toolkit/client/address.ts";
import {
  type Build,
  type Hello,
  MAX_REQUEST,
  MIN_FRAME_BUDGET,
  type ToClient,
  type ToDaemon,
} from "../../toolkit/client/protocol.ts";
import type { DaemonHost } from "../catalog/commands/daemon.ts";
import { acceptHello } from "./handshake.ts";

const MAX_HELLO = 16 << 10;
const MAX_CALLS_PER_CLIENT = 256;
const MAX_CALLS = 1024;

export type ClientsOptions = {
  build: Build;
  publicKey: string;
  takeNotices(): string[];
  /** Aborted once the daemon is to stop. A client from a newer installation aborts it too. */
  stopping: AbortController;
};

/** A connection. It has its terms once its hello is accepted. */
type Peer = { socket: Socket; terms?: CatalogCaller & Hello; calls: Map<number, Call<DaemonHost>> };

/** The daemon's connections, and their calls that are under way. */
export class Clients {
  readonly #options: ClientsOptions;
  readonly #peers = new Set<Peer>();
  readonly #answering = new Set<Promise<void>>();
  #lastLeft = 0;

  constructor(options: ClientsOptions) {
    this.#options = options;
  }

  get load(): { clients: number; calls: number } {
    return { clients: this.#peers.size, calls: this.#answering.size };
  }

  /** When one was last connected, by `performance.now()`. */
  get lastSeen(): number {
    return this.#peers.size > 0 ? performance.now() : this.#lastLeft;
  }

  accept(socket: Socket, address: Address, dispatcher: Dispatcher<DaemonHost>): void {
    const peer: Peer = { socket, calls: new Map() };
    this.#peers.add(peer);
    socket.on("error", () => {}); // `close` follows
    socket.on("close", () => {
      this.#peers.delete(peer);
      this.#lastLeft = performance.now();
      for (const call of peer.calls.values()) call.cancel();
    });
    readMessages<Hello | ToDaemon>(
      socket,
      () => (peer.terms ? MAX_REQUEST : MAX_HELLO),
      (message) =>
        peer.terms
          ? this.#receive(peer, peer.terms, message as ToDaemon, dispatcher)
          : this.#greet(peer, message as Hello, address),
    );
  }

  cancelCalls(): void {
    for (const { calls } of this.#peers) for (const call of calls.values()) call.cancel();
  }

  async finishCalls(): Promise<void> {
    await Promise.all(this.#answering);
  }

  /** Resolves once every client has been told, or has had its chance to listen. */
  async sayGoodbye(patienceMs: number): Promise<void> {
    const told = [...this.#peers].map(({ socket }) => {
      return new Promise((resolve) => socket.write(encodeMessage({ bye: true }, MIN_FRAME_BUDGET), resolve));
    });
    await Promise.race([Promise.all(told), new Promise((resolve) => setTimeout(resolve, patienceMs))]);
  }

  /** A client that meets a stopping daemon hears nothing until `bye`, and then starts the next. */
  #greet(peer: Peer, hello: Hello, address: Address): void {
    const { build, publicKey, takeNotices, stopping } = this.#options;
    try {
      const caller = acceptHello(Object(hello), address, build);
      if (caller === "superseded") {
        send(peer, { superseded: true });
        stopping.abort();
      }
      if (caller === "superseded" || stopping.signal.aborted) return;
      peer.terms = { ...hello, ...caller, connection: hello.ownTab ? connectionOf(peer.socket) : undefined };
      const notices = caller.actor.role === "operator" ? takeNotices() : [];
      send(peer, { welcome: { publicKey, notices } });
    } catch (error) {
      send(peer, { refused: failed(error).error });
      peer.socket.destroySoon();
    }
  }

  #receive(peer: Peer, terms: CatalogCaller & Hello, message: ToDaemon, dispatcher: Dispatcher<DaemonHost>): void {
    if ("cancel" in message) peer.calls.get(message.cancel)?.cancel();
    if ("cancel" in message || this.#options.stopping.signal.aborted) return;
    const { id } = message;
    if (peer.calls.size >= MAX_CALLS_PER_CLIENT || this.#answering.size >= MAX_CALLS) {
      send(peer, { id, reply: busy() });
      return;
    }
    const onProgress = (progress: JsonObject): void => send(peer, { progressOf: id, progress });
    const { connection } = terms;
    const caller =
      message.wantsProgress && connection ? { ...terms, connection: { ...connection, onProgress } } : terms;
    const call = dispatcher.accept(message, caller, terms.deadlineMs);
    peer.calls.set(id, call);
    const answering = dispatcher.answer(call).then((reply) => {
      send(peer, { id, reply });
      peer.calls.delete(id);
      this.#answering.delete(answering);
    });
    this.#answering.add(answering);
  }
}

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
