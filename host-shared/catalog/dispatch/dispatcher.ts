import { toBase64 } from "@exodus/bytes/base64.js";
import { CounterfoilError } from "../../base/errors/error.ts";
import { failure } from "../../base/errors/failure.ts";
import type { Awaitable, Clock, OpenStore } from "../../base/ports.ts";
import type { JsonObject } from "../../base/values/json.ts";
import type { Wording } from "../../proof/audit/wording.ts";
import type { Vault } from "../../vault/vault.ts";
import { Cursors } from "../cursors.ts";
import type { Reply } from "../envelope.ts";
import { checkInput } from "../fields.ts";
import { Jobs } from "../operations/jobs.ts";
import { OperationTracker } from "../operations/tracker.ts";
import { packHolds } from "../packs.ts";
import { type CatalogCaller, resultFrom, type Tool, type ToolResult } from "../tool.ts";
import { Call, type CallContext, type ToolRequest } from "./call.ts";
import { Presenter } from "./presenter.ts";

/** Long work that ends within this answers as a short call does. */
const FIRST_WAIT_MS = 1000;

export type DispatcherPorts<Host> = {
  vault: Vault;
  host: Host;
  store: OpenStore;
  clock: Clock;
  wordings: Wording[];
};

/** Serves a catalog on a vault. Every rule about who may call what is here, and none is in an adapter. */
export class Dispatcher<Host> {
  readonly operations: OperationTracker;
  readonly #tools: Map<string, Tool<Host>>;
  readonly #presenter: Presenter<Host>;
  readonly #shared: CallContext<Host>;

  constructor(tools: Tool<Host>[], ports: DispatcherPorts<Host>) {
    const { vault, store, host, clock, wordings } = ports;
    const jobs = new Jobs(vault, store.private, ({ entry: id, input }, options, job) =>
      this.#tool(id).handle?.(input, { ...this.#shared, actor: options.actor, options, job }),
    );
    this.operations = new OperationTracker(vault, jobs, clock, wordings);
    this.#tools = new Map(tools.map((tool) => [tool.id, tool]));
    this.#presenter = new Presenter(this.#tools);
    this.#shared = { vault, history: store, host, wordings, cursors: new Cursors(clock), operations: this.operations };
  }

  /** The call can be cancelled while `answer` is under way. */
  accept(request: ToolRequest, caller: CatalogCaller, deadlineMs: number): Call<Host> {
    return new Call(this.#shared, caller, request, deadlineMs);
  }

  /** Never rejects. */
  async answer(call: Call<Host>): Promise<Reply> {
    try {
      const tool = this.#tool(call.request.entry);
      this.#authorise(tool, call);
      if (tool.needs) await tool.needs.check(tool, call);
      const result = await this.#run(tool, call);
      const reply = this.#presenter.answer(tool, result, call);
      const image = tool.image?.(result.data);
      return image
        ? { ...reply, image: { type: image.type, data: toBase64(await call.vault.blob(image.blob)) } }
        : reply;
    } catch (error) {
      return this.#presenter.failure(error, call);
    } finally {
      call.end();
    }
  }

  #tool(id: string): Tool<Host> {
    const tool = this.#tools.get(id);
    if (!tool) throw failure("not_found", { what: `catalog entry ${JSON.stringify(id)}` });
    return tool;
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

  #run(tool: Tool<Host>, call: Call<Host>): Awaitable<ToolResult> {
    const input = call.input();
    if (!tool.handle) return call.vault.run(tool.action ?? tool.id, input, call.options).then(resultFrom);
    const checked = checkInput(tool.input, input);
    if (!tool.long) return tool.handle(checked, call);
    return this.operations
      .start(tool, checked as JsonObject, call.options)
      .then((id) => this.operations.wait(id, FIRST_WAIT_MS, call.options));
  }
}
