import type { JsonObject } from "../../../host-shared/base/values/json.ts";
import type { Layout, Widget } from "../../../host-shared/base/values/widgets.ts";
import type { ToolRequest } from "../../../host-shared/catalog/dispatch/call.ts";
import type { Envelope, ReplyError } from "../../../host-shared/catalog/envelope.ts";

/** The server puts `mark` on each answer to this session, which tells it from whatever takes its port later. */
type SessionGrant = { credential: string; mark: string; mayDecide: boolean };
type Success<Data> = Envelope<Data> & { ok: true };

const STORED = "session";
const RETRY_MS = 300;
/** After this a call is given up, so that nothing is sent long after its operator has turned away. */
const PATIENCE_MS = 30_000;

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

/** Resolves to undefined if no whole answer came. */
async function post<Data>(path: string, body: unknown, grant?: SessionGrant): Promise<Envelope<Data> | undefined> {
  const headers = { "content-type": "application/json", authorization: `Bearer ${grant?.credential ?? ""}` };
  const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(body) }).catch(() => undefined);
  const reply: Envelope<Data> | undefined = await response?.json().catch(() => undefined);
  if (!reply?.ok || !grant || response?.headers.get("console-mark") === grant.mark) return reply;
  throw new Refusal({ code: "session_required", message: "Another program now answers on this port." });
}

function successOf<Data>(reply: Envelope<Data> | undefined): Success<Data> {
  const message =
    "The console did not answer. A command may have taken effect, so see the timeline before repeating it.";
  if (!reply) throw new Refusal({ code: "connection_lost", message });
  if (!reply.ok) throw new Refusal(reply.error, reply.receipt?.sequence);
  return reply;
}

/** The way to the daemon. Its credential is in `sessionStorage`, which belongs to this tab and this port. */
export class ConsoleSession {
  readonly mayDecide: boolean;
  /** Hears for how many ms the console has not answered, and zero once it does again. */
  onCut: (ms: number) => void = () => {};
  readonly #grant: SessionGrant;
  #cutAt?: number;

  /** Spends the token in the address, or takes up what this tab held before it was reloaded. */
  static async open(): Promise<ConsoleSession> {
    const token = location.hash.slice(1);
    history.replaceState(null, "", "/");
    try {
      if (token) sessionStorage.setItem(STORED, JSON.stringify(successOf(await post("/session", { token })).data));
    } catch (error) {
      if (!sessionStorage.getItem(STORED)) throw error;
    }
    return new ConsoleSession(JSON.parse(sessionStorage.getItem(STORED) ?? "{}"));
  }

  private constructor(grant: SessionGrant) {
    this.#grant = grant;
    this.mayDecide = grant.mayDecide;
  }

  /** The server runs each `id` once, so a call whose answer was lost can be sent again. */
  call<Data>(entry: string, input: JsonObject = {}, typed?: ToolRequest["typed"]): Promise<Success<Data>> {
    return this.#send("/call", { id: crypto.randomUUID(), entry, input, typed });
  }

  async ask<Data>(entry: string, input?: JsonObject): Promise<Data> {
    return (await this.call<Data>(entry, input)).data;
  }

  async layout(widgets: Widget[]): Promise<Layout> {
    return (await this.#send<Layout>("/layout", widgets)).data;
  }

  async #send<Data>(path: string, body: unknown): Promise<Success<Data>> {
    for (let giveUp: number | undefined; Date.now() < (giveUp ?? Number.POSITIVE_INFINITY); ) {
      const reply = (await this.#isReachable()) ? await post<Data>(path, body, this.#grant) : undefined;
      if (reply) return successOf(reply);
      giveUp ??= Date.now() + PATIENCE_MS;
      this.#cutAt ??= Date.now() - 1;
      this.onCut(Date.now() - this.#cutAt);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    return successOf<Data>(undefined);
  }

  /** After a cut, nothing that was typed is sent until the server has shown its mark. */
  async #isReachable(): Promise<boolean> {
    if (this.#cutAt === undefined) return true;
    const reply = await post("/layout", [], this.#grant);
    if (!reply) return false;
    successOf(reply);
    this.#cutAt = undefined;
    this.onCut(0);
    return true;
  }
}
