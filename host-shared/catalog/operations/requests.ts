import type { Clock } from "../../base/ports.ts";
import type { Approval } from "../../runtime/pipeline/approvals.ts";
import type { Vault } from "../../vault/vault.ts";
import type { Operation, OperationKind, Options } from "../operation.ts";
import { presenterOf, resultFrom, type ToolResult } from "../tool.ts";
import type { DispatchedChanges } from "./changes.ts";

/** Requests that need the operator's approval, under the approval's id. Once sent, one is as its change is. */
export class Requests implements OperationKind {
  readonly #vault: Vault;
  readonly #changes: DispatchedChanges;
  readonly #clock: Clock;
  /** Those being taken up, whose approval is not yet marked as used. */
  readonly #resuming = new Set<string>();

  constructor(vault: Vault, changes: DispatchedChanges, clock: Clock) {
    this.#vault = vault;
    this.#changes = changes;
    this.#clock = clock;
  }

  live(): Operation[] {
    return this.#vault.approvals().map((approval) => this.#unsent(approval));
  }

  async find(id: string): Promise<Operation | undefined> {
    const approval = this.#vault.approval(id);
    const sent = approval?.status === "used" ? await this.#changes.find(`s${approval.step}`) : undefined;
    return sent ? { ...sent, id } : approval && this.#unsent(approval);
  }

  /** Asking for the outcome of an approved request is what sends it. */
  async outcome(operation: Operation, options: Options): Promise<ToolResult | undefined> {
    const { id, status, token, owner } = operation;
    // Its provider may have reconciled it since its run ended.
    if (owner === "provider") return this.#changes.outcome({ ...operation, id: `s${this.#vault.approval(id)?.step}` });
    return status === "running" || (status === "waiting" && !token) ? undefined : this.resume(id, options);
  }

  continue({ id }: Operation, _input: unknown, options: Options): Promise<ToolResult> {
    return this.resume(id, options);
  }

  cancel({ id }: Operation, options: Options): Promise<unknown> {
    return this.#vault.run("system.withdraw", { id }, options);
  }

  /** Rejects with `approval_required` while it is pending. */
  async resume(id: string, options: Options): Promise<ToolResult> {
    this.#resuming.add(id);
    try {
      const step = await this.#vault.resume(id, options);
      return { ...resultFrom(step), presentedBy: presenterOf(step.receipt.intent) };
    } finally {
      this.#resuming.delete(id);
    }
  }

  #unsent({ id, status, actor, change, expires, step }: Approval): Operation {
    const request = { id, summary: change.summary, actor, replay: "never" } as const;
    if (status === "rejected") return { ...request, status: "cancelled", owner: "daemon", step };
    if (status === "stale") return { ...request, status: "failed", owner: "daemon", step };
    if (status === "used") return { ...request, status: "running", owner: "daemon" };
    if (this.#clock() >= expires) return { ...request, status: "failed", owner: "daemon" };
    if (status === "pending") return { ...request, status: "waiting", owner: "operator" };
    const token = this.#resuming.has(id) ? undefined : change.digest.slice(0, 12);
    return token
      ? { ...request, status: "waiting", owner: actor.role, token }
      : { ...request, status: "running", owner: "daemon" };
  }
}
