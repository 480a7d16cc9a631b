// Turns the catalog into plain data, for the build to write down.

import type { Tool as McpTool } from "@modelcontextprotocol/server";
import * as z from "zod/mini";
import { kebab } from "../../../host-shared/base/values/wording.ts";
import type { CliRoute, Tool } from "../../../host-shared/catalog/tool.ts";
import type { Field, ListedCommand, Listing } from "../../toolkit/client/installation.ts";
import { type Command, isTool } from "../../toolkit/command.ts";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

export function listingOf(catalog: (Tool<never> | Command)[]): Listing {
  const tools = catalog.filter(isTool);
  return {
    commands: catalog.flatMap((declared) => (declared.cli ? commandOf(declared, declared.cli) : [])),
    tools: tools.flatMap((tool) => (tool.mcp ? { id: tool.id, pack: tool.pack, tool: toolOf(tool, tool.mcp) } : [])),
    replayable: tools.filter(({ replay }) => replay === "safe").map(({ id }) => id),
  };
}

/** Agents pay for the list of tools on every turn, and a refusal names the bound that was passed. */
const BOUND = /^(min|max)(imum|Length|Items)$/;

/** JSON Schema 2020-12, which is MCP's default, less what a model gains nothing from. The daemon checks all of it. */
export function schemaOf(schema: z.ZodMiniType): JsonSchema {
  const lean = (key: string, value: unknown): unknown =>
    key === "$schema" || key === "additionalProperties" || (BOUND.test(key) && typeof value === "number")
      ? undefined
      : value;
  return JSON.parse(JSON.stringify(z.toJSONSchema(schema, { io: "input" }), lean));
}

function toolOf({ id, summary, input, risk, replay }: Tool<never>, name: string): McpTool {
  const inputSchema = schemaOf(input) as McpTool["inputSchema"];
  // Every call takes one. It is listed where a repeat would do harm.
  if (risk !== "read" && replay !== "safe") {
    inputSchema.properties = { ...inputSchema.properties, idempotencyKey: { type: "string" } };
  }
  const annotations = {
    readOnlyHint: risk === "read",
    destructiveHint: risk !== "read",
    idempotentHint: risk === "read" || replay === "safe",
    openWorldHint: risk === "external" || id.startsWith("web."),
  };
  return { name, description: summary, inputSchema, annotations };
}

function commandOf(declared: Tool<never> | Command, { args = [], paths = [], ...route }: CliRoute): ListedCommand {
  const { properties = {}, required = [] } = schemaOf(declared.input);
  const describe = (field: string): Omit<Field, "usage"> => {
    const schema = properties[field] as JsonSchema;
    const kind = paths.includes(field) ? (schema.type === "array" ? "paths" : "path") : kindOf(schema);
    return {
      field,
      kind,
      required: required.includes(field),
      about: schema.description,
      choices: schema.enum as string[],
    };
  };

  const positional = args.map((arg) => {
    const [field = "", label = kebab(field)] = arg.split(":");
    const described = describe(field);
    const name = `${label.toLowerCase()}${described.kind === "list" ? "..." : ""}`;
    return { ...described, usage: described.required ? `<${name}>` : `[${name}]` };
  });
  const flags = Object.keys(properties)
    .filter((field) => !positional.some((arg) => arg.field === field))
    .map(describe)
    .map((flag) => ({ ...flag, usage: `--${kebab(flag.field)}${VALUES[flag.kind]}` }));
  return { id: declared.id, summary: declared.summary, isLocal: !isTool(declared), ...route, args: positional, flags };
}

const VALUES = {
  text: " <text>",
  integer: " <n>",
  boolean: "",
  list: " <text>",
  json: " <json>",
  path: " <file>",
  paths: " <file>",
};

function kindOf({ type, items }: JsonSchema): Field["kind"] {
  if (type === "integer" || type === "boolean") return type;
  if (type === "array" && (items as JsonSchema).type === "string") return "list";
  return type === "string" ? "text" : "json";
}
