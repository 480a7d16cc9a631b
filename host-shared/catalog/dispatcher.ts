import { CounterfoilError } from "../base/errors/error.ts";
import { failure } from "../base/errors/failure.ts";
import type { Awaitable, Clock, OpenStore } from "../base/ports.ts";
import type { JsonObject } from "../base/values/json.ts";
import type { Vault } from "../vault/vault.ts";
import { Call, type CallContext, type ToolRequest } from "./call.ts";
import { Cursors } from "./cursors.ts";
import type { Reply } from "./envelope.ts";
import { checkInput } from "./fields.ts";
import { Jobs } from "./operations/jobs.ts";
import { Operations } from "./operations/operations.ts";
import { packHolds } from "./packs.ts";
import { Presenter } from "./presenter.ts";
import { type CatalogCaller, type ProviderNeed, resultFrom, type Tool, type ToolResult } from "./tool.ts";

/** Long work that ends within this answers as a short call does. */
const FIRST_WAIT_MS = 1000;

export type DispatcherPorts<Host> = {
  vault: Vault;
  host: Host;
  store: OpenStore;
  clock: Clock;
  provides(need: ProviderNeed): Promise<boolean>;
};

/** Serves a catalog on a vault. Every rule about who may call what is here, and none is in an adapter. */
export class Dispatcher<Host> {
  readonly operations: Operations;
  readonly #entries: Map<string, Tool<Host>>;
  readonly #presenter: Presenter<Host>;
  readonly #shared: CallContext<Host>;
  readonly #provides: DispatcherPorts<Host>["provides"];

  constructor(entries: Tool<Host>[], ports: DispatcherPorts<Host>) {
    const { vault, store, host, clock } = ports;
    const jobs = new Jobs(vault, store.private, ({ entry, input }, options, job) =>
      this.#entry(entry).handle?.(input, { ...this.#shared, actor: options.actor, options, job }),
    );
    this.operations = new Operations(vault, jobs, clock);
    this.#entries = new Map(entries.map((entry) => [entry.id, entry]));
    this.#presenter = new Presenter(this.#entries);
    this.#provides = ports.provides;
    this.#shared = { vault, history: store, host, cursors: new Cursors(clock), operations: this.operations };
  }

  /** The call can be cancelled while `answer` is under way. */
  accept(request: ToolRequest, caller: CatalogCaller, deadlineMs: number): Call<Host> {
    return new Call(this.#shared, caller, request, deadlineMs);
  }

  /** Never rejects. */
  async answer(call: Call<Host>): Promise<Reply> {
    try {
      const entry = this.#entry(call.request.entry);
      this.#authorise(entry, call);
      if (entry.provider && !(await this.#provides(entry.provider))) {
        throw failure("provider_required", { action: entry.cli?.route ?? entry.id, need: entry.provider });
      }
      return this.#presenter.answer(entry, await this.#run(entry, call), call);
    } catch (error) {
      return this.#presenter.failure(error, call);
    } finally {
      call.end();
    }
  }

  #entry(id: string): Tool<Host> {
    const entry = this.#entries.get(id);
    if (!entry) throw failure("not_found", { what: `catalog entry ${JSON.stringify(id)}` });
    return entry;
  }

  #authorise({ id, cli, mcp, pack, role, action }: Tool<Host>, caller: CatalogCaller): void {
    if (role === "operator" && caller.actor.role !== "operator" && !action) {
      throw failure("permission_required", { action: cli?.route ?? id });
    }
    if (!packHolds(caller.pack, pack)) {
      const message = `${mcp ?? id} is in the ${pack} pack. The operator can serve it: counterfoil mcp --pack ${pack}`;
      throw new CounterfoilError("permission_required", message);
    }
  }

  #run(entry: Tool<Host>, call: Call<Host>): Awaitable<ToolResult> {
    const input = call.input();
    if (!entry.handle) return call.vault.run(entry.action ?? entry.id, input, call.options).then(resultFrom);
    const checked = checkInput(entry.input, input);
    if (!entry.long) return entry.handle(checked, call);
    return this.operations
      .start(entry, checked as JsonObject, call.options)
      .then((id) => this.operations.wait(id, FIRST_WAIT_MS, call.options));
  }
}
