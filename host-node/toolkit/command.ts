// What Node adds to the catalog: the daemon as a host, and commands that run in the caller's own process.

import type * as z from "zod/mini";
import type { Reply } from "../../host-shared/catalog/envelope.ts";
import type { CliRoute, Declaration, HandlerContext } from "../../host-shared/catalog/tool.ts";
import type { ProvidersOnDemand } from "../features/mail/providers/on-demand.ts";
import type { ReplySwitch } from "../features/mail/replies/switch.ts";
import type { Build } from "./client/protocol.ts";
import type { Invocation } from "./invocation.ts";

export interface DaemonHost {
  /** The vault's folder. */
  readonly path: string;
  readonly build: Build;
  readonly started: number;
  readonly load: { clients: number; calls: number };
  readonly providers: ProvidersOnDemand;
  readonly replies: ReplySwitch;
  /** Takes no more calls, finishes those under way, and gives up the vault. */
  stop(): void;
}

export type DaemonContext = HandlerContext<DaemonHost>;

/** A command that needs the caller's terminal or files, or must work with no daemon. It has no tool. */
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
