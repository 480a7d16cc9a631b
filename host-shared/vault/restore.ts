// A restored or copied vault does not know what was done after its backup, so it gives up whatever that may have used.

import type { KeyedChange, Narrowing, Restore } from "../base/ports.ts";
import type { Entry } from "../base/values/entry.ts";
import type { JsonObject } from "../base/values/json.ts";
import type { Kernel } from "../runtime/kernel/kernel.ts";
import { type PendingRepairStep, passOverRefusal, stillDue } from "./finish-repair.ts";
import { defined, OPERATOR } from "./options.ts";
import type { Vault } from "./vault.ts";

const REASON = "The vault was restored or copied, and this may have been sent since.";

/** Returns true for a step in which a restore or a copy withdrew an approval. */
export const isRestoreWithdrawal = ({ receipt, input }: Entry): boolean =>
  receipt.intent === "system.withdraw" && input.actor.role === "operator" && Object(input.payload).reason === REASON;

/** Returns true for the step that records a restore or a copy. */
export const isRestoreNote = ({ receipt, input, outcome }: Entry): boolean =>
  receipt.intent === "system.note" && "result" in outcome && (input.payload as JsonObject | null)?.kind === "restore";

/** Takes the steps that answer a restore. If it is cut short, the store reports the restore again and the rest follow. */
export async function recordRestore(vault: Vault, kernel: Kernel, restore: Restore): Promise<void> {
  const { sign, missing, changes = [], narrowings = [] } = restore;
  const { receipt } = await vault.run("system.note", defined({ kind: "restore", sign, missing }));
  vault.notices.push(
    `This vault was restored or copied: ${sign}. Step ${receipt.sequence} records that, and its history forks there from any other copy's. Use only one of them. ${lossOf(missing)} Check before you retry a change, and repeat any revoke that is not listed as taken again.`,
  );
  for (const narrowing of narrowings) await narrowAgain(vault, kernel, narrowing);

  for (const { id, status, change } of vault.approvals()) {
    if (status === "pending" && restore.isUpgrade) {
      vault.notices.push(`Before you approve ${id}, check that no other copy has sent it: ${change.summary}`);
      continue;
    }
    await vault.run("system.withdraw", { id, reason: REASON }).catch(passOver("approval_closed"));
    vault.notices.push(`Withdrew approval ${id}, which may have been used since the backup: ${change.summary}`);
  }

  const lost = changes.filter((change) => isKeyUnused(kernel, change));
  const reserve = (change: KeyedChange): Promise<unknown> =>
    vault.run("system.reserve", { ...change, summary: `A change by ${change.run.action}` });
  await Promise.all(lost.map((change) => reserve(change).catch(passOver("outcome_unknown"))));
  if (lost.length > 0) {
    vault.notices.push(
      `Changes sent under an idempotency key in the missing steps: ${lost.length}. A retry with such a key gives outcome_unknown, and sends nothing.`,
    );
  }
  await restore.recorded();
}

/** Its key lets a history take it only once, so a grant that follows outlasts the next restore. */
async function narrowAgain(vault: Vault, kernel: Kernel, { step, name, owed }: Narrowing): Promise<void> {
  for (const [index, each] of (owed as PendingRepairStep[]).entries()) {
    const key = `lost-${name}-${index}`;
    const due = stillDue(kernel, each);
    if (!due || !("action" in due) || kernel.state.idempotencyRecord(OPERATOR, key)) continue;
    const taken = await vault.run(due.action, due.payload, { idempotencyKey: key }).catch(passOverRefusal);
    if (taken) vault.notices.push(`Took missing step ${step} again: ${due.action} ${JSON.stringify(due.payload)}`);
  }
}

function lossOf(missing?: number): string {
  if (!missing) return "If the vault took steps after this copy was made, changes in them are not known here.";
  return missing === 1
    ? "1 later step is missing, and changes in it are not known here."
    : `${missing} later steps are missing, and changes in them are not known here.`;
}

function isKeyUnused(kernel: Kernel, { actor, run, operation }: KeyedChange): boolean {
  // An operation that is still open here is settled as after a crash.
  const open = kernel.state.openOperation(operation);
  // A key that is held for a run which waits here would let that run go on, and send what it has since sent.
  const record = kernel.state.idempotencyRecord(actor, run.idempotencyKey);
  return open?.change.run.idempotencyKey !== run.idempotencyKey && (!record || record.open === true);
}

const passOver =
  (code: string) =>
  (error: { code?: string }): void => {
    if (error.code !== code) throw error;
  };
