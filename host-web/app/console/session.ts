import type { JsonObject } from "../../../host-shared/base/values/json.ts";
import type { Layout, Widget } from "../../../host-shared/base/values/widgets.ts";
import type { ToolRequest } from "../../../host-shared/catalog/dispatch/call.ts";
import type { Envelope, ReplyError } from "../../../host-shared/catalog/envelope.ts";

type SessionGrant = { credential: string; mayDecide: boolean };
type Success<Data> = Envelope<Data> & { ok: true };

const STORED = "session";

/** A call that was refused, or that reached nothing. */
export class Refusal extends Error {
  readonly code: string;
  readonly step?: number;

  constructor({ code, message }: Pick<ReplyError, "code" | "message">, step?: number) {
    super(message);
    this.code = code;
    this.step = step;
  }
}

async function post<Data>(path: string, body: unknown, credential = ""): Promise<Success<Data>> {
  const headers = { "content-type": "application/json", authorization: `Bearer ${credential}` };
  const reply: Envelope<Data> = await fetch(path, { method: "POST", headers, body: JSON.stringify(body) })
    .then((response) => response.json())
    .catch(() => {
      throw new Refusal({ code: "console_stopped", message: "The console is not answering. It may have stopped." });
    });
  if (!reply.ok) throw new Refusal(reply.error, reply.receipt?.sequence);
  return reply;
}

/** The way to the daemon. Its credential is in `sessionStorage`, which belongs to this tab and this port. */
export class ConsoleSession {
  readonly mayDecide: boolean;
  readonly #credential: string;

  /** Spends the token in the address, or takes up what this tab held before it was reloaded. */
  static async open(): Promise<ConsoleSession> {
    const token = location.hash.slice(1);
    history.replaceState(null, "", "/");
    try {
      if (token) sessionStorage.setItem(STORED, JSON.stringify((await post<SessionGrant>("/session", { token })).data));
    } catch (error) {
      if (!sessionStorage.getItem(STORED)) throw error;
    }
    return new ConsoleSession(JSON.parse(sessionStorage.getItem(STORED) ?? "{}"));
  }

  private constructor({ credential, mayDecide }: SessionGrant) {
    this.#credential = credential;
    this.mayDecide = mayDecide;
  }

  call<Data>(entry: string, input: JsonObject = {}, typed?: ToolRequest["typed"]): Promise<Success<Data>> {
    return post("/call", { entry, input, typed }, this.#credential);
  }

  async ask<Data>(entry: string, input?: JsonObject): Promise<Data> {
    return (await this.call<Data>(entry, input)).data;
  }

  async layout(widgets: Widget[]): Promise<Layout> {
    return (await post<Layout>("/layout", widgets, this.#credential)).data;
  }
}
