// A run whose entry cannot be written may already have changed the world, and its caller must hear of that.

import { CounterfoilError } from "../../base/errors/error.ts";
import { failure } from "../../base/errors/failure.ts";
import type { Journal } from "./journal.ts";

/** A change whose `system.dispatched` step is durable. */
export type Sent = { operation: number; summary: string };

/** The error for a run that ended without an entry: `outcome_unknown` if it had sent anything. */
export function unrecorded(error: unknown, sent: Sent[], journal: Journal): unknown {
  const last = sent.at(-1);
  if (!last || !journal.failure) return error;
  const earlier = sent.slice(0, -1).map(({ summary, operation }) => `So may ${summary} (step ${operation}).`);
  const { message, data } = failure("outcome_unknown", last);
  const said = [message, ...earlier, journal.failure.message].join(" ");
  return new CounterfoilError("outcome_unknown", said, { data, cause: journal.failure });
}
