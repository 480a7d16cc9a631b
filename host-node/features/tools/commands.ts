// These run where the operator stands, since a server needs that folder, PATH and environment.

import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import * as z from "zod/mini";
import { invalidInput } from "../../../host-shared/base/errors/failure.ts";
import { isObject } from "../../../host-shared/base/values/json.ts";
import { type Display, failed, type Reply } from "../../../host-shared/catalog/envelope.ts";
import { checkInput, described, optional } from "../../../host-shared/catalog/fields.ts";
import { command } from "../../toolkit/command.ts";
import { name, pinned, readOnlyFields, replace } from "./fields.ts";
import { type Launch, launchFields } from "./registry/registration.ts";

const common = { role: "operator", risk: "write", replay: "never", trust: "untrusted" } as const;

const configured = z.object({
  ...launchFields,
  command: z.optional(z.string()),
  args: z.optional(z.array(z.string())),
  env: z.optional(z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]))),
  serverUrl: z.optional(z.string()),
  httpUrl: z.optional(z.string()),
  type: z.optional(z.string()),
});

const here = (cwd = "."): Launch => ({ cwd: resolve(cwd), path: process.env.PATH });

function fromEnvironment(variable: string, fallback?: string): string {
  const value = process.env[variable] ?? fallback;
  if (value === undefined) throw invalidInput(`The variable ${variable}`, "is not set here");
  return value;
}

function variableOf(given: string): [string, string] {
  const [variable = "", value] = given.split(/=(.*)/s);
  return [variable, value ?? fromEnvironment(variable)];
}

function headerOf(given: string): [string, string] {
  const [header = "", value] = given.split(/:(.*)/s);
  if (value === undefined) throw invalidInput("--header", 'must be "NAME: VALUE"');
  return [header.trim(), value.trim()];
}

/** Clients fill in `${NAME}`, `${env:NAME}` and `${NAME:-DEFAULT}`. */
const expanded = (_: string, value: unknown): unknown =>
  typeof value === "string"
    ? value.replace(/\$\{(?:env:)?(\w+)(?::-([^}]*))?\}/g, (_, variable, fallback) =>
        fromEnvironment(variable, fallback),
      )
    : value;

function launchOf(entry: unknown): Launch {
  const given = checkInput(configured, JSON.parse(JSON.stringify(entry), expanded));
  const { command, args = [], cwd, env = {}, headers, type, url = given.serverUrl ?? given.httpUrl } = given;
  if (type === "sse") throw invalidInput("type", "is sse. Give the server's Streamable HTTP address instead");
  if (command === undefined) return { url, headers };
  const texts = Object.entries(env).map(([variable, value]) => [variable, String(value)]);
  return { command: [command, ...args], env: Object.fromEntries(texts), ...here(cwd) };
}

/** A client's configuration usually names Counterfoil too, which must not be put behind itself. */
function isPassedOver(entry: unknown, cli: string): boolean {
  const { command, args, disabled } = Object(entry);
  const words = [command, args].flat().map(String);
  const isOwn = (word: string): boolean => word === cli || /(^|\/)counterfoil(@[\w.]+|\/dist\/cli\.js)?$/.test(word);
  return disabled === true || (words.includes("mcp") && words.some(isOwn));
}

async function serversIn(file: string): Promise<[string, unknown][]> {
  const text = await readFile(file, "utf8").catch(({ code }) =>
    Promise.reject(invalidInput(file, `cannot be read: ${code}`)),
  );
  try {
    const { mcpServers, servers = mcpServers } = JSON.parse(text.trimStart());
    if (isObject(servers)) return Object.entries(servers);
  } catch {
    // The parser's words would quote the file, with its credentials.
  }
  throw invalidInput(file, 'must be JSON with an object "mcpServers"');
}

export const serverCommands = [
  command({
    ...common,
    id: "server.add-here",
    summary: "Put another MCP server's tools behind counterfoil mcp, and pin them.",
    cli: {
      route: "server add",
      args: ["name", "command"],
      examples: [
        "server add files -- npx -y @modelcontextprotocol/server-filesystem /srv/notes",
        "server add crm --url https://crm.example/mcp --header 'Authorization: Bearer TOKEN'",
      ],
    },
    input: z.strictObject({
      name,
      command: optional(z.array(z.string()), "After --, the program that speaks MCP on stdio, with its arguments"),
      env: optional(z.array(z.string()), "NAME=VALUE for the program, or NAME to pass on your own. It is kept secret"),
      url: optional(z.string(), "A Streamable HTTP endpoint, in place of a command"),
      header: optional(z.array(z.string()), '"NAME: VALUE" for each request. It is kept secret'),
      ...readOnlyFields,
      replace,
    }),
    output: pinned,
    run({ env = [], header = [], ...given }, invocation) {
      const secrets = {
        env: Object.fromEntries(env.map(variableOf)),
        headers: Object.fromEntries(header.map(headerOf)),
      };
      return invocation.forward("server.add", { ...given, ...secrets, ...here() });
    },
  }),
  command({
    ...common,
    id: "server.import",
    summary: "Add each server in a client's mcpServers configuration.",
    cli: { route: "server import", args: ["file"], paths: ["file"], examples: ["server import mcp.json"] },
    input: z.strictObject({
      file: described(z.string(), "A JSON file"),
      trustHints: readOnlyFields.trustHints,
      replace,
    }),
    output: z.object({ added: z.array(z.string()), skipped: z.array(z.string()), failed: z.array(z.string()) }),
    async run({ file, ...options }, invocation): Promise<Reply> {
      const data = { added: [] as string[], skipped: [] as string[], failed: [] as string[] };
      const display: Display = [];
      const problems: string[] = [];
      for (const [given, entry] of await serversIn(file)) {
        const name = given.replace(/[^\w-]+/g, "-").replace(/^[^A-Za-z]+/, "");
        if (isPassedOver(entry, process.argv[1] ?? "")) {
          data.skipped.push(name);
          display.push(`Skipped ${name}, which is disabled or is Counterfoil.`);
          continue;
        }
        try {
          const input = JSON.parse(JSON.stringify({ name, ...launchOf(entry), ...options }));
          const { tools } = await invocation.ask<z.output<typeof pinned>>("server.add", input);
          data.added.push(name);
          display.push(`Added ${name}: ${tools.map(({ listedAs }) => listedAs).join(", ")}`);
        } catch (error) {
          data.failed.push(name);
          problems.push(`${name} was not added. ${failed(error).error.message}`);
        }
      }
      if (data.added.length > 0)
        display.push("Remove those from the client, or the agent can still call them directly.");
      if (problems.length === 0) return invocation.done(data, display);
      const error = { code: "server_failed", message: problems.join("\n"), retryable: false };
      return {
        ok: false,
        error,
        data,
        display: [...display, ...problems.map((text) => ({ tone: "bad" as const, text }))],
      };
    },
  }),
];
