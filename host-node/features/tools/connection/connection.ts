import { Client, ProtocolError } from "@modelcontextprotocol/client";
import * as z from "zod/mini";
import type { JsonObject } from "../../../../host-shared/base/values/json.ts";
import { failure } from "../../../../host-shared/features/tools/errors.ts";
import { cancellation } from "../../../../host-shared/runtime/pipeline/queues.ts";
import { parseExactly, stringifyExactly } from "../../../toolkit/json-rpc/exact-numbers.ts";
import type { Credentials } from "../registry/credentials.ts";
import type { Launch, ToolDefinition } from "../registry/registration.ts";
import { type Channel, FloodMeter } from "./channel.ts";
import { httpChannel } from "./http.ts";
import { stdioChannel } from "./stdio.ts";

/** A server's first start may download it. */
const START_MS = 100_000;
/** A call is ended by its step's deadline, and not by the SDK's. */
const NO_TIMEOUT = 2 ** 31 - 1;
/** How long a server has to show life after a call timed out, and after one was cancelled, which it may be finishing. */
const PROBE_MS = { timeout: 2000, cancelled: 10_000 };
/** How long a list of tools stands, from a server that may not say when it changes. */
const LIST_STANDS_MS = 1000;
const MAX_TOOLS = 1000;
const STDERR_SHOWN = 300;

const anyResult = z.looseObject({});
const toolList = z.object({
  tools: z.array(z.looseObject({ name: z.string().check(z.regex(/^\P{C}{1,200}$/u)), inputSchema: z.looseObject({}) })),
  nextCursor: z.nullish(z.string()),
});

/** Returns true if nothing listened, or the server refused the session or the credentials. */
function wasTurnedAway(error: unknown): boolean {
  const { cause, data } = Object(error);
  return cause?.code === "ECONNREFUSED" || [400, 401, 403, 404].includes(data?.status);
}

export type CallOptions = { signal: AbortSignal; onProgress?(progress: JsonObject): void };

/** One run of one server. Once it has ended, each call fails with the reason. All that it says is concealed here. */
export class ServerConnection {
  /** Resolves once it is known whether the server has hung. */
  probed: Promise<unknown> = Promise.resolve();
  readonly #name: string;
  readonly #credentials: () => Credentials;
  readonly #client = new Client({ name: "counterfoil", version: "1" });
  readonly #meter = new FloodMeter(() => this.#end("flooded its output, and was stopped"));
  readonly #channel: Channel;
  readonly #started: Promise<void>;
  #tools?: Promise<ToolDefinition[]>;
  readonly #isRemote: boolean;
  #listedAt = 0;
  #calls = 0;
  #problem?: string;
  #closed?: Promise<unknown>;

  constructor(launch: Launch & { name: string }, credentials: () => Credentials) {
    this.#name = launch.name;
    this.#isRemote = launch.url !== undefined;
    this.#credentials = credentials;
    const watcher = { meter: this.#meter, end: (problem: string) => this.#end(problem) };
    this.#channel = (launch.url ? httpChannel : stdioChannel)(launch, watcher);
    this.#client.setNotificationHandler("notifications/tools/list_changed", () => {
      this.#tools = undefined;
    });
    this.#started = this.#client.connect(this.#channel.transport, { timeout: START_MS }).catch((error) => {
      this.#end(`did not start: ${this.#reasonOf(error)}`);
    });
  }

  get isRunning(): boolean {
    return this.#problem === undefined;
  }

  /** The tools that it offers now. They are listed again once it says that they have changed, or may have failed to. */
  tools(): Promise<ToolDefinition[]> {
    const tells = !this.#isRemote && this.#client.getServerCapabilities()?.tools?.listChanged;
    if (!tells && performance.now() - this.#listedAt > LIST_STANDS_MS) this.forgetTools();
    this.#tools ??= this.#list().catch((error) => {
      this.#end(`did not list its tools: ${this.#reasonOf(error)}`);
      throw this.failure();
    });
    return this.#tools;
  }

  /** A server that serves one request at a time could not answer during a call, so its list then stands. */
  forgetTools(): void {
    if (this.#calls === 0) this.#tools = undefined;
  }

  /** Takes and returns JSON text. */
  async call(name: string, json: string, { signal, onProgress }: CallOptions): Promise<string> {
    const onprogress =
      onProgress &&
      ((progress: object) => onProgress(JSON.parse(this.#credentials().inJson(stringifyExactly(progress)))));
    const request = { method: "tools/call", params: { name, arguments: parseExactly(json) } };
    this.#calls++;
    try {
      const result = await this.#client.request(request, anyResult, { signal, onprogress, timeout: NO_TIMEOUT });
      this.#meter.reset();
      return this.#credentials().inJson(stringifyExactly(result));
    } catch (error) {
      if (signal.aborted) throw this.#abandon(signal);
      if (this.isRunning && error instanceof ProtocolError)
        throw failure("server_refused", { server: this.#name, code: String(error.code), said: this.#reasonOf(error) });
      this.#end(`failed: ${this.#reasonOf(error)}`);
      throw this.failure(wasTurnedAway(error));
    } finally {
      this.#calls--;
    }
  }

  /** `unsent` says that the server surely did not take the call. */
  failure(unsent = false): Error {
    return failure("server_failed", { server: this.#name, problem: this.#problem ?? "failed", unsent });
  }

  async close(): Promise<void> {
    this.#end("was stopped", true);
    await this.#closed;
  }

  async #list(): Promise<ToolDefinition[]> {
    this.#listedAt = Number.POSITIVE_INFINITY;
    await this.#started;
    const tools: ToolDefinition[] = [];
    for (let cursor: string | undefined, pages = 0; pages === 0 || cursor; pages++) {
      if (Math.max(pages, tools.length) > MAX_TOOLS) throw new Error(`it has over ${MAX_TOOLS}`);
      const page = await this.#client.request({ method: "tools/list", params: { cursor } }, toolList);
      for (const tool of page.tools)
        tools.push({ name: tool.name, definition: this.#credentials().inJson(stringifyExactly(tool)) });
      cursor = page.nextCursor ?? undefined;
    }
    this.#listedAt = performance.now();
    return tools;
  }

  /** A server that has not answered is asked for something else, and is ended if it does not answer that either. */
  #abandon(signal: AbortSignal): Error {
    const reason = cancellation(signal);
    const timeout = reason.code === "timeout" ? PROBE_MS.timeout : PROBE_MS.cancelled;
    this.probed = this.#client.request({ method: "tools/list" }, anyResult, { timeout }).catch((error) => {
      if (!(error instanceof ProtocolError)) this.#end("hung, and was stopped");
    });
    return reason;
  }

  #reasonOf(error: unknown): string {
    const { message = String(error), cause, data } = Object(error);
    const detail = cause?.code ?? (data?.status && `HTTP ${data.status}`);
    return this.#credentials().remark(detail ? `${detail}, ${message}` : message);
  }

  #end(problem: string, isGently = false): void {
    if (!this.isRunning) return;
    // Concealed before it is cut, so that no part of a secret is left.
    const whole = this.#credentials().inText(this.#channel.stderr().trim());
    const stderr = isGently ? "" : this.#credentials().remark(whole.slice(-STDERR_SHOWN).toWellFormed());
    this.#problem = (stderr ? `${problem}. It last printed ${JSON.stringify(stderr)}` : problem).toWellFormed();
    this.#closed = this.#channel.close(isGently).catch(() => {});
    if (!isGently) this.#client.close().catch(() => {});
    else this.#closed.then(() => this.#client.close()).catch(() => {});
  }
}
