import * as z from "zod/mini";
import { printable } from "../../../host-shared/base/values/printable.ts";
import { count } from "../../../host-shared/base/values/wording.ts";
import { type Display, tableOr } from "../../../host-shared/catalog/envelope.ts";
import { described, nothing, optional } from "../../../host-shared/catalog/fields.ts";
import { administration, resultFrom, tool } from "../../../host-shared/catalog/tool.ts";
import { addFields, listed, pinFields, pinned, removeFields } from "./fields.ts";

type Pinned = z.output<typeof pinned>;

const showChanges = (name: string, changes: Pinned["changes"]): Display =>
  changes.flatMap(({ tool, change, difference }) => [
    { tone: "strong" as const, text: `${name}.${tool}: ${change}` },
    ...difference.map((line) => `  ${printable(line)}`),
  ]);

function showPinned({ name, tools, readOnly, suggested, changes }: Pinned): Display {
  const standing = (tool: string): string =>
    readOnly.includes(tool) ? "accepted" : suggested.includes(tool) ? "so the server says" : "";
  const rows = tools.map((each) => [`${name}.${each.name}`, each.listedAs, standing(each.name)]);
  return [
    ...showChanges(name, changes),
    ...tableOr("It has no tools.", ["TOOL", "LISTED AS", "READ-ONLY"], rows),
    `Pinned ${count(tools.length, "tool")}. A call asks, unless you permit it: counterfoil permit ${name}.TOOL allow`,
    ...(suggested.length > 0 ? [`To accept what the server says: counterfoil server pin ${name} --trust-hints`] : []),
  ];
}

const common = { ...administration, trust: "untrusted" } as const;

export const serverTools = [
  tool({
    ...common,
    id: "server.add",
    action: "server.add",
    summary: "Start an MCP server, and pin its tools.",
    input: addFields,
    output: pinned,
    show: showPinned,
  }),
  tool({
    ...common,
    id: "server.list",
    action: "server.list",
    summary: "List the servers, and how their tools differ from those that were pinned.",
    cli: { route: "server list", isDefault: true },
    input: nothing,
    output: z.object({ servers: z.array(listed) }),
    risk: "read",
    replay: "safe",
    show({ servers }) {
      const rows = servers.map(({ name, runs, tools, changes, problem }) => {
        return [name, runs, String(tools.length), problem ?? (changes.length > 0 ? "changed" : "as pinned")];
      });
      const differences = servers
        .filter(({ changes }) => changes.length > 0)
        .flatMap(({ name, changes, hash }) => [
          "",
          ...showChanges(name, changes),
          `To accept that: counterfoil server pin ${name} --hash ${hash}`,
        ]);
      return [...tableOr("No server has been added.", ["NAME", "RUNS", "TOOLS", "STATE"], rows), ...differences];
    },
  }),
  tool({
    ...common,
    id: "server.pin",
    action: "server.pin",
    summary: "Accept a server's tools as they are now.",
    cli: { route: "server pin", args: ["name"], examples: ["server pin files --read-only read_text_file"] },
    input: pinFields,
    output: pinned,
    show: showPinned,
  }),
  tool({
    ...common,
    id: "server.remove",
    action: "server.remove",
    summary: "Stop a server, and forget it, its credentials and the permits that allowed it.",
    cli: { route: "server remove", args: ["name"], examples: ["server remove files"] },
    input: removeFields,
    output: z.object({ name: z.string() }),
    show: ({ name }) => [`Removed the server ${name}.`],
  }),
  tool({
    id: "server.call",
    action: "server.call",
    summary: "Call a tool of another server, under its permits.",
    cli: {
      route: "server call",
      args: ["target", "arguments:JSON"],
      examples: ["server call files.list_allowed_directories"],
    },
    input: z.strictObject({
      target: described(z.string(), "NAME.TOOL"),
      arguments: optional(z.string(), "A JSON object, as text"),
    }),
    output: z.object({ json: described(z.string(), "The server's result, as text, so that no number is rounded") }),
    pack: "standard",
    role: "agent",
    risk: "external",
    replay: "never",
    trust: "untrusted",
    budget: "caller",
    async handle({ target, arguments: given = "{}" }, { vault, options }) {
      const [server, tool = ""] = target.split(/\.(.*)/s);
      return resultFrom(await vault.run("server.call", { server, tool, arguments: given }, options));
    },
    show: ({ json }) => [json],
    mcpResult: ({ json }) => json,
  }),
];
