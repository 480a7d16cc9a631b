import { userInfo } from "node:os";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";
import { CLI, cliOn } from "../support/cli.ts";
import { mcpOn } from "../support/mcp.ts";
import { atTerminal } from "../support/terminal.ts";
import { testServer } from "../support/test-server.ts";

const FORM = `<form method=post><label><input type=checkbox name=staff> Staff status</label>
  <label>Password <input type=password name=pw></label><label>Note\x1b[2K <input name=note></label><button>Save</button></form>`;

test("the v1 client lists the tools and reads a page", async () => {
  const cli = cliOn();
  const site = await testServer(() => "<h1>Hello from the site</h1>");
  await cli.run("allow", site.origin);
  const client = new Client({ name: "first-generation", version: "1.0.0" });
  await client.connect(
    new StdioClientTransport({ command: CLI, args: ["mcp", "--pack", "admin", "--vault", cli.vault] }),
  );
  onTestFinished(() => client.close());
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(
    expect.arrayContaining(["web_open", "log_read"]),
  );
  expect(await client.callTool({ name: "web_open", arguments: { url: site.origin } })).toEqual({
    content: [{ type: "text", text: expect.stringContaining("Hello from the site") }],
  });
});

test("the operator decides at a terminal, and the waiting agent gets the result", async () => {
  const cli = cliOn();
  const site = await testServer(({ method }) => (method === "POST" ? "<h1>Saved</h1>" : FORM));
  await cli.run("allow", site.origin);
  const stored = await atTerminal(
    cli.vault,
    ["secret", "set", "pw", "--origin", site.origin],
    "not shown",
    "open-sesame",
  );
  expect(stored).toEqual({ status: 0, screen: expect.not.stringContaining("sesame") });

  const mcp = await mcpOn(cli.vault, { agent: "scout" });
  async function submit(note: string) {
    const { state } = await mcp.call("web_open", { url: site.origin });
    const actions = [
      { do: "check", name: "Staff status" },
      { do: "fill", name: "Password", secret: "pw" },
      { do: "fill", in: "Note", value: note },
      { do: "submit", name: "Save" },
    ];
    const { text } = await mcp.call("web_act", { state, actions });
    return JSON.parse(/^next: operation_wait (.*)$/m.exec(text)![1]!).id as string;
  }
  const id = await submit("\x1b[1A\x9b2J");

  for (const args of [
    ["approve", id],
    ["reject", id],
    ["run", "system.approve", JSON.stringify({ id })],
  ]) {
    expect(await cli.json(...args, { input: "y\n" })).toMatchObject({
      status: 1,
      error: { code: "terminal_required" },
    });
  }
  const declined = await atTerminal(cli.vault, ["approve", id], "[y/N]");
  expect(declined.status).toBe(1);
  expect(declined.screen).toMatch(/asked by agent scout.*POST .*Staff status: off -> on.*Fields/s);
  for (const hidden of ["sesame", "\x1b[1A", "\x1b[2K", "\x9b"]) expect(declined.screen).not.toContain(hidden);
  expect(site.requests.map(({ method }) => method)).toEqual(["GET"]);

  const waiting = mcp.call("operation_wait", { id });
  expect(await atTerminal(cli.vault, ["approve", id, "--reason", "Ticket 7"], "[y/N]", "y")).toMatchObject({
    status: 0,
  });
  expect((await waiting).text).toContain("Saved");
  expect(String(site.requests[1]!.body)).toContain("staff=on&pw=open-sesame");
  const approved = (await cli.json("log", "--actor", "scout")).data.find(({ kind }: any) => kind === "approved");
  expect(approved).toMatchObject({
    actor: `operator ${userInfo().username}`,
    text: expect.stringContaining("Ticket 7"),
  });

  const second = await submit("again");
  expect(await atTerminal(cli.vault, ["reject", second])).toMatchObject({ status: 0 });
  expect(await mcp.call("operation_wait", { id: second })).toMatchObject({
    isError: true,
    text: expect.stringContaining("rejected"),
  });
  expect(site.requests.filter(({ method }) => method === "POST")).toHaveLength(1);
});

test("colour is for a terminal only", async () => {
  const cli = cliOn();
  expect((await atTerminal(cli.vault, ["dapps"])).screen).toContain("\x1b[2mDAPP");
  expect((await cli.run("dapps")).stdout).toMatch(/^DAPP/);
});
