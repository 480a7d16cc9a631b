// A page's open requests. Each leaves within a step, and waits here until there is one that takes it.

import { BoundedMap } from "../../../../host-shared/base/bounded-map.ts";
import type { Hash } from "../../../../host-shared/base/values/json.ts";
import { type Exchange, isApprovalRequired, Postponed } from "./exchange.ts";
import { type PageRequest, signatureOf } from "./page-request.ts";
import type { Step } from "./step.ts";

/** A browser opens six connections to a host, and each held request keeps one. */
const MAX_HELD = 4;

export class RequestQueue {
  /** The current step, or the latest. */
  step?: Step;
  readonly #open = new Set<Exchange>();
  readonly #waiting = new Map<Exchange, () => void>();
  readonly #listeners = new Set<() => void>();
  /** The signatures of what the page has sent by itself, and of what has outlasted a step. */
  readonly #unprompted = new BoundedMap<true>(256);
  readonly #lasting = new BoundedMap<true>(256);

  get inFlight(): number {
    let count = 0;
    for (const exchange of this.#open) if (!exchange.isLasting && !this.#waiting.has(exchange)) count++;
    return count;
  }

  /** Those that need an approval, oldest first. */
  get held(): Exchange[] {
    return [...this.#open].filter(({ held, gone }) => held && !gone.signal.aborted);
  }

  heldAs(digest: Hash): Exchange | undefined {
    return this.held.findLast(({ held }) => held?.digest === digest);
  }

  onChange(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  changed(): void {
    for (const listener of [...this.#listeners]) listener();
  }

  add(request: PageRequest): Exchange {
    const signature = signatureOf(request);
    const step = this.step?.isOpen ? this.step : undefined;
    const isPrompted =
      request.kind === "document" ? step?.command?.do !== "wait" : step?.isActing && !this.#unprompted.has(signature);
    const cause = isPrompted ? step : undefined;
    if (!cause && request.kind === "data") this.#unprompted.set(signature, true);
    const exchange = {
      request,
      signature,
      gone: new AbortController(),
      cause,
      isLasting: this.#lasting.has(signature),
    };
    this.#open.add(exchange);
    this.changed();
    return exchange;
  }

  remove(exchange: Exchange): void {
    this.#open.delete(exchange);
    this.changed();
  }

  /** Runs `attempt` in each step that admits the request, until one does not put it off. */
  async inStep<Value>(exchange: Exchange, attempt: (step: Step) => Promise<Value>): Promise<Value> {
    for (;;) {
      exchange.gone.signal.throwIfAborted();
      const { step } = this;
      try {
        if (step?.admits(exchange)) return await attempt(step);
      } catch (error) {
        if (!(error instanceof Postponed || isApprovalRequired(error))) throw error;
        // The pipeline's own error says why a read needs an approval.
        if (step && exchange.held?.digest && isApprovalRequired(error)) step.held = error;
        if (exchange.held) this.#makeRoom(exchange);
      }
      if (this.step === step) await this.#wait(exchange);
    }
  }

  /** Has every waiting request try again. */
  wake(): void {
    const waiting = [...this.#waiting.values()];
    this.#waiting.clear();
    for (const resume of waiting) resume();
    this.changed();
  }

  /** What a step has left unanswered is not waited for again. If that is data, neither is its like. */
  markLasting(): void {
    for (const exchange of this.#open) {
      if (this.#waiting.has(exchange) || this.step?.held) continue;
      exchange.isLasting = true;
      if (exchange.request.kind === "data" && !exchange.cause) this.#lasting.set(exchange.signature, true);
    }
  }

  /** Gives up the requests that `test` picks. */
  giveUp(test: (exchange: Exchange) => boolean): void {
    for (const exchange of this.#open) if (test(exchange)) exchange.gone.abort();
  }

  #wait(exchange: Exchange): Promise<void> {
    const { signal } = exchange.gone;
    if (signal.aborted) return Promise.resolve();
    return new Promise((resolve) => {
      const resume = (): void => {
        signal.removeEventListener("abort", resume);
        this.#waiting.delete(exchange);
        resolve();
      };
      signal.addEventListener("abort", resume);
      this.#waiting.set(exchange, resume);
      this.changed();
    });
  }

  /** A newer poll replaces an older one. Past the bound, the oldest go, and those that wait for the operator last. */
  #makeRoom(newest: Exchange): void {
    const older = this.held.slice(0, Math.max(this.held.indexOf(newest), 0));
    for (const { cause, signature, gone } of older) if (!cause && signature === newest.signature) gone.abort();
    const byWorth = this.held.sort((a, b) => Number(Boolean(a.held?.digest)) - Number(Boolean(b.held?.digest)));
    for (const { gone } of byWorth.slice(0, -MAX_HELD)) gone.abort();
  }
}
