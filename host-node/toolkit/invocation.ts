import { CounterfoilError } from "../../host-shared/base/errors/error.ts";
import type { JsonObject } from "../../host-shared/base/values/json.ts";
import type { ToolRequest } from "../../host-shared/catalog/dispatch/call.ts";
import type { Display, Reply } from "../../host-shared/catalog/envelope.ts";
import { Client, type ClientOptions } from "./client/client.ts";
import type { Installation } from "./client/installation.ts";
import { print, showProgress } from "./terminal/output.ts";

export type GlobalFlags = {
  vault?: string;
  json?: boolean;
  agent?: string;
  idempotencyKey?: string;
  deadline?: number;
};

/** One run of the CLI: who is calling which vault, and the way to its daemon. */
export class Invocation {
  readonly vault: string;
  readonly flags: GlobalFlags;
  readonly installation: Installation;
  readonly client: Client;

  constructor(vault: string, flags: GlobalFlags, installation: Installation) {
    this.vault = vault;
    this.flags = flags;
    this.installation = installation;
    this.client = this.clientAs(flags.agent === undefined ? undefined : { name: flags.agent, pack: "admin" });
  }

  clientAs(agent: ClientOptions["agent"]): Client {
    const { vault, installation, flags } = this;
    const deadlineMs = flags.deadline === undefined ? undefined : flags.deadline * 1000;
    const onNotice = (notice: string): unknown =>
      print(process.stderr, [{ tone: "strong", text: `notice: ${notice}` }]);
    return new Client({ vault, installation, agent, deadlineMs, onNotice });
  }

  /** Calls a tool for its reply to be printed, and stays with long work until it ends. */
  async forward(tool: string, input: object, typed?: ToolRequest["typed"]): Promise<Reply> {
    let reply = await this.#call(tool, input, { typed, idempotencyKey: this.flags.idempotencyKey });
    while (reply.running) {
      const { id, progress } = reply.running;
      showProgress(`Working on ${id}`, progress);
      reply = await this.#call("operation.wait", { id, seconds: 1 });
    }
    return reply;
  }

  /** Waits for as long as was asked, and no longer. One call to the daemon gives up at half its deadline. */
  async waitFor(id: string, seconds: number): Promise<Reply> {
    const end = performance.now() + seconds * 1000;
    for (let left = seconds; ; ) {
      const reply = await this.#call("operation.wait", { id, seconds: left });
      left = Math.round((end - performance.now()) / 1000);
      const isUndecided = reply.next?.tool === "operation_wait" && reply.next.arguments.id === id;
      if (!isUndecided || left <= 0) return reply;
    }
  }

  /** Calls a tool for its data. */
  async ask<Data>(tool: string, input: JsonObject = {}): Promise<Data> {
    const reply = await this.client.call<Data>({ entry: tool, input });
    if (reply.ok) return reply.data;
    throw new CounterfoilError(reply.error.code, reply.error.message, reply.error);
  }

  /** The reply of a command that ran in this process. */
  done(data: unknown, display: Display): Reply {
    return { ok: true, data, display };
  }

  #call(tool: string, input: object, more?: Pick<ToolRequest, "typed" | "idempotencyKey">): Promise<Reply> {
    const reader = this.flags.json ? "program" : "person";
    return this.client.call({ entry: tool, input: input as JsonObject, reader, ...more });
  }
}
