import { pipeline } from "node:stream";
import {
  type CallToolResult,
  CLIENT_INFO_META_KEY,
  ProtocolError,
  ProtocolErrorCode,
  Server,
} from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { strictJson } from "../../../host-shared/base/strict-json.ts";
import { failed, type Reply } from "../../../host-shared/catalog/envelope.ts";
import { type Pack, packHolds } from "../../../host-shared/catalog/packs.ts";
import type { Client } from "../../toolkit/client/client.ts";
import type { Installation } from "../../toolkit/client/installation.ts";
import { boundedLines } from "./lines.ts";

/** Room for the largest payload with every character that is not ASCII escaped, as some clients write it. */
const MAX_MESSAGE = 16 << 20;

/**
 * Serves a pack's tools over stdio, in both protocol revisions. It only decodes and encodes, so it uses the SDK's plain
 * `Server`: the daemon checks input, and decides what an agent may call.
 */
export function serveMcp(
  { tools, build }: Installation,
  pack: Pack,
  clientFor: (name: string) => Promise<Client>,
): void {
  const listed = tools.filter((tool) => packHolds(pack, tool.pack)).map(({ tool }) => tool);
  let client: Promise<Client> | undefined;

  serveStdio(
    () => {
      const server = new Server({ name: "counterfoil", version: build.version }, { capabilities: { tools: {} } });
      server.setRequestHandler("tools/list", () => ({ tools: listed }));
      server.setRequestHandler("tools/call", async ({ params }, { mcpReq }) => {
        const id = tools.find(({ tool }) => tool.name === params.name)?.id;
        if (!id) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool ${params.name}.`);
        const caller = Object(mcpReq.envelope)[CLIENT_INFO_META_KEY] ?? server.getClientVersion();
        client ??= clientFor(agentName(caller?.name));
        try {
          // A number too large for a double would otherwise cross the socket as null.
          const { idempotencyKey, ...input } = JSON.parse(strictJson(params.arguments ?? {}));
          return resultOf(
            await (await client).call({ entry: id, input, idempotencyKey, reader: "model" }, mcpReq.signal),
          );
        } catch (error) {
          return resultOf(failed(error));
        }
      });
      return server;
    },
    { transport: stdioTransport() },
  );
}

function stdioTransport(): StdioServerTransport {
  const message = `limit_exceeded: The message is over the limit of ${MAX_MESSAGE >> 20} MiB.`;
  const lines = boundedLines(MAX_MESSAGE, (id) => {
    transport.send({ jsonrpc: "2.0", id, error: { code: ProtocolErrorCode.InvalidRequest, message } }).catch(() => {});
  });
  const transport = new StdioServerTransport(lines, process.stdout, { maxBufferSize: MAX_MESSAGE });
  // The transport pauses its input as it closes, and standard input must then let the process end.
  pipeline(
    process.stdin,
    lines.on("pause", () => lines.destroy()),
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
  const text = reply.text ?? (reply.ok ? "" : `${reply.error.code}: ${reply.error.message}`);
  return { content: [{ type: "text", text }], ...(reply.ok ? {} : { isError: true }) };
}
