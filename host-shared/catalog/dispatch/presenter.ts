import { CounterfoilError } from "../../base/errors/error.ts";
import { failure } from "../../base/errors/failure.ts";
import type { Receipt } from "../../base/values/entry.ts";
import { printable } from "../../base/values/printable.ts";
import { shellWord } from "../../base/values/shell-word.ts";
import { kebab } from "../../base/values/wording.ts";
import { briefReceipt, type Envelope, failed, type Next, type Reply } from "../envelope.ts";
import { isVisibleTo, waitFor } from "../operation.ts";
import { partOf } from "../parts.ts";
import type { Tool, ToolResult } from "../tool.ts";
import type { Call } from "./call.ts";

const ERROR_BUDGET = 2000;

/** Words an answer or a failure for its reader: a program, a person or a model. */
export class Presenter<Host> {
  readonly #tools: Map<string, Tool<Host>>;

  constructor(tools: Map<string, Tool<Host>>) {
    this.#tools = tools;
  }

  answer(called: Tool<Host>, answer: ToolResult, call: Call<Host>): Reply {
    const { data, coverage, running, diagnostics, presentedBy = "" } = answer;
    const { show, text, budget, mcpResult } = this.#tools.get(presentedBy) ?? called;
    const cursor = text ? Object(data).cursor : answer.cursor;
    const next = answer.next && this.#next(answer.next);
    const about = { receipt: briefReceipt(answer.receipt), cursor, coverage, next, running, diagnostics };
    const { reader = "program" } = call.request;
    if (reader === "program") return { ok: true, data, ...about };

    if (reader === "person") {
      return { ok: true, data: null, ...about, display: show?.(data) ?? [JSON.stringify(data, null, 2)] };
    }
    if (mcpResult) return { ok: true, data: null, mcpResult: mcpResult(data) };
    const { receipt, running: _, ...rest } = about;
    const whole =
      text?.(data) ?? JSON.stringify({ data, step: receipt?.sequence, ...rest, next: next && forModel(next) });
    return { ok: true, data: null, text: budget === "caller" ? whole : this.#fit(whole, budget, call) };
  }

  failure(thrown: unknown, call: Call<Host>): Reply {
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

  #next({ id, input }: NonNullable<ToolResult["next"]>): Next {
    const { mcp, cli } = this.#tools.get(id) as Tool<Host>;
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

const forModel = ({ command: _, ...call }: Next): Next => call;
