// One declaration for each thing that a caller can ask for. Tools, commands and the reference page derive from it.

import type * as z from "zod/mini";
import type { History } from "../base/ports.ts";
import type { Actor } from "../base/values/entry.ts";
import type { Json, JsonObject } from "../base/values/json.ts";
import type { Wording } from "../proof/audit/wording.ts";
import type { ClientWindow } from "../runtime/pipeline/service.ts";
import type { Step } from "../runtime/pipeline/step.ts";
import type { RunOptions, Vault } from "../vault/vault.ts";
import type { Cursors } from "./cursors.ts";
import type { Display, Envelope, JobProgress } from "./envelope.ts";
import type { Operations, Owner } from "./operation.ts";
import type { Pack } from "./packs.ts";

export type Declaration<
  Input extends z.ZodMiniObject = z.ZodMiniObject,
  Output extends z.ZodMiniType = z.ZodMiniType,
> = {
  id: string;
  /** One sentence, for help and for the tool list. */
  summary: string;
  cli?: CliRoute;
  /** Its name in MCP. */
  mcp?: string;
  input: Input;
  output: Output;
  pack: Pack;
  /** Whether an agent may call it, or the operator alone. */
  role: Actor["role"];
  /** What it can change: nothing, the vault, or the world outside. */
  risk: "read" | "write" | "external";
  /** Whether it may run again unasked after an interruption. With an idempotency key, any call may be sent again. */
  replay: "safe" | "never";
  /** Whether its answer can hold words from a page, a message or a dApp. */
  trust: "core" | "untrusted";
  /** Tokens of one reply to a model, past which it is paged. `caller` where the request sets its own. */
  budget: number | "caller";
};

/** Something that a tool cannot run without. */
export type Prerequisite<Host = unknown> = {
  /** A sentence for the reference page. */
  remark: string;
  /** Rejects if it is lacking. It runs after the caller is authorised, and before the input is read. */
  check(tool: Declaration, context: HandlerContext<Host>): Promise<void>;
};

export type CliRoute = {
  /** The command's words, such as `web open`. */
  route: string;
  /** Fields given by position, as `field` or `field:NAME`. All other fields are flags. */
  args?: string[];
  /** Fields that name files, which are resolved where the caller stands. */
  paths?: string[];
  /** Command lines for help, without the program's name. */
  examples?: string[];
  /** Also runs when only its first word is typed. */
  isDefault?: boolean;
  /** The answer when no daemon is running, for a command that must not start one. */
  whenStopped?: { data: JsonObject; display: Display };
};

/** A declaration that the daemon serves. */
export type Tool<
  Host = unknown,
  Input extends z.ZodMiniObject = z.ZodMiniObject,
  Output extends z.ZodMiniType = z.ZodMiniType,
> = Declaration<Input, Output> & {
  /** The step that it takes. The kernel then judges the role, so that a refusal has its receipt. */
  action?: string;
  /** Runs as an operation, which outlives its caller. */
  long?: true;
  needs?: Prerequisite<Host>;
  /** Without one, the input goes to `action` as it came, for that service to check. */
  handle?(
    input: z.output<Input>,
    context: HandlerContext<Host>,
  ): ToolResult<z.output<Output>> | Promise<ToolResult<z.output<Output>>>;
  /** For a person. Indented JSON by default. */
  show?(data: z.output<Output>): Display;
  /** The sealed image that goes with the data, if it has one. */
  image?(data: z.output<Output>): { type: string; blob: string } | undefined;
  /** For a model, in place of compact JSON. Such data holds its own `cursor`, if it has one. */
  text?(data: z.output<Output>): string;
  /** For a model, in place of any text: a whole MCP result, as JSON text. */
  mcpResult?(data: z.output<Output>): string;
};

export type CatalogCaller = { actor: Actor; pack: Pack; connection?: ClientWindow };

export type HandlerContext<Host = unknown> = {
  readonly vault: Vault;
  readonly history: History;
  readonly host: Host;
  readonly wordings: Wording[];
  readonly actor: Actor;
  /** For every step that the handler takes: the caller, its idempotency key, its deadline and its signal. */
  readonly options: RunOptions & { actor: Actor; signal: AbortSignal };
  readonly cursors: Cursors;
  readonly operations: Operations;
  /** Set for a `long` tool. */
  readonly job?: JobScope;
};

export type JobScope = {
  progress(progress: JobProgress): void;
  /** Set when the work was handed over and has been continued: what it had saved, and what its owner gave. */
  readonly continued?: { state: Json; input?: Json };
};

export type ToolResult<Data = unknown> = Pick<
  Envelope,
  "receipt" | "cursor" | "coverage" | "running" | "diagnostics"
> & {
  data: Data;
  /** A tool's id and its input. */
  next?: { id: string; input: JsonObject };
  /** The id of the tool that presents the data, where that is not the one called. */
  presentedBy?: string;
  /** From a `long` tool: it waits for this owner to continue it, and `data` says what is wanted. */
  handOver?: { owner: Exclude<Owner, "daemon">; state: Json };
};

/** What the operator's changes to the vault have in common. */
export const administration = {
  pack: "admin",
  role: "operator",
  risk: "write",
  replay: "never",
  trust: "core",
  budget: 2000,
} as const;

/** Declares a tool, typing its handler from its schemas. */
export function tool<Input extends z.ZodMiniObject, Output extends z.ZodMiniType, Host = unknown>(
  declared: Tool<Host, Input, Output>,
): Tool<Host> {
  return declared as unknown as Tool<Host>;
}

export function resultFrom<Data>({ result, receipt, console }: Step<unknown>): ToolResult<Data> {
  return { data: result as Data, receipt, diagnostics: console.length > 0 ? { console } : undefined };
}

/** The tool that presents any action's result. A dApp may name an intent as a tool is named, but not under a reserved prefix. */
export const presenterOf = (action: string): string =>
  action.startsWith("web.") || action === "server.call" ? action : "intent.run";
