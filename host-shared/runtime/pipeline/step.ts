import type { CounterfoilError } from "../../base/errors/error.ts";
import { errorOf, failure } from "../../base/errors/failure.ts";
import type { Answer, Effect, Entry, Receipt } from "../../base/values/entry.ts";
import { decodeJson, type Json } from "../../base/values/json.ts";
import type { Layout, Widget } from "../../base/values/widgets.ts";
import type { Kernel } from "../kernel/kernel.ts";
import type { ReadBlob } from "./blobs.ts";

/** A layout depends on its widgets' regions alone, and this many widgets have few arrangements. */
const REMEMBERED_WIDGETS = 4;

/** The kernel ends a step with these, whatever its effect answered. */
const OVERRULING = ["aborted", "approval_stale", "effect_mismatch"];

/** What a run leaves for its caller and not for the log. */
export type RunDetails = { answer?: Answer; cause?: unknown; stack?: string; console?: string[] };

/** An intent that succeeded, with its entry durable. */
export type Step<Result = Json> = {
  result: Result;
  receipt: Receipt;
  widgets: Widget[];
  layout: Layout;
  entry: Entry;
  /** What its dApp printed. It is not in the log, so a repeat has none. */
  console: string[];
};

/** A service step's one effect, whose answer is its result. */
export function serviceEffect({ receipt, input, outcome }: Entry): Effect | undefined {
  const isOverruled = "error" in outcome && OVERRULING.includes(outcome.error.code);
  return receipt.dappId === null && !isOverruled ? input.effects[0] : undefined;
}

/** @internal Builds what a caller is told of an entry: a step, or an error that is thrown. */
export class Reporter {
  readonly #kernel: Kernel;
  readonly #layouts = new Map<string, Layout>();

  constructor(kernel: Kernel) {
    this.#kernel = kernel;
  }

  report(entry: Entry, { answer, cause, stack, console = [] }: RunDetails): Step {
    const { receipt, outcome } = entry;
    const told = answer && serviceEffect(entry) ? answer : outcome;
    const error = errorIn(entry, told);
    if (!error) {
      const { result } = told as { result: Json };
      return { result, receipt, widgets: outcome.widgets, layout: this.#layout(outcome.widgets), entry, console };
    }
    if (cause !== undefined) error.causedBy(cause);
    if (stack !== undefined || console.length > 0) error.diagnostics = { stack, console };
    error.receipt = receipt;
    throw error;
  }

  #layout(widgets: Widget[]): Layout {
    const regions = widgets.map(({ region }) => region).join();
    const layout = this.#layouts.get(regions) ?? this.#kernel.layout(widgets);
    if (widgets.length <= REMEMBERED_WIDGETS) this.#layouts.set(regions, layout);
    return layout;
  }
}

/** @internal What an entry's caller is told. A service step's answer is read from its blob. */
export async function answerOf(entry: Entry, readBlob: ReadBlob): Promise<Answer> {
  const effect = serviceEffect(entry);
  return effect ? decodeJson<Answer>(await readBlob(effect.answer)) : entry.outcome;
}

/** The error for a caller whose step did not succeed, if it did not. */
function errorIn(entry: Entry, answer: Answer): CounterfoilError | undefined {
  if ("error" in answer) return errorOf(answer.error);
  const settled = answer.result as { operation: number; status: string; summary: string };
  const unknown = ["system.settle", "system.reserve"].includes(entry.receipt.intent) && settled.status === "unknown";
  if (!unknown) return undefined;
  return failure("outcome_unknown", { operation: settled.operation, status: settled.status, summary: settled.summary });
}
