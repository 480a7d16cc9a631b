import { unpackJson } from "../../base/values/any-json.ts";
import type { Actor, Effect, Entry } from "../../base/values/entry.ts";
import type { Hash, JsonObject } from "../../base/values/json.ts";
import type { Approval, RecordedChange } from "../../base/values/records.ts";
import type { Admitted, Kernel, StampedIntent } from "../kernel/kernel.ts";
import type { VaultClock } from "./vault-clock.ts";

export type { Approval, RecordedChange };

const RETRY_GRACE_MS = 24 * 60 * 60 * 1000;

/** @internal All that a retry needs: the service's own record, the run's intent, and its effects before this one, and this one's seed. */
export type ChangeDetail = { change: JsonObject; intent: StampedIntent; effects: Effect[]; seed?: string };

export const sameActor = (a: Actor, b: Actor): boolean => a.role === b.role && a.name === b.name;

/** @internal Reads approvals from the state. */
export class Approvals {
  readonly #kernel: Kernel;
  readonly #time: VaultClock;
  /** The ids of the approvals that a run may be a retry of, by its digest. Every step looks here, so it must be cheap. */
  #waiting?: Map<Hash, Set<string>>;

  constructor(kernel: Kernel, time: VaultClock) {
    this.#kernel = kernel;
    this.#time = time;
  }

  /** Call after each step. */
  notice({ receipt, input, outcome }: Entry): void {
    if (receipt.intent === "system.ask" && "result" in outcome)
      this.#add((input.payload as RecordedChange).run.digest, (outcome.result as { id: string }).id);
  }

  get(id: string): Approval | undefined {
    const approval = this.#kernel.state.approval(id);
    if (approval?.change.request !== undefined) approval.request = unpackJson(approval.change.request);
    return approval && this.#time.withClockExpiry(approval);
  }

  /** The approvals that are pending or approved, and have not expired, oldest first. */
  live(now: number): Approval[] {
    return this.#kernel.state
      .requestedApprovalIds()
      .flatMap((id) => this.get(id) ?? [])
      .filter(({ expires }) => now < expires)
      .sort((a, b) => Number(a.id.slice(1)) - Number(b.id.slice(1)));
  }

  /** The approval that a run is the retry of, if any. */
  retriedBy({ actor, idempotencyKey, time }: StampedIntent, { digest, route }: Admitted): Approval | undefined {
    const found = this.#waitingFor(digest, time).filter((approval) => sameActor(approval.actor, actor));
    if (found.length === 0) return undefined;
    const isDirect = route !== "dapp";
    const fitting = found.filter((approval) => {
      const { status, change } = approval;
      const key = change.run.idempotencyKey;
      if (!isOpen(approval, time)) return key === idempotencyKey;
      // With no earlier change to repeat, the same call may well be about another page, and can simply ask again.
      if (isDirect && !change.boundTo) return status === "approved";
      return key === idempotencyKey || key === undefined || idempotencyKey === undefined;
    });
    const own = fitting.findLast(({ change }) => change.run.idempotencyKey === idempotencyKey);
    // A direct call that fits several finds its own by its request, when that is written ahead.
    const isAmbiguous = isDirect && fitting.length > 1 && !own?.change.boundTo && !(own && idempotencyKey);
    return isAmbiguous ? undefined : (own ?? fitting[0]);
  }

  /** The key for a retry: the earlier run's, unless a step has since used it up. */
  keyFor({ actor, change: { run } }: Approval): string | undefined {
    const key = run.idempotencyKey;
    if (key === undefined) return undefined;
    const record = this.#kernel.state.idempotencyRecord(actor, key);
    return !record || (record.open && record.digest === run.digest) ? key : undefined;
  }

  /** The approvals that a retry may still need: the live ones, and those whose runs made changes and have not finished. */
  resumable(now: number): Approval[] {
    const unfinished = this.#kernel.state.unfinishedApprovalIds().flatMap((id) => this.get(id) ?? []);
    return [...unfinished.filter((each) => !isOpen(each, now) && this.#isResumable(each, now)), ...this.live(now)];
  }

  #waitingFor(digest: Hash, now: number): Approval[] {
    if (!this.#waiting) {
      this.#waiting = new Map();
      for (const { id, change } of this.resumable(now)) this.#add(change.run.digest, id);
    }
    const ids = this.#waiting.get(digest);
    if (!ids) return [];
    const approvals = [...ids].flatMap((id) => this.get(id) ?? []).filter((each) => this.#isResumable(each, now));
    if (approvals.length > 0) this.#waiting.set(digest, new Set(approvals.map(({ id }) => id)));
    else this.#waiting.delete(digest);
    return approvals;
  }

  /** Without a key, a call is taken for a retry only until a day after the approval's expiry. */
  #isResumable(approval: Approval, now: number): boolean {
    if (isOpen(approval, now)) return true;
    const hasLapsed = approval.change.run.idempotencyKey === undefined && now >= approval.expires + RETRY_GRACE_MS;
    return !hasLapsed && this.#kernel.state.isUnfinished(approval.id);
  }

  #add(digest: Hash, id: string): void {
    this.#waiting?.set(digest, (this.#waiting.get(digest) ?? new Set<string>()).add(id));
  }
}

/** Whether an approval is pending or approved, and has not expired. */
export const isOpen = ({ status, expires }: Approval, now: number): boolean =>
  (status === "pending" || status === "approved") && now < expires;
