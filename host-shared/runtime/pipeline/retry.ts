// Running an intent again after it stopped to wait for an approval.

import type { CounterfoilError } from "../../base/errors/error.ts";
import { failure } from "../../base/errors/failure.ts";
import { readLog } from "../../base/log-entries.ts";
import type { History } from "../../base/ports.ts";
import type { Effect, MadeChange } from "../../base/values/entry.ts";
import { decodeJson, type Hash, type JsonObject } from "../../base/values/json.ts";
import type { Kernel, StampedIntent } from "../kernel/kernel.ts";
import { type Approval, type ChangeDetail, isOpen } from "./approvals.ts";
import type { ReadBlob } from "./blobs.ts";
import type { EffectRequest } from "./executor.ts";

/** Names what an effect asks for. The kernel computes the same, to check an effect against its write-ahead. */
export const callHash = (kernel: Kernel, { action, request }: EffectRequest): Hash =>
  kernel.digest({ action, request });

/** These act on a session's page, so what one does depends on all those before it. */
const usesPage = ({ action }: EffectRequest): boolean => action.startsWith("web.");

type Sources = { kernel: Kernel; readBlob: ReadBlob; history: History };

/** What the earlier run did and asked for, and how much of that the present run has asked for again. */
export class Retry {
  readonly approval: Approval;
  readonly detail: ChangeDetail;
  /** The changes that the earlier run made. Each names its effect's index there. */
  readonly made: MadeChange[];
  /** Whether the operator has approved the request, so that the run may do nothing new before it. */
  readonly isApproved: boolean;
  /** Whether the caller named the approval, and did not just repeat its call. */
  isNamed = false;
  /** Whether the run has come to the effect that asked. */
  hasAsked = false;
  readonly #call?: Hash;
  /** The earlier effects that are still there to reuse, by index, with their calls' hashes. */
  readonly #left = new Map<number, Hash>();
  #isOnSamePage = true;

  private constructor(kernel: Kernel, approval: Approval, detail: ChangeDetail, now: number, call?: Hash) {
    const { status, change } = approval;
    this.approval = approval;
    this.detail = detail;
    this.made = change.made ?? changesIn(detail.effects);
    this.isApproved = status === "approved" && isOpen(approval, now);
    // Once the question is closed, only the changes and what led to them stand. Later reads are made afresh.
    const kept = isOpen(approval, now) ? detail.effects.length : (this.made.at(-1)?.effect ?? -1) + 1;
    for (const [index, effect] of detail.effects.slice(0, kept).entries()) {
      // Under rules 1 a dApp could catch a wait and go on. That is no answer to give it again.
      if (effect.error !== "approval_required") this.#left.set(index, callHash(kernel, effect));
    }
    this.#call = kept < detail.effects.length ? undefined : call;
  }

  static async load({ kernel, readBlob, history }: Sources, approval: Approval, now: number): Promise<Retry> {
    const detail = decodeJson<ChangeDetail>(await readBlob(approval.change.detail));
    const call = approval.change.call ?? (await refusedCall(kernel, history, approval));
    return new Retry(kernel, approval, detail, now, call);
  }

  /** What the retry's intent shares with the earlier run's, so that it can ask for the same things. */
  get inherited(): Pick<StampedIntent, "time" | "seed" | "retries"> {
    const { time, seed } = this.detail.intent;
    return { time, seed, retries: { approval: this.approval.id, made: this.made } };
  }

  /** Whether the run has taken over every earlier change. Until then, a new one might be one of them in another form. */
  get hasCaughtUp(): boolean {
    return this.made.every(({ effect }) =>
      effect < this.detail.effects.length ? !this.#left.has(effect) : this.hasAsked,
    );
  }

  /** Whether the earlier run had itself put its session on the page that the request came from. */
  get fixesPage(): boolean {
    return this.detail.effects.some(usesPage) || this.made.some(({ effect }) => effect === this.detail.effects.length);
  }

  /** Hands over the earlier effect that made this very call, in whatever order it comes, once. */
  take(call: Hash): { effect: Effect; made: MadeChange[] } | undefined {
    const index = [...this.#left].find(([, earlier]) => earlier === call)?.[0];
    if (index === undefined) return undefined;
    const effect = this.detail.effects[index] as Effect;
    if (usesPage(effect) && index !== this.#nextOnPage) this.#isOnSamePage = false;
    this.#left.delete(index);
    return { effect, made: this.#madeBy(index) };
  }

  /**
   * Returns the changes that the effect which asked had already made, if this call is that effect again, and otherwise
   * undefined. A direct call is always the same one, though its payload may be concealed differently.
   */
  ask(effect: EffectRequest, call: Hash, isDirect: boolean): MadeChange[] | undefined {
    const hasSamePast = !usesPage(effect) || (this.#isOnSamePage && this.#nextOnPage === undefined);
    if (!this.hasAsked && (isDirect || (call === this.#call && hasSamePast))) {
      this.hasAsked = true;
      return this.#madeBy(this.detail.effects.length);
    }
    if (usesPage(effect)) this.#isOnSamePage = false;
    return undefined;
  }

  stale(): CounterfoilError {
    return staleError(this.approval, this.made);
  }

  #madeBy(index: number): MadeChange[] {
    return this.made.filter(({ effect }) => effect === index);
  }

  get #nextOnPage(): number | undefined {
    return [...this.#left.keys()].find((index) => usesPage(this.detail.effects[index] as Effect));
  }
}

export function staleError({ id, change }: Approval, made: MadeChange[] = change.made ?? []): CounterfoilError {
  return failure("approval_stale", { id, summary: change.summary, made } as JsonObject);
}

/** An approval that was asked for under rules 1 lists no changes, and one that it had reused may be a change too. */
function changesIn(effects: Effect[]): MadeChange[] {
  return effects.flatMap(({ action, operations: [operation], reused }, effect): MadeChange[] => {
    if (operation !== undefined) return [{ effect, operation, summary: action }];
    return reused ? [{ effect, summary: action }] : [];
  });
}

/** Nor does it name its call. The refused run's entry has it, unless a crash came first. */
async function refusedCall(kernel: Kernel, history: History, { id, change }: Approval): Promise<Hash | undefined> {
  for await (const { input } of readLog(history, { from: Number(id.slice(1)) })) {
    const effect = input.seed === change.run.seed ? input.effects[change.effect] : undefined;
    if (effect) return callHash(kernel, effect);
  }
  return undefined;
}
