import * as z from "zod/mini";

const texts = z.optional(z.record(z.string(), z.string()));

/** How to reach a server: a command, or a URL. */
export const launchFields = {
  command: z.optional(z.array(z.string())),
  cwd: z.optional(z.string()),
  /** The PATH of whoever added it, since the daemon's may differ. */
  path: z.optional(z.string()),
  env: texts,
  url: z.optional(z.string()),
  headers: texts,
};

export type Launch = z.output<z.ZodMiniObject<typeof launchFields>>;

/** A tool as its server lists it. `definition` is all of that, as JSON text. */
export type ToolDefinition = { name: string; definition: string };

/** It describes one machine and holds credentials, so it lives in the private store. */
export type Registration = Launch & {
  name: string;
  /** Random, so that nothing approved for one server passes to another of the same name. */
  id: string;
  tools: ToolDefinition[];
  /** The tools that the operator has accepted as read-only. */
  readOnly: string[];
};
