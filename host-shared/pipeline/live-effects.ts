import type { Admitted, Intent, Kernel } from "../core/kernel.ts";
import { CounterfoilError } from "../errors/error.ts";
import { failure } from "../errors/failure.ts";
import { bounded } from "../protocol/bound.ts";
import type { Actor, Answer, Effect } from "../protocol/entry.ts";
import { type Bytes, decodeJson, type Hash, type Json } from "../protocol/json.ts";
import type { ChangeDetail, RecordedChange } from "./approvals.ts";
import { ANSWER, type Blobs, boundedAnswer } from "./blobs.ts";
import type { EffectRequest, Effects } from "./executor.ts";
import { cancellation } from "./queues.ts";
import type { Change, EffectScope } from "./service.ts";
import { notOffered, type ServiceHost } from "./service-host.ts";
import type { Tracer } from "./tracer.ts";
import type { VaultClock } from "./vault-clock.ts";

/** What effects need of their vault. */
export interface World {
  readonly kernel: Kernel;
  readonly time: VaultClock;
  readonly blobs: Blobs;
  readonly services: ServiceHost;
  readonly tracer: Tracer;
  /** Resolves to the operation once its `system.dispatched` step is durable, or rejects with `approval_required`. */
  writeAhead(change: RecordedChange, actor: Actor): Promise<number>;
}

const LONGEST_TIMER_MS = 2 ** 31 - 1;

export type Deadline = { ms: number; signal?: AbortSignal };

/** One run's effects: performed by services, one at a time, and sealed. */
export class LiveEffects implements Effects {
  /** What lay behind the last effect's error, which the log does not hold. */
  cause?: unknown;
  readonly #world: World;
  readonly #intent: Intent;
  readonly #admitted: Admitted;
  readonly #deadline: Deadline;
  readonly #started = performance.now();
  readonly #effects: Effect[] = [];
  readonly #storing: Promise<void>[] = [];
  /** The refused run that this one retries, for as long as it asks for the same things. */
  #retried?: ChangeDetail;

  constructor(world: World, intent: Intent, admitted: Admitted, deadline: Deadline, retried?: ChangeDetail) {
    this.#world = world;
    this.#intent = intent;
    this.#admitted = admitted;
    this.#deadline = deadline;
    this.#retried = retried;
  }

  async answer(call: EffectRequest): Promise<Answer> {
    const effect = this.#reuse(call) ?? { ...call, answer: "", blobs: [], operations: [] };
    const bytes = effect.reused ? await this.#world.blobs.read(effect.answer) : await this.#perform(effect);
    this.#effects.push(effect);
    // From the sealed bytes, so that a replay is given exactly the same.
    return decodeJson<Answer>(bytes);
  }

  sealed(): Effect[] | Promise<Effect[]> {
    return this.#storing.length === 0 ? this.#effects : Promise.all(this.#storing).then(() => this.#effects);
  }

  /** A retry takes over what the refused run had already done, so that none of it happens twice. */
  #reuse({ action, request }: EffectRequest): Effect | undefined {
    const earlier = this.#retried?.effects[this.#effects.length];
    if (!earlier) return undefined;
    if (earlier.action === action && JSON.stringify(earlier.request) === JSON.stringify(request)) {
      return { ...earlier, operations: [], reused: true };
    }
    this.#retried = undefined;
    return undefined;
  }

  /** Fills in the effect, and returns its answer's bytes. */
  async #perform(effect: Effect): Promise<Bytes> {
    const { signal, stop } = this.#watchDeadline();
    let trace: Json | undefined;
    let bytes: Bytes;
    try {
      signal.throwIfAborted();
      const service = await this.#world.services.load(effect.action);
      if (!service) throw notOffered(effect.action);
      const call = { action: effect.action, request: effect.request, actor: this.#intent.actor, dappId: this.#dappId };
      const scope = this.#scope(effect, signal, (record) => (trace = record));
      const result = await this.#world.tracer.effect(effect.action, () => service.perform(call, scope));
      const text = bounded(JSON.stringify({ result: result ?? null, trace }), ANSWER);
      bytes = boundedAnswer(this.#world.kernel.canonicalText(text));
    } catch (error) {
      const known = error instanceof CounterfoilError;
      const { fault } = known ? error : failure("internal_error", { action: effect.action });
      this.cause = known ? error.cause : error;
      effect.error = fault.code;
      bytes = this.#world.kernel.canonicalText(JSON.stringify({ error: fault, trace }, recordable));
    } finally {
      stop();
    }
    effect.answer = await this.#keep(bytes);
    return bytes;
  }

  #scope(effect: Effect, signal: AbortSignal, trace: EffectScope["trace"]): EffectScope {
    const { actor, time, seed } = this.#intent;
    const { kernel } = this.#world;
    const index = this.#effects.length;
    return {
      signal,
      time,
      seed: kernel.digest([seed, index]).slice(0, 32),
      approved: this.#retried?.effects.length === index ? this.#retried.change : undefined,
      trace,
      keep: async (bytes) => {
        const hash = await this.#keep(bytes);
        if (!effect.blobs.includes(hash)) effect.blobs.push(hash);
        return hash;
      },
      permits: (url) =>
        kernel.permits({
          actor,
          dappId: this.#dappId,
          origin: url.origin,
          path: url.pathname,
          time: this.#world.time.nowForKernel(),
        }),
      dispatch: async (change) => {
        const recorded = await this.#record(change, index);
        signal.throwIfAborted();
        effect.operations.push(await this.#world.writeAhead(recorded, actor));
      },
    };
  }

  async #record({ digest, summary, url, needsApproval, detail }: Change, effect: number): Promise<RecordedChange> {
    const { action, seed, idempotencyKey } = this.#intent;
    const retry: ChangeDetail = { change: detail, intent: this.#intent, effects: this.#effects };
    // The run's first change shows its intent after a crash. Repeating it for each one that no approval will retry
    // would let a single run store its payload hundreds of times.
    const isBare = !url && !needsApproval && this.#effects.some(({ operations }) => operations.length > 0);
    const hash = await this.#keep(this.#world.kernel.canonical(isBare ? { change: detail } : retry));
    await this.sealed();
    const run = { action, digest: this.#admitted.digest, seed, idempotencyKey };
    const target = { dappId: this.#dappId, origin: url?.origin, path: url?.pathname, needsApproval };
    // A round trip through JSON leaves out what is undefined.
    return JSON.parse(JSON.stringify({ digest, summary, detail: hash, run, effect, ...target }));
  }

  async #keep(bytes: Bytes): Promise<Hash> {
    const { hash, stored } = await this.#world.blobs.put(bytes);
    stored.catch(() => {}); // `sealed` reports it
    this.#storing.push(stored);
    return hash;
  }

  #watchDeadline(): { signal: AbortSignal; stop(): void } {
    const { ms, signal: caller } = this.#deadline;
    const controller = new AbortController();
    const expire = (): void => controller.abort(failure("timeout", { what: this.#intent.action, ms }));
    const cancel = (): void => controller.abort(cancellation(caller));
    const left = ms - (performance.now() - this.#started);
    if (caller?.aborted) cancel();
    if (left <= 0) expire();
    const timer = setTimeout(expire, Math.min(Math.max(left, 0), LONGEST_TIMER_MS));
    caller?.addEventListener("abort", cancel);
    const stop = (): void => {
      clearTimeout(timer);
      caller?.removeEventListener("abort", cancel);
    };
    return { signal: controller.signal, stop };
  }

  get #dappId(): string | undefined {
    return this.#admitted.route === "dapp" ? this.#admitted.dappId : undefined;
  }
}

/** An effect may have happened, so its error must be recorded whatever its data holds. */
function recordable(_key: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isSafeInteger(value)) return String(value);
  return typeof value === "string" ? value.toWellFormed() : value;
}
