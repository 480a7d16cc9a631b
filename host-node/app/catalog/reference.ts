// docs/reference.md, from the catalog.

import type { Declaration, Tool } from "../../../host-shared/catalog/tool.ts";
import type { ListedCommand } from "../../toolkit/client/installation.ts";
import type { Command } from "../../toolkit/command.ts";
import { type JsonSchema, listingOf, schemaOf } from "./listing.ts";

type Declared = Tool<never> | Command;

const INTRODUCTION = `# Reference

Every command and MCP tool. This page is made from the catalog: to bring it up to date, run
\`npx vitest run host-node/app/catalog --update\`. [The daemon](daemon.md) explains packs, roles and operations.

## Flags of every command

| Flag | Meaning |
|---|---|
| \`--vault DIR\` | The vault. Otherwise \`COUNTERFOIL_VAULT\`, and otherwise \`counterfoil\` in your data folder. |
| \`--json\` | Print one envelope. |
| \`--agent NAME\` | Call as this agent, and not as the operator. |
| \`--idempotency-key KEY\` | A repeat with this key returns the first outcome. Every tool takes it as \`idempotencyKey\`. |
| \`--deadline SECONDS\` | Stop work that takes longer. The default is 120. |

They go before or after the command. The exit status is 0 when it is done, 1 when it is refused or fails, and 2 for wrong
usage. An envelope is \`{ok: true, data}\` or \`{ok: false, error: {code, message, retryable, data?}}\`, with \`receipt\`,
\`cursor\`, \`coverage\`, \`next\` and a dApp's \`diagnostics\` where they apply.

## Index

*Risk* is what a call can change: nothing (read), the vault (write) or the world (external). *Replay* says whether it may
run again unasked after an interruption. An *untrusted* answer can hold words from a page or a dApp. A reply to a model that
is over its *budget*, in tokens, comes in parts.
`;

const code = (text?: string): string => (text ? `\`${text}\`` : "");

function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [line(head), `|${"---|".repeat(head.length)}`, ...rows.map(line)].join("\n");
}

/** A schema as TypeScript would write it, to a depth. */
function typeText(schema: JsonSchema, depth: number): string {
  if (schema.enum) return schema.enum.join(" | ");
  if (schema.type === "array") return `${typeText(schema.items as JsonSchema, depth)}[]`;
  const members = Object.entries(schema.properties ?? {}).map(([name, member]) => {
    const isNested = [member, (member as JsonSchema).items].some((each) => (each as JsonSchema)?.properties);
    const inner = isNested && depth > 0 ? `: ${typeText(member as JsonSchema, depth - 1)}` : "";
    return `${name}${schema.required?.includes(name) ? "" : "?"}${inner}`;
  });
  return members.length > 0 ? `{${members.join(", ")}}` : String(schema.type ?? "any");
}

const titleOf = (declared: Declared): string => declared.cli?.route ?? (declared as Tool).mcp ?? declared.id;

function indexRow(declared: Declared): string[] {
  const { cli, mcp, pack = "", role, risk, replay, trust, budget = "" } = declared as Declaration;
  const link = (text?: string): string => (text ? `[${code(text)}](#${titleOf(declared).replace(" ", "-")})` : "");
  const who = role === "agent" ? "anyone" : "operator";
  return [link(cli?.route), link(mcp), mcp ? pack : "", who, risk, replay, trust, mcp ? String(budget) : ""];
}

function section(declared: Declared, command?: ListedCommand): string {
  const { properties = {}, required = [] } = schemaOf(declared.input);
  const fields = [...(command?.args ?? []), ...(command?.flags ?? [])];
  const rows = Object.entries(properties as Record<string, JsonSchema>).map(([name, schema]) => [
    code(required.includes(name) ? name : `${name}?`),
    code(fields.find(({ field }) => field === name)?.usage),
    code(typeText(schema, 0)),
    schema.description ?? "",
  ]);
  const { long, needs } = declared as Tool;
  const remarks = [long && "It runs as an operation.", needs?.remark];
  const examples = command?.examples?.map((example) => `counterfoil ${example}`).join("\n");
  const parts = [
    `### ${titleOf(declared)}`,
    [declared.summary, ...remarks].filter(Boolean).join(" "),
    rows.length > 0 && table(["Field", "In the CLI", "Type", "Meaning"], rows),
    `Data: ${code(typeText(schemaOf(declared.output), 1))}`,
    examples && `\`\`\`sh\n${examples}\n\`\`\``,
  ];
  return parts.filter(Boolean).join("\n\n");
}

export function referencePage(catalog: Declared[]): string {
  const { commands } = listingOf(catalog);
  const offered = catalog.filter((declared) => declared.cli || "mcp" in declared);
  const index = table(["Command", "Tool", "Pack", "Who", "Risk", "Replay", "Trust", "Budget"], offered.map(indexRow));
  const sections = offered.map((declared) =>
    section(
      declared,
      commands.find(({ id }) => id === declared.id),
    ),
  );
  return `${[`${INTRODUCTION}\n${index}`, "## Commands and tools", ...sections].join("\n\n")}\n`;
}
