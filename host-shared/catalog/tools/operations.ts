import * as z from "zod/mini";
import type { Json } from "../../base/values/json.ts";
import { actorName } from "../../base/values/wording.ts";
import type { Display } from "../envelope.ts";
import { tableOr } from "../envelope.ts";
import { described, nothing, optional } from "../fields.ts";
import { operationSchema } from "../operation.ts";
import { tool } from "../tool.ts";

/** MCP clients commonly give up on a call after a minute. */
const DEFAULT_WAIT_SECONDS = 30;

const id = described(z.string(), "Such as a12");
const common = { role: "agent", trust: "untrusted", budget: 2000, replay: "safe" } as const;

function table(operations: z.output<typeof operationSchema>[]): Display {
  const rows = operations.map(({ id, status, owner, token, actor, summary }) => {
    const standing = status === "waiting" ? `waiting for the ${owner}` : status;
    return [id, token ? `${standing} (token ${token})` : standing, actorName(actor), summary];
  });
  return tableOr("No operation is under way.", ["ID", "STATUS", "BEGUN BY", "WHAT"], rows);
}

export const operationTools = [
  tool({
    ...common,
    id: "operation.list",
    summary: "List the operations that have not ended.",
    cli: { route: "operation list", isDefault: true },
    mcp: "operation_list",
    input: nothing,
    output: z.object({ operations: z.array(operationSchema) }),
    pack: "operations",
    risk: "read",
    handle: (_, { operations, actor }) => ({ data: { operations: operations.live(actor) } }),
    show: ({ operations }) => table(operations),
  }),
  tool({
    ...common,
    id: "operation.status",
    summary: "Say how an operation stands, and whose move it is.",
    cli: { route: "operation status", args: ["id"], examples: ["operation status a12"] },
    mcp: "operation_status",
    input: z.strictObject({ id }),
    output: operationSchema,
    pack: "operations",
    risk: "read",
    handle: async ({ id }, { operations, actor }) => ({ data: await operations.status(id, actor) }),
    show: (operation) => table([operation]),
  }),
  tool({
    ...common,
    id: "operation.wait",
    summary: "Wait for an approval or for long work, and get the result. An approved request is sent once.",
    cli: { route: "operation wait", args: ["id"], examples: ["operation wait a12 --seconds 60"] },
    mcp: "operation_wait",
    input: z.strictObject({ id, seconds: optional(z.int().check(z.gte(0)), `Default ${DEFAULT_WAIT_SECONDS}`) }),
    output: z.unknown(),
    pack: "standard",
    risk: "external",
    handle: ({ id, seconds = DEFAULT_WAIT_SECONDS }, { operations, options }) =>
      operations.wait(id, seconds * 1000, options),
  }),
  tool({
    ...common,
    id: "operation.continue",
    summary: "Continue an operation that waits for you, and get the result. Its token works once.",
    cli: { route: "operation continue", args: ["id", "token", "input:JSON"] },
    mcp: "operation_continue",
    input: z.strictObject({
      id,
      token: described(z.string(), "From its status"),
      input: optional(z.looseObject({}), "What it wants"),
    }),
    output: z.unknown(),
    pack: "operations",
    risk: "external",
    replay: "never",
    async handle({ id, token, input }, { operations, options }) {
      await operations.continue(id, token, input as Json, options);
      return operations.wait(id, DEFAULT_WAIT_SECONDS * 1000, options);
    },
  }),
  tool({
    ...common,
    id: "operation.cancel",
    summary: "Stop long work, or take back a request that has not been sent.",
    cli: { route: "operation cancel", args: ["id"], examples: ["operation cancel a12"] },
    mcp: "operation_cancel",
    input: z.strictObject({ id }),
    output: operationSchema,
    pack: "operations",
    risk: "write",
    async handle({ id }, { operations, options, actor }) {
      await operations.cancel(id, options);
      return { data: await operations.status(id, actor) };
    },
    show: (operation) => table([operation]),
  }),
];
