import type { Fault, Receipt } from "../values/entry.ts";
import type { JsonObject } from "../values/json.ts";

export type ErrorDetails = { data?: JsonObject; retryable?: boolean; cause?: unknown };

/** Every refusal and failure. `code` is stable; `message` tells a person or an agent what to do. */
export class CounterfoilError extends Error {
  override readonly name = "CounterfoilError";
  readonly code: string;
  readonly data: JsonObject;
  /** Whether the same call could succeed later with nothing else changed. */
  readonly retryable: boolean;
  /** The failed step's receipt, where one was written. */
  receipt?: Receipt;
  /** What a failed dApp printed, and where it threw. Neither is in the log. */
  diagnostics?: { stack?: string; console: string[] };

  constructor(code: string, message: string, { data = {}, retryable = false, cause }: ErrorDetails = {}) {
    super(message, cause === undefined ? undefined : { cause });
    this.code = code;
    this.data = data;
    this.retryable = retryable;
  }

  /** @internal Not enumerable, like the standard `cause`, so that an error sent on as JSON leaves it behind. */
  causedBy(cause: unknown): this {
    return Object.defineProperty(this, "cause", { value: cause, writable: true, configurable: true });
  }

  /** @internal */
  get fault(): Fault {
    return { code: this.code, data: this.data };
  }
}

/** Words for each code that can be recorded, made from its data alone. Data with `retryable: true` marks the error so. */
export type Explanations = Record<string, (data: never) => string>;
