import { createHash, randomUUID } from "node:crypto";
import type * as z from "zod/mini";
import { invalidInput } from "../../../host-shared/base/errors/failure.ts";
import { untilAborted } from "../../../host-shared/base/until-aborted.ts";
import type { Json, JsonObject } from "../../../host-shared/base/values/json.ts";
import { checkInput } from "../../../host-shared/catalog/fields.ts";
import { failure } from "../../../host-shared/features/tools/errors.ts";
import { concealingService } from "../../../host-shared/net/services/concealing-service.ts";
import type { Service } from "../../../host-shared/runtime/pipeline/service.ts";
import type { Vault } from "../../../host-shared/vault/vault.ts";
import { readInstallation } from "../../toolkit/client/installation.ts";
import { addFields, type listed, pinFields, removeFields } from "./fields.ts";
import { changesOf } from "./registry/difference.ts";
import { checkNames, listedName } from "./registry/listing.ts";
import type { Launch, Registration, ToolDefinition } from "./registry/registration.ts";
import type { Servers } from "./servers.ts";

const NAME = /^[A-Za-z][\w-]{0,39}$/;
/** How long a list waits for a server to start. */
const LIST_MS = 20_000;

/** Serves `server.add`, `server.pin`, `server.remove` and `server.list`. */
export function createAdminService(servers: Servers, vault: Promise<Vault>): Service {
  const endPermits = async (server: string): Promise<unknown> => (await vault).run("system.unpermit", { server });

  async function offeredBy(server: Registration, signal: AbortSignal): Promise<ToolDefinition[]> {
    const connection = await servers.connect(server);
    connection.forgetTools();
    return untilAborted(connection.tools(), signal);
  }

  /** A tool that has changed is no longer accepted as read-only, unless it is named again. */
  async function pin(server: Registration, given: z.output<typeof pinFields>, signal: AbortSignal): Promise<Json> {
    const { name } = server;
    const tools = await offeredBy(server, signal);
    if (given.hash !== undefined && given.hash !== hashOf(tools)) throw failure("tools_changed", { server: name });
    const unknown = given.readOnly?.find((tool) => !tools.some((each) => each.name === tool));
    if (unknown !== undefined) throw invalidInput("readOnly", `names ${JSON.stringify(unknown)}, which is not a tool`);
    const builtIn = readInstallation().tools.map(({ tool }) => tool.name);
    const others = servers.all.filter((each) => each.name !== name);
    checkNames({ name, tools }, others, builtIn);

    const changes = changesOf(server.tools, tools);
    const hinted = tools.filter(saysReadOnly).map((tool) => tool.name);
    const unchanged = server.readOnly.filter((tool) => !changes.some((change) => change.tool === tool));
    const readOnly = [...new Set([...unchanged, ...(given.readOnly ?? []), ...(given.trustHints ? hinted : [])])];
    const old = servers.find(name);
    if (old && old.id !== server.id) await endPermits(name);
    await servers.set(name, { ...server, tools, readOnly });
    return {
      name,
      tools: tools.map((tool) => ({ ...tool, listedAs: listedName({ name, tools }, tool.name) })),
      readOnly,
      suggested: hinted.filter((tool) => !readOnly.includes(tool)),
      changes: old?.id === server.id ? changes : [],
    };
  }

  async function statusOf(server: Registration): Promise<z.output<typeof listed>> {
    const { name, readOnly } = server;
    const known = { name, runs: runsOf(server), tools: server.tools.map((tool) => tool.name), readOnly };
    try {
      const offered = await offeredBy(server, AbortSignal.timeout(LIST_MS));
      return { ...known, changes: changesOf(server.tools, offered), hash: hashOf(offered) };
    } catch (error) {
      return { ...known, changes: [], problem: String(Object(error).data?.problem ?? "does not answer") };
    }
  }

  const service = concealingService("servers", {
    "server.add": {
      fields: Object.keys(addFields.shape),
      recorded: ({ name, readOnly, trustHints, replace, ...launch }) =>
        ({ name, readOnly, trustHints, replace, runs: runsOf(launch) }) as JsonObject,
      async perform(given, { signal }) {
        const { name, readOnly, trustHints, replace, ...launch } = checkInput(addFields, given);
        checkLaunch(name, launch);
        if (servers.find(name) && !replace)
          throw invalidInput("name", `${name} is taken. Choose another, or give --replace`);
        const server = { ...launch, name, id: randomUUID(), tools: [], readOnly: [] };
        return pin(server, { name, readOnly, trustHints }, signal).catch(async (error) => {
          await servers.stop(server.id);
          throw error;
        });
      },
    },
    "server.pin": {
      fields: Object.keys(pinFields.shape),
      recorded: (given) => given,
      perform: async (given, { signal }) => pin(servers.get(given.name), checkInput(pinFields, given), signal),
    },
    "server.remove": {
      fields: Object.keys(removeFields.shape),
      recorded: (given) => given,
      async perform(given) {
        const { name } = servers.get(checkInput(removeFields, given).name);
        await endPermits(name);
        await servers.set(name);
        return { name };
      },
    },
    "server.list": {
      fields: [],
      recorded: (given) => given,
      perform: async () => ({ servers: (await Promise.all(servers.all.map(statusOf))) as Json }),
    },
  });
  return { ...service, close: () => servers.close() };
}

const saysReadOnly = ({ definition }: ToolDefinition): boolean =>
  JSON.parse(definition).annotations?.readOnlyHint === true;

const hashOf = (tools: ToolDefinition[]): string =>
  createHash("sha256").update(JSON.stringify(tools)).digest("hex").slice(0, 16);

/** The program or the origin alone, since any other part may be a credential. The input has not been checked yet. */
function runsOf({ url, command }: { url?: unknown; command?: unknown }): string {
  if (typeof url === "string") return URL.canParse(url) ? new URL(url).origin : "";
  return Array.isArray(command) ? String(command[0]).replace(/[\s=].*/s, "") : "";
}

function checkLaunch(name: string, { command = [], url, env = {}, headers = {} }: Launch): void {
  if (!NAME.test(name) || name === "service")
    throw invalidInput(
      "name",
      'must be up to 40 letters, digits, dashes and underscores, a letter first, and not "service"',
    );
  if (command.length > 0 === (url !== undefined))
    throw invalidInput("A server", "needs either a command after --, or --url");
  if (url !== undefined && !(URL.canParse(url) && /^https?:$/.test(new URL(url).protocol)))
    throw invalidInput("url", "must be an http or https URL");
  if ([...command, ...Object.entries(env).flat()].some((text) => text.includes("\0")))
    throw invalidInput("A command or its environment", "cannot hold a zero byte");
  try {
    new Headers(headers);
  } catch {
    throw invalidInput("headers", "must each be a name and one line of ASCII");
  }
}
