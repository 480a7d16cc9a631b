import * as z from "zod/mini";
import { described, optional } from "../../../../host-shared/catalog/fields.ts";
import { MODES } from "../../../../host-shared/features/mail/reply-modes.ts";

export const DEFAULTS = { quiet: "1m", cooldown: "10m", dailyCap: 20 };

export const roundId = described(z.string(), "A round, such as r12");

export const armInput = z.strictObject({
  senders: described(z.array(z.string()).check(z.maxLength(1000)), "Addresses to answer, or domains as @example.org"),
  account: optional(
    z.array(z.string()).check(z.minLength(1)),
    "Only this PROVIDER/ACCOUNT (default: all that can send now)",
  ),
  byAgent: optional(
    z.string().check(z.regex(/^(?=[^\p{Cc}]+$).{1,64}$/u)),
    "The agent that drafts, in place of the model",
  ),
  instructions: optional(z.string().check(z.maxLength(8000)), "What the generator should know and how it should write"),
  quiet: optional(z.string(), `How long a sender must be silent first (default: ${DEFAULTS.quiet})`),
  cooldown: optional(z.string(), `The least time between replies to one sender (default: ${DEFAULTS.cooldown})`),
  dailyCap: optional(
    z.int().check(z.gte(1), z.lte(1000)),
    `The most replies in any 24 hours (default: ${DEFAULTS.dailyCap})`,
  ),
});
export type ArmInput = z.output<typeof armInput>;

export const modeInput = z.strictObject({
  mode: described(z.enum(MODES), MODES.join(", ")),
  trustAgent: optional(z.string(), "For live, if an agent drafts: lets that agent send what it writes, unread"),
});
export type ModeInput = z.output<typeof modeInput>;

/** The long tool whose operation waits for an agent's draft. */
export const WRITE_REPLY = { id: "reply.write", replay: "safe" } as const;
