// A catalog holds tools, which the daemon serves, and commands, which run in the CLI's own process.

import type * as z from "zod/mini";
import type { Reply } from "../../host-shared/catalog/envelope.ts";
import type { CliRoute, Declaration, Tool } from "../../host-shared/catalog/tool.ts";
import type { Invocation } from "./invocation.ts";

/** A command that needs the caller's terminal or files, or must work with no daemon. */
export type Command<Input extends z.ZodMiniObject = z.ZodMiniObject> = Omit<
  Declaration<Input>,
  "mcp" | "pack" | "budget"
> & {
  cli: CliRoute;
  /** Resolves to nothing if it has printed all that it has to say. */
  run(input: z.output<Input>, invocation: Invocation): Promise<Reply | undefined>;
};

/** Declares a command, typing `run` from its schema. */
export function command<Input extends z.ZodMiniObject>(declared: Command<Input>): Command {
  return declared as unknown as Command;
}

export const isTool = <Host>(declared: Tool<Host> | Command): declared is Tool<Host> => !("run" in declared);
