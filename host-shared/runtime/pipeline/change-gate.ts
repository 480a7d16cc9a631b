import { CounterfoilError } from "../../base/errors/error.ts";
import { failure } from "../../base/errors/failure.ts";
import type { Effect, MadeChange } from "../../base/values/entry.ts";
import type { Bytes, Hash } from "../../base/values/json.ts";
import type { Admitted, StampedIntent } from "../kernel/kernel.ts";
import type { ChangeDetail, RecordedChange } from "./approvals.ts";
import type { EffectRequest } from "./executor.ts";
import type { Pipeline } from "./pipeline.ts";
import { callHash, type Retry } from "./retry.ts";
import type { Change, EffectScope } from "./service.ts";
import { recordDispatch, type Sent } from "./write-ahead.ts";

/** How one effect is to be performed. */
export type Attempt = Pick<EffectScope, "seed" | "approved" | "mayHaveMoved">;

/** Decides what one run may send: nothing after a wait, and in a retry no earlier change and nothing unapproved. */
export class ChangeGate {
  /** The wait or the refusal that has ended the run. */
  stop?: CounterfoilError;
  /** The changes that this run itself has written ahead. */
  readonly sent: Sent[] = [];
  readonly #pipeline: Pipeline;
  readonly #intent: StampedIntent;
  readonly #admitted: Admitted;
  /** The run's finished effects, which its owner adds to. */
  readonly #effects: readonly Effect[];
  readonly #retry?: Retry;
  /** The changes of this run, and those that it has taken over. */
  #made: MadeChange[] = [];

  constructor(pipeline: Pipeline, intent: StampedIntent, admitted: Admitted, effects: Effect[], retry?: Retry) {
    this.#pipeline = pipeline;
    this.#intent = intent;
    this.#admitted = admitted;
    this.#effects = effects;
    this.#retry = retry;
  }

  /** The retry, for as long as it holds an approval that it has not used. */
  get unused(): Retry | undefined {
    return this.#retry?.isApproved && !this.#hasDispatched ? this.#retry : undefined;
  }

  /** Returns the earlier run's effect in place of this call, so that it does not happen twice. */
  reuse(call: EffectRequest): Effect | undefined {
    // What follows a new change must see that change.
    const taken = this.#hasDispatched ? undefined : this.#retry?.take(callHash(this.#pipeline.kernel, call));
    if (!taken) return undefined;
    this.#takeOver(taken.made);
    const { unsent: _, ...effect } = taken.effect;
    return { ...effect, operations: [], reused: true };
  }

  /** Lets a call be performed. Throws `approval_stale` if the run holds an approval for something else. */
  begin(call: EffectRequest): Attempt {
    const { kernel } = this.#pipeline;
    const retry = this.#retry;
    const seedOf = (...place: (string | number)[]): string => kernel.digest([this.#intent.seed, ...place]).slice(0, 32);
    if (!retry) return { seed: seedOf(this.#effects.length) };

    const made = this.#hasDispatched ? undefined : retry.ask(call, callHash(kernel, call), !this.#dappId);
    if (this.unused && !(made && retry.hasCaughtUp)) throw this.#end(retry.stale());
    // A retry's effects may have shifted, and a new one must not get the seed, and so the callId, of an earlier one.
    if (!made) return { seed: seedOf(this.#effects.length, retry.approval.id) };
    this.#takeOver(made);
    const { change, seed = seedOf(retry.detail.effects.length) } = retry.detail;
    const mayHaveMoved = !retry.fixesPage && !(retry.isNamed && !this.#dappId);
    return { seed, approved: change, mayHaveMoved };
  }

  /** Writes a change ahead, and resolves to its operation. `seal` makes bytes a blob, durable with all before it. */
  async dispatch(change: Change, effect: Effect, seed: string, seal: (bytes: Bytes) => Promise<Hash>): Promise<number> {
    this.#check(change);
    const recorded = await this.#record(change, effect, seed, seal);
    // The approval may have been taken back, or used by another run, during that wait.
    this.#check(change);
    try {
      const question = (): Partial<RecordedChange> => ({
        ...this.#history(),
        ...(change.request !== undefined && { request: change.request }),
      });
      const operation = await recordDispatch(this.#pipeline, recorded, this.#intent.actor, question);
      this.sent.push({ operation, summary: change.summary });
      this.#made.push({ effect: this.#effects.length, operation, summary: change.summary });
      return operation;
    } catch (error) {
      throw error instanceof CounterfoilError && error.code === "approval_required" ? this.#end(error) : error;
    }
  }

  /** Notes that an operation was written ahead and then never left. */
  forget(unsent: number): void {
    this.#made = this.#made.filter(({ operation }) => operation !== unsent);
  }

  #check({ digest }: Change): void {
    if (this.stop) throw this.stop;
    if (this.#retry && !this.#retry.hasCaughtUp) throw this.#end(this.#retry.stale());
    if (!this.unused) return;
    const { id, change } = this.unused.approval;
    if (digest !== change.digest) throw this.#end(this.unused.stale());
    const status = this.#pipeline.approvals.get(id)?.status;
    if (status !== "approved") throw this.#end(failure("approval_closed", { id, status }));
  }

  async #record(
    { digest, summary, url, needsApproval, permit, detail }: Change,
    effect: Effect,
    effectSeed: string,
    seal: (bytes: Bytes) => Promise<Hash>,
  ): Promise<RecordedChange> {
    const { kernel } = this.#pipeline;
    const { action, seed, idempotencyKey } = this.#intent;
    const { retries: _, ...intent } = this.#intent;
    const forRetry: ChangeDetail = { change: detail, intent, effects: [...this.#effects], seed: effectSeed };
    // The run's first change shows its intent after a crash. Repeating it for each one that no approval will retry
    // would let a single run store its payload hundreds of times.
    const isBare = !url && !needsApproval && this.#hasDispatched;
    const hash = await seal(kernel.canonical(isBare ? { change: detail } : forRetry));
    const run = { action, digest: this.#admitted.digest, seed, idempotencyKey };
    const place = { effect: this.#effects.length, call: callHash(kernel, effect), boundTo: this.#boundTo(digest) };
    const target = { dappId: this.#dappId, origin: url?.origin, path: url?.pathname, needsApproval, permit };
    // A round trip through JSON leaves out what is undefined.
    return JSON.parse(JSON.stringify({ digest, summary, detail: hash, run, ...place, ...target }));
  }

  /** An approval is for one run's retries alone, unless its request is all that the run changes. */
  #boundTo(digest: Hash): string | undefined {
    const asked = this.#hasDispatched ? undefined : this.#retry?.approval.change;
    if (asked?.digest === digest) return asked.boundTo;
    return this.#dappId || this.#made.length > 0 ? this.#intent.seed : undefined;
  }

  #history(): Partial<RecordedChange> {
    const { kernel } = this.#pipeline;
    const earlier = this.#effects.map(({ action, answer, request }) => kernel.digest({ action, answer, request }));
    return { earlier, made: this.#made, ...(this.#retry && { replaces: this.#retry.approval.id }) };
  }

  #takeOver(made: MadeChange[]): void {
    this.#made.push(...made.map((change) => ({ ...change, effect: this.#effects.length })));
  }

  #end(error: CounterfoilError): CounterfoilError {
    this.stop = error;
    return error;
  }

  get #hasDispatched(): boolean {
    return this.sent.length > 0;
  }

  get #dappId(): string | undefined {
    return this.#admitted.route === "dapp" ? this.#admitted.dappId : undefined;
  }
}
