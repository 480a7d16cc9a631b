import { CounterfoilError } from "../../../host-shared/base/errors/error.ts";
import type { JsonObject } from "../../../host-shared/base/values/json.ts";
import type { TextStyle } from "../../../host-shared/catalog/envelope.ts";

/** One part of the demo, told after it has been checked. */
export type Stage = {
  name: string;
  summary: string;
  /** Lines from the calls and replies themselves. */
  output: string[];
  /** How a terminal shows that. Faint by default. */
  tone?: TextStyle;
  /** What the summary was made from. */
  facts: JsonObject;
};

/** The demo claims nothing that it has not just seen to be so. */
export function ensure(condition: unknown, claim: string): asserts condition {
  if (condition) return;
  throw new CounterfoilError("demo_failed", `The demo expected that ${claim}. This is a bug; please report it.`);
}

export const kilobytes = (bytes: number): string => `${Math.round(bytes / 1000)} kB`;
