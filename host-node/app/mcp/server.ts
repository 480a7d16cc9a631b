import { pipeline, Transform, Writable } from "node:stream";
import {
  type CallToolResult,
  CLIENT_INFO_META_KEY,
  ProtocolError,
  ProtocolErrorCode,
  Server,
} from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { strictJson } from "../../../host-shared/base/strict-json.ts";
import type { ToolRequest } from "../../../host-shared/catalog/dispatch/call.ts";
import { failed, type Reply } from "../../../host-shared/catalog/envelope.ts";
import { type Pack, packHolds } from "../../../host-shared/catalog/packs.ts";
import type { Client } from "../../toolkit/client/client.ts";
import type { Installation } from "../../toolkit/client/installation.ts";
import type { RuntimeTool } from "../../toolkit/feature.ts";
import { markNumbers, parseExactly, stringifyExactly, unmarkNumbers } from "../../toolkit/json-rpc/exact-numbers.ts";
import { boundedLines } from "../../toolkit/json-rpc/lines.ts";
import { RuntimeTools } from "./runtime-tools.ts";

/** Room for the largest payload with every character that is not ASCII escaped, as some clients write it. */
const MAX_MESSAGE = 16 << 20;

/**
 * Serves a pack's tools over stdio, in both protocol revisions. It only decodes and encodes, so it uses the SDK's plain
 * `Server`: the daemon checks input, and decides what an agent may call.
 */
export function serveMcp(
  { tools, build }: Installation,
  vault: string,
  pack: Pack,
  clientFor: (name: string) => Promise<Client>,
): void {
  const listed = tools.filter((tool) => packHolds(pack, tool.pack)).map(({ tool }) => tool);
  const ids = new Map(tools.map(({ id, tool }) => [tool.name, id]));
  const runtimeTools = new RuntimeTools(vault);
  let client: Promise<Client> | undefined;
  let serving: Server | undefined;
  runtimeTools.watch(() => serving?.sendToolListChanged().catch(() => {}));

  serveStdio(
    () => {
      const capabilities = { tools: { listChanged: true } };
      const server = new Server({ name: "counterfoil", version: build.version }, { capabilities });
      serving = server;
      server.setRequestHandler("tools/list", async () => {
        const added = (await runtimeTools.list()).map(({ tool }) => tool).filter(({ name }) => !ids.has(name));
        return { tools: [...listed, ...added] };
      });
      server.setRequestHandler("tools/call", async ({ params }, { mcpReq }) => {
        const target = ids.get(params.name) ?? (await runtimeTools.find(params.name));
        if (!target) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool ${params.name}.`);
        const caller = Object(mcpReq.envelope)[CLIENT_INFO_META_KEY] ?? server.getClientVersion();
        client ??= clientFor(agentName(caller?.name));
        const progressToken = mcpReq._meta?.progressToken;
        const onProgress = (progress: object): void => {
          mcpReq.notify({ method: "notifications/progress", params: { ...progress, progressToken } }).catch(() => {});
        };
        try {
          const given = params.arguments ?? {};
          const request = typeof target === "string" ? ownRequest(target, given) : runtimeRequest(target, given);
          const listener = progressToken === undefined ? undefined : onProgress;
          return resultOf(await (await client).call(request, mcpReq.signal, listener));
        } catch (error) {
          return resultOf(failed(error));
        }
      });
      return server;
    },
    { transport: stdioTransport() },
  );
}

function ownRequest(entry: string, given: object): ToolRequest {
  // A number too large for a double would otherwise cross the socket as null.
  const { idempotencyKey, ...input } = JSON.parse(strictJson(JSON.parse(stringifyExactly(given))));
  return { entry, input, idempotencyKey, reader: "model" };
}

/** Every call takes an `idempotencyKey`, unless the tool has its own field of that name. */
function runtimeRequest({ id, input, tool }: RuntimeTool, given: Record<string, unknown>): ToolRequest {
  const { idempotencyKey: key, ...rest } = given;
  const idempotencyKey = typeof key === "string" && !tool.inputSchema.properties?.idempotencyKey ? key : undefined;
  const text = stringifyExactly(idempotencyKey === undefined ? given : rest);
  return { entry: id, input: { ...input, arguments: text }, idempotencyKey, reader: "model" };
}

function stdioTransport(): StdioServerTransport {
  const message = `limit_exceeded: The message is over the limit of ${MAX_MESSAGE >> 20} MiB.`;
  const lines = boundedLines(MAX_MESSAGE, (id) => {
    transport.send({ jsonrpc: "2.0", id, error: { code: ProtocolErrorCode.InvalidRequest, message } }).catch(() => {});
  });
  const input = new Transform({
    objectMode: true,
    transform: (line: Buffer, _, done) => done(null, Buffer.from(markNumbers(String(line)))),
  });
  const output = new Writable({
    decodeStrings: false,
    write: (line: string, _, done) => void process.stdout.write(unmarkNumbers(line), done),
  });
  // The lines are bounded already, and marks make one longer. Each reply that waits to be written listens to the output.
  const transport = new StdioServerTransport(input, output.setMaxListeners(0), { maxBufferSize: 4 * MAX_MESSAGE });
  // The transport pauses its input as it closes, and standard input must then let the process end.
  pipeline(
    process.stdin,
    lines,
    input.on("pause", () => input.destroy()),
    () => {},
  );
  return transport;
}

/** A client's name for itself, made fit to be an actor's. */
function agentName(given = ""): string {
  return (
    given
      .replace(/[^\w .@/-]/g, "")
      .trim()
      .slice(0, 64) || "agent"
  );
}

function resultOf(reply: Reply): CallToolResult {
  if (reply.mcpResult) return parseExactly(reply.mcpResult);
  const text = reply.text ?? (reply.ok ? "" : `${reply.error.code}: ${reply.error.message}`);
  const images = reply.image ? [{ type: "image", mimeType: reply.image.type, data: reply.image.data } as const] : [];
  return { content: [{ type: "text", text }, ...images], ...(reply.ok ? {} : { isError: true }) };
}
