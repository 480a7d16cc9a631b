import { bounded } from "../../base/bound.ts";
import { CounterfoilError } from "../../base/errors/error.ts";
import { failure } from "../../base/errors/failure.ts";
import { isCanonical } from "../../base/values/any-json.ts";
import type { Answer, Effect } from "../../base/values/entry.ts";
import { type Bytes, decodeJson, type Hash, type Json, utf8 } from "../../base/values/json.ts";
import type { Permits } from "../../base/values/records.ts";
import type { Admitted, StampedIntent } from "../kernel/kernel.ts";
import { ANSWER, boundedAnswer } from "./blobs.ts";
import { type Attempt, ChangeGate } from "./change-gate.ts";
import type { EffectReply, EffectRequest, Effects } from "./executor.ts";
import type { Pipeline } from "./pipeline.ts";
import { cancellation } from "./queues.ts";
import { restrict } from "./restrictions.ts";
import type { Retry } from "./retry.ts";
import type { ClientWindow, EffectScope } from "./service.ts";
import { notOffered } from "./service-host.ts";
import type { Sent } from "./write-ahead.ts";

const UNCATCHABLE = ["approval_required", "approval_stale"];
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** How long the caller waits, and on which connection. */
export type Deadline = { ms: number; signal?: AbortSignal; connection?: ClientWindow };

/** One run's effects: performed by services, one at a time, and sealed. */
export class LiveEffects implements Effects {
  /** What lay behind the last effect's error, which the log does not hold. */
  cause?: unknown;
  readonly #pipeline: Pipeline;
  readonly #intent: StampedIntent;
  readonly #admitted: Admitted;
  readonly #deadline: Deadline;
  readonly #started = performance.now();
  readonly #effects: Effect[] = [];
  readonly #storing: Promise<void>[] = [];
  readonly #gate: ChangeGate;

  constructor(pipeline: Pipeline, intent: StampedIntent, admitted: Admitted, deadline: Deadline, retry?: Retry) {
    this.#pipeline = pipeline;
    this.#intent = intent;
    this.#admitted = admitted;
    this.#deadline = deadline;
    this.#gate = new ChangeGate(pipeline, intent, admitted, this.#effects, retry);
  }

  /** The changes that the run has written ahead. */
  get sent(): Sent[] {
    return this.#gate.sent;
  }

  async answer(call: EffectRequest): Promise<EffectReply> {
    const effect = this.#gate.reuse(call) ?? { ...call, answer: "", blobs: [], operations: [] };
    const bytes = effect.reused ? await this.#pipeline.blobs.read(effect.answer) : await this.#perform(effect);
    this.#effects.push(effect);
    // From the sealed bytes, so that a replay is given exactly the same.
    return { answer: decodeJson<Answer>(bytes), ends: effect.ends };
  }

  sealed(): Effect[] | Promise<Effect[]> {
    return this.#storing.length === 0 ? this.#effects : Promise.all(this.#storing).then(() => this.#effects);
  }

  /** Fills in the effect, and returns its answer's bytes. */
  async #perform(effect: Effect): Promise<Bytes> {
    const { signal, stop } = this.#watchDeadline();
    let trace: Json | undefined;
    let bytes: Bytes;
    try {
      const attempt = this.#gate.begin(effect);
      signal.throwIfAborted();
      const service = await this.#pipeline.services.load(effect.action);
      if (!service) throw notOffered(effect.action);
      const call = { action: effect.action, request: effect.request, actor: this.#intent.actor, dappId: this.#dappId };
      const scope = this.#scope(effect, attempt, signal, (record) => (trace = record));
      const result = await this.#pipeline.tracer.effect(effect.action, () =>
        service.perform({ ...call, connection: this.#deadline.connection }, scope),
      );
      // A service may take a failure for one part of its work, but a wait is the whole effect's.
      if (this.#gate.stop) throw this.#gate.stop;
      const text = bounded(JSON.stringify({ result: result ?? null, trace }), ANSWER);
      // Only the blob's hash enters the chain, so the blob can hold fractions.
      const isPlain = service.takesAnyJson && !isCanonical(result ?? null);
      bytes = boundedAnswer(isPlain ? utf8(text) : this.#pipeline.kernel.canonicalText(text));
    } catch (error) {
      const known = error instanceof CounterfoilError;
      const { fault } = known ? error : failure("internal_error", { action: effect.action });
      this.cause = known ? error.cause : error;
      effect.error = fault.code;
      bytes = this.#pipeline.kernel.canonicalText(JSON.stringify({ error: fault, trace }, recordable));
    } finally {
      stop();
    }
    // A dApp that went on without its approved request would leave that approval to be used by a second run.
    if (effect.error && (this.#gate.stop || this.#gate.unused || UNCATCHABLE.includes(effect.error)))
      effect.ends = true;
    effect.answer = await this.#keep(bytes);
    return bytes;
  }

  #scope(effect: Effect, attempt: Attempt, signal: AbortSignal, trace: EffectScope["trace"]): EffectScope {
    return {
      ...attempt,
      signal,
      time: this.#intent.time,
      trace,
      keep: async (bytes) => {
        const hash = await this.#keep(bytes);
        if (!effect.blobs.includes(hash)) effect.blobs.push(hash);
        return hash;
      },
      permits: (url) => this.#permits(url, attempt),
      decide: (call) => {
        const { kernel, time } = this.#pipeline;
        const decision = kernel.decision({ ...call, actor: this.#intent.actor, time: time.nowForKernel() });
        if (decision === "deny") throw failure("permission_required", { server: call.server, tool: call.tool });
        return decision;
      },
      noteLogin: ({ origin }) => restrict(this.#pipeline, this.#intent.actor, origin),
      dispatch: async (change) => {
        const operation = await this.#gate.dispatch(change, effect, attempt.seed, async (bytes) => {
          const hash = await this.#keep(bytes);
          await this.sealed();
          signal.throwIfAborted();
          return hash;
        });
        effect.operations.push(operation);
        const neverLeft = (): void => {
          effect.unsent = (effect.unsent ?? 0) + 1;
          this.#gate.forget(operation);
        };
        return { neverLeft };
      },
    };
  }

  #permits({ origin, pathname: path }: URL, { approved }: Attempt): Permits {
    if (this.#gate.stop) throw this.#gate.stop;
    const { kernel, time } = this.#pipeline;
    const { actor } = this.#intent;
    const permits = kernel.permits({ actor, dappId: this.#dappId, origin, path, time: time.nowForKernel() });
    // An approved read uses up its approval, even if its origin has since been allowed.
    return this.#gate.unused && approved?.reason === "read" ? { ...permits, read: false } : permits;
  }

  async #keep(bytes: Bytes): Promise<Hash> {
    const { hash, stored } = await this.#pipeline.blobs.put(bytes);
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
