import { Client, type ClientOptions } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { onTestFinished } from "vitest";
import { CLI } from "./cli.ts";

export type McpOptions = { pack?: string; agent?: string; client?: ClientOptions; command?: [string, string] };

/** The official client, over stdio, on `counterfoil mcp`. The caller closes it. */
export async function connectMcp(vault: string, { pack, agent, client: options, command }: McpOptions = {}) {
  const [node, cli] = command ?? [process.execPath, CLI];
  const args = [cli, "mcp", "--vault", vault, ...(pack ? ["--pack", pack] : []), ...(agent ? ["--agent", agent] : [])];
  const transport = new StdioClientTransport({ command: node, args });
  const client = new Client({ name: "test-agent", version: "1.0.0" }, options);
  await client.connect(transport);

  /** A tool's text, with the state and the cursor in it if it has them. */
  async function call(name: string, fields: Record<string, unknown> = {}) {
    const result = await client.callTool({ name, arguments: fields });
    const text = result.content.map((block) => (block.type === "text" ? block.text : "")).join("");
    const named = (key: string) => new RegExp(`\\b${key}(?:=|":")([\\w-]+)`).exec(text)?.[1];
    return { text, isError: result.isError === true, state: named("state")!, cursor: named("cursor") };
  }
  return { client, call, pid: transport.pid!, close: () => client.close() };
}

/**
 * The same, closed when the test ends. Take the vault from `cliOn()`, which stops its daemon.
 * @example const { text, state } = await (await mcpOn(cli.vault)).call("web_open", { url });
 */
export async function mcpOn(vault: string, options?: McpOptions) {
  const mcp = await connectMcp(vault, options);
  onTestFinished(mcp.close);
  return mcp;
}
