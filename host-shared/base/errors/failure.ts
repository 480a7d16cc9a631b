import type { Fault } from "../values/entry.ts";
import type { JsonObject } from "../values/json.ts";
import { actionErrors, BATCH_REFUSED, explainBatch } from "./actions.ts";
import { commonErrors } from "./common.ts";
import { CounterfoilError, type Explanations } from "./error.ts";
import { formErrors } from "./forms.ts";
import { historyErrors } from "./history.ts";
import { kernelErrors } from "./kernel.ts";
import { observationErrors } from "./observation.ts";
import { sandboxErrors } from "./sandbox.ts";
import { serviceErrors } from "./services.ts";
import { storeErrors } from "./store.ts";
import { wireErrors } from "./wire.ts";

const coreErrors = {
  ...commonErrors,
  ...kernelErrors,
  ...sandboxErrors,
  ...storeErrors,
  ...historyErrors,
  ...wireErrors,
  ...observationErrors,
  ...actionErrors,
  ...formErrors,
  ...serviceErrors,
} satisfies Explanations;

/** Makes an error that can be recorded: its message follows from its code and data. */
export type FailureOf<Table extends Explanations> = <Code extends keyof Table & string>(
  code: Code,
  data?: NonNullable<Parameters<Table[Code]>[0]> | JsonObject,
) => CounterfoilError;

const explanations = new Map<string, Explanations[string]>(Object.entries(coreErrors));

const anyFailure = (code: string, data: unknown = {}): CounterfoilError => errorOf({ code, data: data as JsonObject });

export const failure: FailureOf<typeof coreErrors> = anyFailure;

/**
 * Adds a feature's codes to those that `errorOf` explains, and returns a `failure` that takes them too.
 * @example export const failure = defineErrors({ printer_jammed: ({ tray }: { tray: number }) => `Clear tray ${tray}.` });
 */
export function defineErrors<Table extends Explanations>(table: Table): FailureOf<typeof coreErrors & Table> {
  for (const [code, words] of Object.entries(table)) {
    if (explanations.has(code)) throw new Error(`The error code ${code} is defined twice`);
    explanations.set(code, words);
  }
  return anyFailure;
}

/** Puts a recorded fault into words. A dApp's own code has no explanation here, and brings a message. */
export function errorOf({ code, data }: Fault): CounterfoilError {
  return new CounterfoilError(code, explain(code, data), { data, retryable: data.retryable === true });
}

function explain(code: string, data: JsonObject): string {
  const plain = typeof data.message === "string" ? data.message : JSON.stringify(data);
  const explanation = explanations.get(code);
  if (!explanation) return plain;
  try {
    const words = explanation(data as never) ?? plain;
    if (data.wholeBatch) return `${words}\n${BATCH_REFUSED}`;
    return data.batch ? `${words}\n${explainBatch(data as never)}` : words;
  } catch {
    // A dApp or an export can pair any code with any data.
    return plain;
  }
}

export const invalidInput = (path: string, problem: string): CounterfoilError =>
  failure("invalid_input", { path, problem });
