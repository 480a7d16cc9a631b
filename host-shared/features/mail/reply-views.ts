// What the Reply Runtime tells the operator, in the CLI and in the console.

import * as z from "zod/mini";
import { MODES } from "./reply-modes.ts";

export const statusLines = z.object({
  armed: z.boolean(),
  mode: z.enum(MODES),
  terms: z.optional(
    z.object({
      /** When it was armed. */
      time: z.int(),
      senders: z.array(z.string()),
      accounts: z.array(z.string()),
      quietMs: z.int(),
      cooldownMs: z.int(),
      dailyCap: z.int(),
      agent: z.optional(z.string()),
      instructions: z.optional(z.string()),
    }),
  ),
  unsent: z.int(),
  unknown: z.int(),
  sentInLastDay: z.int(),
});
export type StatusView = z.output<typeof statusLines>;

export const roundView = z.object({
  id: z.string(),
  status: z.string(),
  to: z.string(),
  account: z.string(),
  /** The message that it answers. */
  citation: z.string(),
  collected: z.int(),
  /** The step that gave it its status. */
  step: z.int(),
  /** What it waits for, or why it ended. */
  note: z.optional(z.string()),
  /** Why its last try failed. */
  problem: z.optional(z.string()),
  /** The approval that is pending. */
  approval: z.optional(z.string()),
  digest: z.optional(z.string()),
  subject: z.optional(z.string()),
  text: z.optional(z.string()),
});
export type RoundView = z.output<typeof roundView>;
