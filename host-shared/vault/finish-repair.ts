// A repair stores what the vault must not forget before it cuts the log, and the next opening with the key takes it up.

import { CounterfoilError } from "../base/errors/error.ts";
import type { PrivateStore } from "../base/ports.ts";
import type { Json, JsonObject } from "../base/values/json.ts";
import type { Allowance, Permit } from "../base/values/records.ts";
import { markPruning } from "../proof/history/prune.ts";
import type { Kernel } from "../runtime/kernel/kernel.ts";
import type { Pipeline } from "../runtime/pipeline/pipeline.ts";
import { narrowedPermit } from "./narrow-permit.ts";
import { defined, OPERATOR } from "./options.ts";

const STORED_AS = "repair";

export const UNFINISHED_REPAIR =
  "A repair is unfinished, so this lacks its record and the revokes that it must repeat. Open the vault with its key, and export again.";

/** What a step that was set aside still calls for. Each only narrows what is allowed, so repeating it is harmless. */
export type PendingRepairStep =
  | { action: string; payload: JsonObject; idempotencyKey?: string; notice?: string }
  /** No more than these may stay granted, and none if the dApp had been confined to other origins. */
  | { grantee: JsonObject; granted: string[]; origins?: Json }
  /** It replaced the allowance for that place and agent, which may have been wider. */
  | { allowance: Allowance }
  | { permit: Permit }
  | { rejectAll: true }
  | { notice: string };

export async function owedSteps(store: PrivateStore): Promise<PendingRepairStep[]> {
  return JSON.parse((await store.get(STORED_AS)) ?? "[]");
}

export function storeOwedSteps(store: PrivateStore, owed: PendingRepairStep[]): Promise<void> {
  return store.set(STORED_AS, owed.length > 0 ? JSON.stringify(owed) : undefined);
}

/**
 * Takes the steps that a repair left owing. Returns what the operator should hear.
 * @internal
 */
export async function finishRepair(pipeline: Pipeline, store: PrivateStore): Promise<string[]> {
  const owed = await owedSteps(store);
  if (owed.length === 0) return [];
  const notices: string[] = [];
  for (const step of owed.flatMap((each) => ("rejectAll" in each ? rejections(pipeline) : each))) {
    const due = stillDue(pipeline.kernel, step);
    if (due && "action" in due) {
      const { action, payload, idempotencyKey } = due;
      if (action === "system.prune") await markPruning(store);
      const taken = await pipeline.run({ action, payload, idempotencyKey, actor: OPERATOR }).catch(passOverRefusal);
      if (!taken) continue;
    }
    if (due && "notice" in due && due.notice) notices.push(due.notice);
  }
  await storeOwedSteps(store, []);
  return notices;
}

/** What the present state leaves of an owed step, if anything. */
export function stillDue(kernel: Kernel, step: PendingRepairStep): PendingRepairStep | undefined {
  if ("permit" in step) return permitting(kernel, step.permit);
  return "grantee" in step ? revoking(kernel, step) : "allowance" in step ? narrowing(kernel, step) : step;
}

/** One that is pending here may have been rejected, or approved and used, in a step that was set aside. */
function rejections({ approvals, clock }: Pipeline): PendingRepairStep[] {
  return approvals.live(clock()).map(({ id, change }) => ({
    action: "system.reject",
    payload: { id, reason: "A step that repair set aside may have used or rejected it." },
    notice: `Took back approval ${id}, which may have been used or rejected: ${change.summary}`,
  }));
}

function revoking(
  kernel: Kernel,
  { grantee, granted, origins }: Extract<PendingRepairStep, { grantee: unknown }>,
): PendingRepairStep | undefined {
  const { agent, dappId } = grantee;
  const held = agent ? kernel.state.agentGrants(String(agent)) : kernel.state.dappGrants(String(dappId));
  const confinedTo = kernel.state.dappOrigins(String(dappId)) ?? null;
  const kept = origins === undefined || kernel.digest(origins) === kernel.digest(confinedTo) ? granted : [];
  const capabilities = held.filter((capability) => !kept.includes(capability));
  if (capabilities.length === 0) return undefined;
  const notice = `Revoked ${capabilities.join(", ")} from ${agent ?? dappId}, as a step that was set aside had narrowed it.`;
  return { action: "system.revoke", payload: { ...grantee, capabilities }, notice };
}

function narrowing(kernel: Kernel, { allowance }: { allowance: Allowance }): PendingRepairStep | undefined {
  const held = kernel.state
    .allowancesFor(allowance.origin)
    .find(({ path, agent }) => path === allowance.path && agent === allowance.agent);
  if (!held) return undefined;
  const submit = Boolean(held.submit && allowance.submit);
  const [expires] = [held.expires, allowance.expires].filter((time) => time !== undefined).sort((a, b) => a - b);
  if (submit === Boolean(held.submit) && expires === held.expires) return undefined;
  const notice = `Narrowed the allowance for ${held.origin} again, as a step that was set aside had.`;
  return { action: "system.allow", payload: defined({ ...held, submit, expires }) as JsonObject, notice };
}

function permitting(kernel: Kernel, lost: Permit): PendingRepairStep | undefined {
  const held = kernel.state.permits().filter(({ server }) => server === lost.server);
  const payload = narrowedPermit(lost, held);
  const notice = `Narrowed the permits again, as a step that was set aside had: ${JSON.stringify(payload)}`;
  return payload && { action: "system.permit", payload, notice };
}

/** A payload may be malformed, or revoke what only another set-aside step had granted. A reserve always ends as unknown. */
export function passOverRefusal(error: unknown): undefined {
  if (!(error instanceof CounterfoilError) || ["safe_mode", "vault_unavailable"].includes(error.code)) throw error;
}
