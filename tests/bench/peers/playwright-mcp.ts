import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { CHROMIUM_ARGS, chromiumPath } from "../../support/chromium.ts";
import { scratchDir } from "../scratch.ts";
import { peers } from "./install.ts";

/** Playwright MCP over stdio, headless and isolated. Call the result to start it. */
export function playwrightMcp() {
  const cli = join(dirname(peers().resolve("@playwright/mcp/package.json")), "cli.js");
  const cwd = scratchDir();
  const launchOptions = { args: CHROMIUM_ARGS, chromiumSandbox: process.getuid?.() !== 0 };
  writeFileSync(join(cwd, "config.json"), JSON.stringify({ browser: { launchOptions } }));
  const flags = ["--executable-path", chromiumPath!, "--headless", "--isolated", "--config", "config.json"];

  return async (...extraFlags: string[]) => {
    const transport = new StdioClientTransport({
      command: process.execPath,
      args: [cli, ...flags, ...extraFlags],
      cwd,
    });
    const client = new Client({ name: "bench", version: "1.0.0" });
    await client.connect(transport);

    async function call(name: string, fields: Record<string, unknown> = {}): Promise<string> {
      const { content, isError } = await client.callTool({ name, arguments: fields });
      const text = content.map((block) => (block.type === "text" ? block.text : "")).join("");
      if (isError) throw new Error(`${name}: ${text}`);
      return text;
    }
    return { client, call, pid: transport.pid!, close: () => client.close() };
  };
}
