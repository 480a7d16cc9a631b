import { CounterfoilError } from "../errors/error.ts";
import { failure } from "../errors/failure.ts";
import { shellWord } from "../errors/kernel.ts";
import type { Awaitable, Clock, OpenStore } from "../ports.ts";
import type { Receipt } from "../protocol/entry.ts";
import type { JsonObject } from "../protocol/json.ts";
import { printable } from "../protocol/printable.ts";
import type { Vault } from "../vault/vault.ts";
import { Call, type Request, type Shared } from "./call.ts";
import { Cursors } from "./cursors.ts";
import { type Answer, answerFrom, type Caller, type Entry, type ProviderNeed } from "./entry.ts";
import { briefReceipt, type Envelope, failed, type Next, type Reply } from "./envelope.ts";
import { checkInput } from "./fields.ts";
import { Jobs } from "./operations/jobs.ts";
import { isVisibleTo, waitFor } from "./operations/operation.ts";
import { Operations } from "./operations/operations.ts";
import { packHolds } from "./packs.ts";
import { partOf } from "./parts.ts";

/** Long work that ends within this answers as a short call does. */
const FIRST_WAIT_MS = 1000;
const ERROR_BUDGET = 2000;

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
  readonly #entries: Map<string, Entry<Host>>;
  readonly #shared: Shared<Host>;
  readonly #provides: DispatcherPorts<Host>["provides"];

  constructor(entries: Entry<Host>[], ports: DispatcherPorts<Host>) {
    const { vault, store, host, clock } = ports;
    const jobs = new Jobs(vault, store.private, ({ entry, input }, options, job) =>
      this.#entry(entry).handle?.(input, { ...this.#shared, actor: options.actor, options, job }),
    );
    this.operations = new Operations(vault, jobs, clock);
    this.#entries = new Map(entries.map((entry) => [entry.id, entry]));
    this.#provides = ports.provides;
    this.#shared = { vault, history: store, host, cursors: new Cursors(clock), operations: this.operations };
  }

  /** The call can be cancelled while `answer` is under way. */
  accept(request: Request, caller: Caller, deadlineMs: number): Call<Host> {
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
      return this.#present(entry, await this.#run(entry, call), call);
    } catch (error) {
      return this.#presentFailure(error, call);
    } finally {
      call.end();
    }
  }

  #entry(id: string): Entry<Host> {
    const entry = this.#entries.get(id);
    if (!entry) throw failure("not_found", { what: `catalog entry ${JSON.stringify(id)}` });
    return entry;
  }

  #authorise({ id, cli, mcp, pack, role, action }: Entry<Host>, caller: Caller): void {
    if (role === "operator" && caller.actor.role !== "operator" && !action) {
      throw failure("permission_required", { action: cli?.route ?? id });
    }
    if (!packHolds(caller.pack, pack)) {
      const message = `${mcp ?? id} is in the ${pack} pack. The operator can serve it: counterfoil mcp --pack ${pack}`;
      throw new CounterfoilError("permission_required", message);
    }
  }

  #run(entry: Entry<Host>, call: Call<Host>): Awaitable<Answer> {
    const input = call.input();
    if (!entry.handle) return call.vault.run(entry.action ?? entry.id, input, call.options).then(answerFrom);
    const checked = checkInput(entry.input, input);
    if (!entry.long) return entry.handle(checked, call);
    return this.operations
      .start(entry, checked as JsonObject, call.options)
      .then((id) => this.operations.wait(id, FIRST_WAIT_MS, call.options));
  }

  #present(called: Entry<Host>, answer: Answer, call: Call<Host>): Reply {
    const { data, coverage, running, diagnostics, presentedBy = "" } = answer;
    const { show, text, budget } = this.#entries.get(presentedBy) ?? called;
    const cursor = text ? Object(data).cursor : answer.cursor;
    const next = answer.next && this.#next(answer.next);
    const about = { receipt: briefReceipt(answer.receipt), cursor, coverage, next, running, diagnostics };
    const { reader = "program" } = call.request;
    if (reader === "program") return { ok: true, data, ...about };

    if (reader === "person") {
      return { ok: true, data: null, ...about, display: show?.(data) ?? [JSON.stringify(data, null, 2)] };
    }
    const { receipt, running: _, ...rest } = about;
    const whole =
      text?.(data) ?? JSON.stringify({ data, step: receipt?.sequence, ...rest, next: next && forModel(next) });
    return { ok: true, data: null, text: budget === "caller" ? whole : this.#fit(whole, budget, call) };
  }

  #presentFailure(thrown: unknown, call: Call<Host>): Reply {
    const { code, receipt } = thrown instanceof CounterfoilError ? thrown : ({} as Partial<CounterfoilError>);
    const envelope = failed(thrown);
    // Its cause is not for the caller or for the log, and whoever mends it needs that.
    if (envelope.error.code === "internal_error") console.error(new Date().toISOString(), call.request.entry, thrown);
    // A step knows only that its signal fired, and that may have been the call's deadline.
    if (code === "cancelled" && call.stopped) envelope.error = failed(call.stopped).error;
    if (code === "approval_required") this.#leadToApproval(envelope, receipt, call);
    const { error, next, diagnostics } = envelope;
    const { reader = "program" } = call.request;
    // A dApp chooses its own words, so they stay on one line, where they cannot pose as a line of ours.
    const fromDApp = Boolean(receipt?.dappId) && reader !== "program";
    if (fromDApp) Object.assign(error, { code: printable(error.code), message: printable(error.message) });
    if (reader !== "model") return envelope;

    const lines = [`${error.code}: ${error.message}`];
    if (error.retryable) lines.push("retryable: true");
    if (diagnostics) lines.push(`diagnostics: ${JSON.stringify(diagnostics)}`);
    if (next) lines.push(`next: ${next.tool} ${JSON.stringify(next.arguments)}`);
    const text = fromDApp ? this.#fit(lines.join("\n"), ERROR_BUDGET, call) : lines.join("\n");
    return { ok: false, error: { ...error, message: "", data: undefined }, text };
  }

  /** A dApp can throw any code. Only a live approval that this very action asked for leads anywhere. */
  #leadToApproval(
    envelope: Envelope & { ok: false },
    receipt: Receipt | undefined,
    { vault, actor }: Call<Host>,
  ): void {
    const approval = vault.approval(String(envelope.error.data?.id));
    const isGenuine =
      (approval?.status === "pending" || approval?.status === "approved") &&
      isVisibleTo(actor, approval.actor) &&
      (!receipt || receipt.intent === approval.change.run.action);
    if (isGenuine) envelope.next = this.#next(waitFor(approval.id));
    if (!receipt?.dappId) return;
    const claimed = new CounterfoilError(
      "dapp_error",
      `${receipt.intent} claimed an approval that it had not asked for.`,
    );
    const asked = isGenuine && { id: approval.id, expires: approval.expires, summary: approval.change.summary };
    envelope.error = failed(asked ? failure("approval_required", asked) : claimed).error;
  }

  #next({ id, input }: NonNullable<Answer["next"]>): Next {
    const { mcp, cli } = this.#entry(id);
    const positional = cli?.args?.map((arg) => arg.split(":")[0]) ?? [];
    const words = Object.entries(input).map(([field, value]) => {
      return `${positional.includes(field) ? "" : `--${kebab(field)} `}${shellWord(String(value))}`;
    });
    return { tool: mcp, arguments: input, command: cli && ["counterfoil", cli.route, ...words].join(" ") };
  }

  #fit(text: string, budget: number, { actor, cursors }: Call<Host>): string {
    return partOf({ text, start: 0, budget }, actor, cursors);
  }
}

/** A field's name as a flag. */
export const kebab = (field: string): string => field.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

const forModel = ({ command: _, ...call }: Next): Next => call;
