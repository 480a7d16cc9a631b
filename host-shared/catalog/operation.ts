// An operation is work that can outlast the call that began it: a request awaiting approval, a change that was
// written ahead, or a long job. The first two live in the log, and jobs in the private store.

import * as z from "zod/mini";
import type { Actor } from "../base/values/entry.ts";
import type { Json, JsonObject } from "../base/values/json.ts";
import { sameActor } from "../runtime/pipeline/approvals.ts";
import { actor } from "./fields.ts";
import type { Declaration, HandlerContext, ToolResult } from "./tool.ts";

export const operationSchema = z.object({
  id: z.string(),
  summary: z.string(),
  /** Who began it. */
  actor,
  status: z.enum(["running", "waiting", "completed", "failed", "cancelled", "unknown"]),
  /** Whose move it is. */
  owner: z.enum(["daemon", "provider", "agent", "operator"]),
  replay: z.enum(["safe", "never"]),
  /** Continues it, once. */
  token: z.optional(z.string()),
  /** What its owner is asked for. */
  wants: z.optional(z.unknown()),
  progress: z.optional(z.object({ done: z.int(), total: z.optional(z.int()), unit: z.string() })),
  /** The step that ended it. */
  step: z.optional(z.int()),
});

export type Operation = Omit<z.output<typeof operationSchema>, "actor"> & { actor: Actor };
/** What an operation keeps of the tool that does its work. */
export type LongTool = Pick<Declaration, "id" | "cli" | "replay">;
export type Owner = Operation["owner"];
export type Options = HandlerContext["options"];

/** What a handler can do with operations of every kind. An agent sees only its own. */
export interface Operations {
  /** Begins a `long` tool's work, and resolves to its id. */
  start(tool: LongTool, input: JsonObject, options: Options): Promise<string>;
  live(actor: Actor): Operation[];
  status(id: string, actor: Actor): Promise<Operation>;
  /** Resolves to its outcome. With none in time, or on the caller's move, says how it stands and what to call next. */
  wait(id: string, timeoutMs: number, options: Options): Promise<ToolResult>;
  continue(id: string, token: string, input: Json | undefined, options: Options): Promise<void>;
  cancel(id: string, options: Options): Promise<void>;
}

/** One kind of operation. Its methods are called only with an operation that the caller may see. */
export interface OperationKind {
  /** Those that have not ended. */
  live(): Operation[];
  find(id: string): Promise<Operation | undefined>;
  /** Its result or its error. Undefined while it has neither. */
  outcome(operation: Operation, options: Options): Promise<ToolResult | undefined>;
  /** Uses up its token before the first await. */
  continue?(operation: Operation, input: Json | undefined, options: Options): Promise<unknown>;
  cancel?(operation: Operation, options: Options): Promise<unknown>;
}

export const isVisibleTo = (reader: Actor, owner: Actor): boolean =>
  reader.role === "operator" || sameActor(reader, owner);

export const waitFor = (id: string): NonNullable<ToolResult["next"]> => ({ id: "operation.wait", input: { id } });
