// The Chrome DevTools Protocol over a pair of pipes: JSON messages, each ended by a zero byte.

import type { Readable, Writable } from "node:stream";
import { failure } from "../../../../host-shared/web/browser/errors.ts";

/** The browser's refusal of one command. */
export class CdpError extends Error {}

type Message = {
  id?: number;
  method?: string;
  params?: { sessionId?: string };
  sessionId?: string;
  result?: unknown;
  error?: { message: string };
};
type Call = { method: string; sessionId?: string; resolve(result: never): void; reject(error: Error): void };
type Listener = (params: never, sessionId?: string) => void;

/** One connection. Sessions are flat: a `sessionId` picks the target, and without one it is the browser itself. */
export class Cdp {
  readonly #output: Writable;
  readonly #calls = new Map<number, Call>();
  readonly #listeners = new Map<string, Set<Listener>>();
  readonly #closing = new AbortController();
  #partial: Buffer[] = [];
  #nextId = 1;

  constructor(input: Readable, output: Writable) {
    this.#output = output;
    const end = (): void => this.close(failure("browser_failed", { problem: "stopped" }));
    input.on("data", (chunk: Buffer) => this.#read(chunk));
    input.on("close", end).on("error", end);
    output.on("error", end);
  }

  /** Fires when the browser has gone. Its reason is what every command then fails with. */
  get closed(): AbortSignal {
    return this.#closing.signal;
  }

  /** Rejects with a `CdpError` if the command is refused or its target goes, and with `browser_failed` if the browser does. */
  send<Result = unknown>(method: string, params: object = {}, sessionId?: string): Promise<Result> {
    if (this.closed.aborted) return Promise.reject(this.closed.reason);
    return new Promise((resolve, reject) => {
      const id = this.#nextId++;
      this.#calls.set(id, { method, sessionId, resolve, reject });
      this.#output.write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    });
  }

  /** Listens to an event of every session. Returns the function that stops it. */
  on<Params>(event: string, listener: (params: Params, sessionId?: string) => void): () => void {
    const listeners = this.#listeners.get(event) ?? new Set();
    this.#listeners.set(event, listeners.add(listener));
    return () => void listeners.delete(listener);
  }

  close(reason: Error): void {
    this.#closing.abort(reason);
    for (const { reject } of this.#calls.values()) reject(this.closed.reason);
    this.#calls.clear();
  }

  #read(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(0); end >= 0; start = end + 1, end = chunk.indexOf(0, start)) {
      const text = Buffer.concat([...this.#partial, chunk.subarray(start, end)]).toString();
      this.#partial = [];
      try {
        this.#receive(JSON.parse(text));
      } catch (cause) {
        // An exception in a stream's handler would end the whole daemon.
        this.close(Object.assign(failure("browser_failed", { problem: "sent what could not be read" }), { cause }));
      }
    }
    if (start < chunk.length) this.#partial.push(chunk.subarray(start));
  }

  #receive({ id, method = "", params, sessionId, result, error }: Message): void {
    if (id !== undefined) {
      const call = this.#calls.get(id);
      this.#calls.delete(id);
      if (error) call?.reject(new CdpError(`${call.method}: ${error.message}`));
      else call?.resolve(result as never);
      return;
    }
    if (method === "Target.detachedFromTarget") this.#abandon(params?.sessionId);
    for (const listener of [...(this.#listeners.get(method) ?? [])]) listener(params as never, sessionId);
  }

  /** The browser never answers the commands of a target that has gone. */
  #abandon(sessionId: string | undefined): void {
    for (const [id, call] of this.#calls) {
      if (call.sessionId !== sessionId) continue;
      this.#calls.delete(id);
      call.reject(new CdpError(`${call.method}: the target closed`));
    }
  }
}
