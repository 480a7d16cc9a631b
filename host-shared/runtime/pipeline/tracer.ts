import type { Receipt } from "../../base/values/entry.ts";

/** Watches work for a host's telemetry. It is given nothing to change, and no payloads. */
export interface Tracer {
  step<Ended extends { receipt: Receipt }>(task: () => Promise<Ended>): Promise<Ended>;
  effect<Answer>(action: string, task: () => Promise<Answer>): Promise<Answer>;
}

export const NO_TRACER: Tracer = { step: (task) => task(), effect: (_action, task) => task() };
