import { failure } from "../../base/errors/failure.ts";
import { URL } from "../../base/text/url.ts";
import { untilAborted } from "../../base/until-aborted.ts";
import type { WebRequest } from "../http/http.ts";

/** A signal that fires with the effect's own, or when a request has had its time. */
export class Watchdog {
  readonly #controller = new AbortController();
  readonly #effect: AbortSignal;
  readonly #ms: number;
  readonly #request: WebRequest;
  readonly #follow = (): void => this.#controller.abort(this.#effect.reason);
  #timer?: ReturnType<typeof setTimeout>;

  constructor(effect: AbortSignal, ms: number, request: WebRequest) {
    this.#effect = effect;
    this.#ms = ms;
    this.#request = request;
    if (effect.aborted) this.#follow();
    effect.addEventListener("abort", this.#follow);
    this.extend();
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Starts the time again. */
  extend(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      const { method, url } = this.#request;
      this.#controller.abort(failure("timeout", { what: `The ${method} to ${new URL(url).origin}`, ms: this.#ms }));
    }, this.#ms);
  }

  /** For work that takes no signal, such as resolving a name. */
  race<Value>(work: Promise<Value>): Promise<Value> {
    return untilAborted(work, this.signal);
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#effect.removeEventListener("abort", this.#follow);
  }
}
