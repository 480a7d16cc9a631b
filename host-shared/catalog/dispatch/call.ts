import { failure } from "../../base/errors/failure.ts";
import type { History } from "../../base/ports.ts";
import { isObject, type JsonObject } from "../../base/values/json.ts";
import type { Wording } from "../../proof/audit/wording.ts";
import type { Vault } from "../../vault/vault.ts";
import type { Cursors } from "../cursors.ts";
import type { Audience } from "../envelope.ts";
import type { Operations } from "../operation.ts";
import type { CatalogCaller, HandlerContext } from "../tool.ts";

/** Lets a running step reach its own deadline first, so that the log says `timeout` and not `cancelled`. */
const DEADLINE_SLACK_MS = 50;

export type ToolRequest = {
  /** The tool's id, under the name that the socket gives it. */
  entry: string;
  input?: JsonObject;
  /** Fields as the JSON text that a person typed, for the kernel to read without rounding or dropping anything. */
  typed?: Record<string, string>;
  idempotencyKey?: string;
  reader?: Audience;
  /** Asks to hear the progress that a service reports. */
  wantsProgress?: boolean;
};

/** What all calls have in common. */
export type CallContext<Host> = Omit<HandlerContext<Host>, "actor" | "options" | "job">;

/** A request under way. Its signal and timer are made on first use, since they would cost a short read most of its time. */
export class Call<Host> implements HandlerContext<Host> {
  readonly vault: Vault;
  readonly history: History;
  readonly host: Host;
  readonly wordings: Wording[];
  readonly cursors: Cursors;
  readonly operations: Operations;
  readonly actor: CatalogCaller["actor"];
  readonly pack: CatalogCaller["pack"];
  readonly request: ToolRequest;
  readonly #connection: CatalogCaller["connection"];
  readonly #deadlineMs: number;
  #controller?: AbortController;
  #options?: HandlerContext["options"];
  #timer?: ReturnType<typeof setTimeout>;

  constructor(shared: CallContext<Host>, caller: CatalogCaller, request: ToolRequest, deadlineMs: number) {
    this.vault = shared.vault;
    this.history = shared.history;
    this.host = shared.host;
    this.wordings = shared.wordings;
    this.cursors = shared.cursors;
    this.operations = shared.operations;
    this.actor = caller.actor;
    this.pack = caller.pack;
    this.request = request;
    this.#connection = caller.connection;
    this.#deadlineMs = deadlineMs;
  }

  get options(): HandlerContext["options"] {
    if (this.#options) return this.#options;
    const { entry: what, idempotencyKey } = this.request;
    const ms = this.#deadlineMs;
    this.#controller ??= new AbortController();
    this.#timer = setTimeout(() => this.#controller?.abort(failure("timeout", { what, ms })), ms + DEADLINE_SLACK_MS);
    const { signal } = this.#controller;
    this.#options = { actor: this.actor, idempotencyKey, deadlineMs: ms, signal, connection: this.#connection };
    return this.#options;
  }

  /** The request's fields, with those that were typed read in. */
  input(): JsonObject {
    const { typed = {}, input = {} } = this.request;
    if (!isObject(input) || !isObject(typed))
      throw failure("invalid_input", { path: "input", problem: "must be an object" });
    for (const [path, text] of Object.entries(typed)) {
      if (typeof text !== "string") throw failure("invalid_input", { path, problem: "must be JSON text" });
      input[path] = this.vault.parseJson(text);
    }
    return input;
  }

  /** Why it was stopped, if it was. */
  get stopped(): unknown {
    return this.#controller?.signal.reason;
  }

  cancel(): void {
    this.#controller ??= new AbortController();
    this.#controller.abort(failure("cancelled"));
  }

  end(): void {
    clearTimeout(this.#timer);
  }
}
