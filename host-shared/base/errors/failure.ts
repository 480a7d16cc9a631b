import { mailErrors } from "../../features/mail/import-errors.ts";
import { providerErrors } from "../../features/mail/provider-errors.ts";
import { replyErrors } from "../../features/mail/reply-errors.ts";
import type { Fault } from "../values/entry.ts";
import type { JsonObject } from "../values/json.ts";
import { actionErrors, BATCH_REFUSED, explainBatch } from "./actions.ts";
import { commonErrors } from "./common.ts";
import { embeddingErrors } from "./embedding.ts";
import { CounterfoilError, type Explanations } from "./error.ts";
import { formErrors } from "./forms.ts";
import { historyErrors } from "./history.ts";
import { kernelErrors } from "./kernel.ts";
import { modelErrors } from "./model.ts";
import { observationErrors } from "./observation.ts";
import { sandboxErrors } from "./sandbox.ts";
import { storeErrors } from "./store.ts";
import { wireErrors } from "./wire.ts";

const explanations = {
  ...commonErrors,
  ...kernelErrors,
  ...sandboxErrors,
  ...storeErrors,
  ...historyErrors,
  ...wireErrors,
  ...observationErrors,
  ...actionErrors,
  ...formErrors,
  ...modelErrors,
  ...replyErrors,
  ...providerErrors,
  ...mailErrors,
  ...embeddingErrors,
} satisfies Explanations;

export type ErrorCode = keyof typeof explanations;
type DataOf<Code extends ErrorCode> = Parameters<(typeof explanations)[Code]>[0];

/** An error that can be recorded: its message follows from its code and data. */
export function failure<Code extends ErrorCode>(
  code: Code,
  data: NonNullable<DataOf<Code>> | JsonObject = {},
): CounterfoilError {
  return errorOf({ code, data: data as JsonObject });
}

/** Puts a recorded fault into words. A dApp's own code has no explanation here, and brings a message. */
export function errorOf({ code, data }: Fault): CounterfoilError {
  return new CounterfoilError(code, explain(code, data), { data, retryable: data.retryable === true });
}

function explain(code: string, data: JsonObject): string {
  const plain = typeof data.message === "string" ? data.message : JSON.stringify(data);
  if (!Object.hasOwn(explanations, code)) return plain;
  try {
    const words = (explanations as Explanations)[code]?.(data as never) ?? plain;
    if (data.wholeBatch) return `${words}\n${BATCH_REFUSED}`;
    return data.batch ? `${words}\n${explainBatch(data as never)}` : words;
  } catch {
    // A dApp or an export can pair any code with any data.
    return plain;
  }
}

export const invalidInput = (path: string, problem: string): CounterfoilError =>
  failure("invalid_input", { path, problem });
