import * as z from "zod/mini";
import { described, optional } from "../../../host-shared/catalog/fields.ts";
import { launchFields } from "./registry/registration.ts";

export const name = described(z.string(), "The server's name. Its tool T is listed as NAME_T");

export const readOnlyFields = {
  readOnly: optional(
    z.array(z.string()),
    "Accept this tool as changing nothing, so that its calls are not written ahead",
  ),
  trustHints: optional(z.boolean(), "Accept as read-only every tool that the server now says is"),
};

export const replace = optional(z.boolean(), "Replace a server of that name, and end the permits that allowed it");

export const addFields = z.strictObject({ name, ...launchFields, ...readOnlyFields, replace });

export const pinFields = z.strictObject({
  name,
  hash: optional(z.string(), "Only if its tools are still those that server list showed with this hash"),
  ...readOnlyFields,
});

export const removeFields = z.strictObject({ name });

const change = z.object({ tool: z.string(), change: z.string(), difference: z.array(z.string()) });

export const pinned = z.object({
  name: z.string(),
  tools: z.array(z.object({ name: z.string(), listedAs: z.string(), definition: z.string() })),
  readOnly: z.array(z.string()),
  /** The tools that the server says are read-only, and that the operator has not accepted as such. */
  suggested: z.array(z.string()),
  changes: z.array(change),
});

export const listed = z.object({
  name: z.string(),
  /** The program or the origin. The rest may hold a credential. */
  runs: z.string(),
  tools: z.array(z.string()),
  readOnly: z.array(z.string()),
  changes: z.array(change),
  hash: z.optional(z.string()),
  problem: z.optional(z.string()),
});
