import { resolve } from "node:path";
import envPaths from "env-paths";
import type { Request } from "../../host-shared/catalog/call.ts";
import type { Display, Reply } from "../../host-shared/catalog/envelope.ts";
import { CounterfoilError } from "../../host-shared/errors/error.ts";
import type { JsonObject } from "../../host-shared/protocol/json.ts";
import { Client } from "../client/client.ts";
import type { Installation } from "../client/installation.ts";
import { print, showProgress } from "./terminal.ts";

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

  constructor(flags: GlobalFlags, installation: Installation) {
    this.vault = resolve(
      flags.vault ?? (process.env.COUNTERFOIL_VAULT || envPaths("counterfoil", { suffix: "" }).data),
    );
    this.flags = flags;
    this.installation = installation;
    this.client = new Client({
      vault: this.vault,
      installation,
      agent: flags.agent === undefined ? undefined : { name: flags.agent, pack: "admin" },
      deadlineMs: flags.deadline === undefined ? undefined : flags.deadline * 1000,
      onNotice: (notice) => this.notify(notice),
    });
  }

  /** Calls an entry for its reply to be printed, and stays with long work until it ends. */
  async forward(entry: string, input: object, typed?: Request["typed"]): Promise<Reply> {
    const { json, idempotencyKey } = this.flags;
    const reader = json ? "program" : "person";
    let reply = await this.client.call({ entry, input: input as JsonObject, typed, idempotencyKey, reader });
    while (reply.running) {
      const { id, progress } = reply.running;
      showProgress(`Working on ${id}`, progress);
      reply = await this.client.call({ entry: "operation.wait", input: { id, seconds: 1 }, reader });
    }
    return reply;
  }

  /** Calls an entry for its data. */
  async ask<Data>(entry: string, input: JsonObject = {}): Promise<Data> {
    const reply = await this.client.call<Data>({ entry, input });
    if (reply.ok) return reply.data;
    throw new CounterfoilError(reply.error.code, reply.error.message, reply.error);
  }

  notify(notice: string): void {
    print(process.stderr, [{ tone: "strong", text: `notice: ${notice}` }]);
  }

  /** The reply of a command that ran in this process. */
  done(data: unknown, display: Display): Reply {
    return { ok: true, data, display };
  }
}
