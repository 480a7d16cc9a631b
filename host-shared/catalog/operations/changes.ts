import { errorOf, failure } from "../../base/errors/failure.ts";
import type { Entry } from "../../base/values/entry.ts";
import type { JsonObject } from "../../base/values/json.ts";
import { type DeliveryRule, deliveryRuleOf, type Wording } from "../../proof/audit/wording.ts";
import { operationsClosedBy } from "../../runtime/kernel/state.ts";
import type { RecordedChange } from "../../runtime/pipeline/approvals.ts";
import { answerOf } from "../../runtime/pipeline/step.ts";
import type { Vault } from "../../vault/vault.ts";
import type { Operation, OperationKind } from "../operation.ts";
import { presenterOf, type ToolResult } from "../tool.ts";

/** Changes that were written ahead. The id `s12` names the one whose `system.dispatched` step is 12. */
export class DispatchedChanges implements OperationKind {
  readonly #vault: Vault;
  readonly #wordings: Wording[];
  /** Opening a vault settles all that were open before, so these are all that there are. */
  readonly #open = new Map<string, Operation>();

  constructor(vault: Vault, wordings: Wording[]) {
    this.#wordings = wordings;
    this.#vault = vault;
  }

  /** Call with each durable entry. Says whether it opened or closed a change. */
  notice(entry: Entry): boolean {
    const before = this.#open.size;
    for (const sequence of before > 0 ? operationsClosedBy(entry) : []) this.#open.delete(`s${sequence}`);
    const opened = openedBy(entry, this.#wordings);
    if (opened) this.#open.set(opened.id, opened);
    return this.#open.size !== before;
  }

  live(): Operation[] {
    return [...this.#open.values()];
  }

  async find(id: string): Promise<Operation | undefined> {
    if (this.#open.has(id) || !/^s\d{1,15}$/.test(id)) return this.#open.get(id);
    const from = Number(id.slice(1));
    let found: Operation | undefined;
    for await (const entry of this.#vault.log({ from })) {
      found ??= openedBy(entry, this.#wordings);
      if (!found) return undefined;
      if (!operationsClosedBy(entry).includes(from) && !rechecks(entry, from, this.#wordings)) continue;
      found = { ...found, status: statusAt(entry, this.#wordings), step: entry.receipt.sequence };
      // A provider may yet find out what became of its own.
      if (found.status !== "unknown" || found.owner !== "provider") break;
    }
    return found;
  }

  async outcome({ id, summary, status, step }: Operation): Promise<ToolResult | undefined> {
    if (step === undefined) return undefined;
    for await (const entry of this.#vault.log({ from: step, to: step })) {
      const { receipt } = entry;
      const answer = await answerOf(entry, (hash) => this.#vault.blob(hash));
      if ("error" in answer) throw Object.assign(errorOf(answer.error), { receipt });
      if (status !== "unknown") return { data: answer.result, receipt, presentedBy: presenterOf(receipt.intent) };
      throw Object.assign(failure("outcome_unknown", { summary, operation: Number(id.slice(1)) }), { receipt });
    }
  }
}

function openedBy({ receipt, input, outcome }: Entry, wordings: Wording[]): Operation | undefined {
  if (receipt.intent !== "system.dispatched" || "error" in outcome) return undefined;
  const { summary, run } = input.payload as RecordedChange;
  return {
    id: `s${receipt.sequence}`,
    summary,
    actor: input.actor,
    status: "running",
    owner: deliveryRuleOf(wordings, run.action) ? "provider" : "daemon",
    replay: "never",
  };
}

/** Whether the step gives a provider's verdict on that change. One that learnt nothing gives none. */
function rechecks({ receipt, input, outcome }: Entry, operation: number, wordings: Wording[]): boolean {
  const isVerdict = ({ recheckAction, failedCode }: DeliveryRule): boolean =>
    receipt.intent === recheckAction && (!("error" in outcome) || outcome.error.code === failedCode);
  return (
    wordings.some(({ deliveries }) => deliveries?.some(isVerdict)) &&
    (input.payload as JsonObject).operation === operation
  );
}

function statusAt({ receipt, input, outcome }: Entry, wordings: Wording[]): Operation["status"] {
  if (receipt.intent === "system.settle") return (input.payload as JsonObject).status as Operation["status"];
  if (!("error" in outcome)) return "completed";
  if (outcome.error.code === "outcome_unknown") return "unknown";
  const rule = deliveryRuleOf(wordings, receipt.intent);
  return rule && outcome.error.code !== rule.failedCode ? "unknown" : "failed";
}
