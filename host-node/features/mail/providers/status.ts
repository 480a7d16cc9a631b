import * as z from "zod/mini";

export const account = z.object({ id: z.string(), addresses: z.array(z.string()), canSend: z.boolean() });

export const providerStatus = z.object({
  name: z.string(),
  /** An unhealthy one runs, and reports a problem. One that is down has crashed or hung, and will be started again. */
  state: z.enum(["starting", "running", "unhealthy", "down", "rejected"]),
  problem: z.optional(z.string()),
  path: z.optional(z.string()),
  hash: z.string(),
  version: z.optional(z.string()),
  capabilities: z.array(z.string()),
  pid: z.optional(z.int()),
  accounts: z.array(account),
  /** When an account was last read to its end, and when the next attempt is due. */
  synced: z.optional(z.int()),
  retry: z.optional(z.int()),
});

export type ProviderStatus = z.output<typeof providerStatus>;

/** What a tool may need a provider to be able to do. */
export type ProviderNeed = "read" | "send" | "reconcile";

export const pinned = z.object({ name: z.string(), hash: z.string(), manifest: z.unknown() });

/** What the ways of adding a provider have in common. */
export const adding = {
  output: z.extend(pinned, { accounts: z.array(account) }),
  role: "operator",
  risk: "external",
  replay: "never",
  trust: "untrusted",
} as const;
