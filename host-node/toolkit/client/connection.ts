import { connect, type Socket } from "node:net";
import { CounterfoilError } from "../../../host-shared/base/errors/error.ts";
import type { JsonObject } from "../../../host-shared/base/values/json.ts";
import type { ToolRequest } from "../../../host-shared/catalog/dispatch/call.ts";
import type { Reply } from "../../../host-shared/catalog/envelope.ts";
import { encodeMessage, readMessages } from "../../ports/system/messages.ts";
import type { Address } from "./address.ts";
import { type Hello, MAX_REQUEST, type ToClient, type Welcome } from "./protocol.ts";

/** How long past a call's deadline a silent daemon is given. */
const GRACE_MS = 10_000;
/** Long enough for one that is stopping to finish. */
const GREETING_MS = 30_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A call with no reply either never began, or may have. */
export type CallOutcome = Reply | "unsent" | "lost";

export type OnProgress = (progress: JsonObject) => void;

/** One socket to a daemon. It keeps the process alive only while something is awaited. */
export class DaemonConnection {
  readonly #closed: Promise<void>;
  /** Undefined if the daemon went away first. */
  readonly welcome: Promise<Welcome | undefined>;
  /** Whether it went away to make room for this build. */
  hasSuperseded = false;
  readonly #socket: Socket;
  readonly #waiting = new Map<number, (delivery: CallOutcome) => void>();
  readonly #listeners = new Map<number, OnProgress>();
  readonly #silence: NodeJS.Timeout;
  #unanswered: "unsent" | "lost" = "lost";
  #calls = 0;

  constructor({ socket: path, pid }: Address, hello: Hello) {
    const socket = connect(path);
    this.#socket = socket;
    socket.on("error", () => {}); // `close` follows
    socket.write(encodeMessage(hello, MAX_REQUEST));
    this.#closed = new Promise((resolve) => socket.on("close", () => resolve(this.#end())));
    this.welcome = new Promise((resolve, reject) => {
      const giveUp = (): void => {
        const message = `The daemon does not answer. If that goes on, end it: kill -9 ${pid}`;
        reject(new CounterfoilError("daemon_unreachable", message, { retryable: true }));
        socket.destroy();
      };
      const patience = setTimeout(giveUp, Math.min(hello.deadlineMs + GRACE_MS, GREETING_MS));
      this.#closed.then(() => resolve(undefined)).then(() => clearTimeout(patience));
      const receive = (message: ToClient): void => {
        if ("id" in message) this.#settle(message.id, message.reply);
        else if ("progressOf" in message) this.#listeners.get(message.progressOf)?.(message.progress);
        else if ("bye" in message) this.#unanswered = "unsent";
        else if ("superseded" in message) this.hasSuperseded = true;
        else if ("refused" in message) reject(new CounterfoilError(message.refused.code, message.refused.message));
        else {
          clearTimeout(patience);
          socket.unref();
          resolve(message.welcome);
        }
      };
      readMessages(socket, () => Number.POSITIVE_INFINITY, receive);
    });
    const silenceMs = Math.min(hello.deadlineMs + GRACE_MS, LONGEST_TIMER_MS);
    this.#silence = setTimeout(() => this.#waiting.size > 0 && socket.destroy(), silenceMs).unref();
  }

  get isOpen(): boolean {
    return this.#socket.writable;
  }

  send(request: ToolRequest, signal?: AbortSignal, onProgress?: OnProgress): Promise<CallOutcome> {
    const id = ++this.#calls;
    const frames = encodeMessage({ id, ...request, wantsProgress: onProgress && true }, MAX_REQUEST);
    if (frames.length > MAX_REQUEST) {
      throw new CounterfoilError("limit_exceeded", `The request is over the limit of ${MAX_REQUEST >> 20} MiB.`);
    }
    const delivery = new Promise<CallOutcome>((resolve) => this.#waiting.set(id, resolve));
    if (onProgress) this.#listeners.set(id, onProgress);
    this.#silence.refresh();
    // Queued calls are written together, so their error does not say which of them got through.
    const isAlone = this.#socket.writableLength === 0;
    this.#socket.ref().write(frames, (error) => error && isAlone && this.#settle(id, "unsent"));
    if (!signal) return delivery;
    const cancel = (): unknown => this.#socket.write(encodeMessage({ cancel: id }, MAX_REQUEST));
    signal.addEventListener("abort", cancel);
    return delivery.finally(() => signal.removeEventListener("abort", cancel));
  }

  /** Resolves once the daemon has hung up. */
  outlast(): Promise<void> {
    this.#socket.ref();
    return this.#closed;
  }

  close(): void {
    this.#socket.destroy();
  }

  #settle(id: number, delivery: CallOutcome): void {
    this.#waiting.get(id)?.(delivery);
    this.#waiting.delete(id);
    this.#listeners.delete(id);
    if (this.#waiting.size === 0) this.#socket.unref();
  }

  #end(): void {
    clearTimeout(this.#silence);
    for (const id of this.#waiting.keys()) this.#settle(id, this.#unanswered);
  }
}
