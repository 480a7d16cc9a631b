import { CounterfoilError } from "../../base/errors/error.ts";
import { failure } from "../../base/errors/failure.ts";
import type { Json } from "../../base/values/json.ts";
import type { WireCall, WireRecord, WireRequest } from "./record.ts";

/** Builds one effect's record. Calls may overlap, and are listed in the order in which they began. */
export class WireRecorder {
  readonly #calls: Promise<WireCall>[] = [];
  readonly #writes: Promise<void>[] = [];

  /**
   * Records a call with its error, or with what `seal` keeps of its answer, and returns that answer. Sealing starts as
   * soon as there is one, so that its blob is written while the caller parses it.
   */
  record<Value>(
    asked: WireRequest,
    answer: Promise<Value>,
    seal: (value: Value) => Json | Promise<Json>,
  ): Promise<Value> {
    const call = answer.then(
      async (value) => ({ asked, answer: await seal(value) }),
      (error) => ({
        asked,
        error: (error instanceof CounterfoilError ? error : failure("internal_error", { action: asked.call })).fault,
      }),
    );
    this.#calls.push(reportedLater(call));
    return answer;
  }

  /** Has `finish` wait for a write that the calls caused, such as of cookies. */
  waitFor(write: Promise<void>): void {
    this.#writes.push(reportedLater(write));
  }

  async finish(): Promise<WireRecord> {
    const record = await Promise.all(this.#calls);
    await Promise.all(this.#writes);
    return record;
  }
}

/** `finish` awaits it. Until then, its failure is not unhandled. */
function reportedLater<Value>(promise: Promise<Value>): Promise<Value> {
  promise.catch(() => {});
  return promise;
}
