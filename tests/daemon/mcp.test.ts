import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { describe, expect, test } from "vitest";
import { cliOn } from "../support/cli.ts";
import { mcpOn } from "../support/mcp.ts";

describe.each([
  ["2025-11-25", {}],
  ["2026-07-28", { versionNegotiation: { mode: { pin: "2026-07-28" } } }],
] as const)("revision %s", (revision, client) => {
  test("lists tools, calls one, and takes the agent's name from the client", async () => {
    const cli = cliOn();
    const mcp = await mcpOn(cli.vault, { client });
    expect(mcp.client.getNegotiatedProtocolVersion()).toBe(revision);
    const { tools } = await mcp.client.listTools();
    expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(["web_open", "web_observe", "web_act"]));
    // Leaves room for five evidence tools under 2,000.
    expect(encode(JSON.stringify(tools)).length).toBeLessThan(1300);

    const refused = await mcp.client.callTool({ name: "intent_run", arguments: { action: "system.allow" } });
    expect(refused).toMatchObject({
      isError: true,
      content: [{ text: expect.stringMatching(/^permission_required: /) }],
    });
    expect(refused.structuredContent).toBeUndefined();
    expect((await cli.json("log")).data.at(-1)).toMatchObject({ role: "agent", actor: "test-agent" });
  });
});
