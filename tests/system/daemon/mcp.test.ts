import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { describe, expect, test } from "vitest";
import { openVault } from "../../../host-node/app/library/open-vault.ts";
import { cliOn } from "../../support/cli.ts";
import { mcpOn } from "../../support/mcp.ts";
import { testServer } from "../../support/test-server.ts";

describe.each([
  ["2025-11-25", {}],
  ["2026-07-28", { versionNegotiation: { mode: { pin: "2026-07-28" } } }],
] as const)("revision %s", (revision, client) => {
  test("fails a message that is too long, and goes on", async () => {
    const mcp = await mcpOn(cliOn().vault, { client });
    const add = (size: number) =>
      mcp.call("intent_run", { action: "notes.add", payload: { id: 9, text: "a".repeat(size) } });
    await expect(add(40 << 20)).rejects.toThrow("limit_exceeded: The message is over the limit of 16 MiB.");
    expect((await add(15 << 20)).text).toMatch(/^limit_exceeded: The payload/);
    expect((await mcp.call("intent_run", { action: "notes.list" })).isError).toBe(false);
  });

  test("lists tools, calls one, and takes the agent's name from the client", async () => {
    const cli = cliOn();
    const mcp = await mcpOn(cli.vault, { client });
    expect(mcp.client.getNegotiatedProtocolVersion()).toBe(revision);
    const { tools } = await mcp.client.listTools();
    expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(["web_open", "web_observe", "web_act"]));
    expect(encode(JSON.stringify(tools)).length).toBeLessThan(2000);

    const refused = await mcp.client.callTool({ name: "intent_run", arguments: { action: "system.allow" } });
    expect(refused).toMatchObject({
      isError: true,
      content: [{ text: expect.stringMatching(/^permission_required: /) }],
    });
    expect(refused.structuredContent).toBeUndefined();
    expect((await cli.json("log")).data.at(-1)).toMatchObject({ role: "agent", actor: "test-agent" });
  });
});

test("a pack decides what is listed, the daemon refuses the rest, and no pack widens anything", async () => {
  const cli = cliOn();
  const [standard, admin] = await Promise.all([mcpOn(cli.vault), mcpOn(cli.vault, { pack: "admin" })]);
  const [few, all] = await Promise.all([standard, admin].map(async ({ client }) => (await client.listTools()).tools));
  expect(all).toEqual(expect.arrayContaining(few!));
  for (const { name } of all!.filter(({ name }) => !few!.some((tool) => tool.name === name))) {
    expect((await standard.call(name)).text).toMatch(/^permission_required: .* counterfoil mcp --pack/);
  }
  for (const action of ["system.approve", "system.grant", "system.install", "secret.set", "config.set"]) {
    expect((await admin.call("intent_run", { action })).text).toMatch(/^permission_required: /);
  }
  expect(JSON.parse((await admin.call("vault_verify")).text).data).toMatchObject({ ok: true });
  await expect(admin.call("approve")).rejects.toThrow("There is no tool approve");
});

test("a cursor reads on in the tool and in the envelope, and the adapter outlives its daemon", async () => {
  const cli = cliOn();
  const site = await testServer(() =>
    Array.from({ length: 200 }, (_, i) => `<p>Paragraph ${i} of the page</p>`).join(""),
  );
  await cli.run("allow", site.origin);
  const mcp = await mcpOn(cli.vault, { agent: "scout" });
  const { cursor } = await mcp.call("web_open", { url: site.origin, budget: 100, session: "shared" });
  const asScout = ["--agent", "scout", "--session", "shared"];
  const read = await cli.json("web", "observe", "--cursor", cursor!, "--budget", "100", ...asScout);
  expect(read.data.text).toContain(`cursor=${read.cursor}`);

  await cli.stop();
  expect(await mcp.call("web_observe", { cursor: read.cursor, session: "shared" })).toMatchObject({ isError: true });
  expect(await mcp.call("web_open", { url: site.origin })).toMatchObject({ isError: false });
});

test("when the daemon cannot start, the tools are listed and a call gives the cause", async () => {
  const cli = cliOn();
  const held = await openVault({ path: cli.vault });
  const mcp = await mcpOn(cli.vault);
  expect((await mcp.client.listTools()).tools).not.toHaveLength(0);
  expect(await mcp.call("intent_list")).toMatchObject({ isError: true, text: expect.stringMatching(/^vault_busy: /) });
  await held.close();
  expect((await mcp.call("intent_list", { prefix: "notes.add" })).text).toContain('"input"');
});
