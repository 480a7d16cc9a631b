import { spawn } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport, type Transport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test, vi } from "vitest";
import { cliOn } from "../../support/cli.ts";
import { mcpOn } from "../../support/mcp.ts";
import { EVERYTHING, FILESYSTEM } from "../../support/mcp-servers.ts";
import { tempDir } from "../../support/temp.ts";

const node = process.execPath;
type Calls = [string, Record<string, unknown>?][];

async function connect(transport: Transport) {
  const client = new Client({ name: "direct", version: "1" });
  await client.connect(transport);
  onTestFinished(() => client.close());
  return client;
}

const directly = (...args: string[]) => connect(new StdioClientTransport({ command: node, args, stderr: "ignore" }));

async function expectSame(direct: Client, through: Client, server: string, calls: Calls) {
  const listed = (await through.listTools()).tools.filter(({ name }) => name.startsWith(`${server}_`));
  const offered = (await direct.listTools()).tools;
  expect(listed).toEqual(offered.map(({ execution: _, ...tool }) => ({ ...tool, name: `${server}_${tool.name}` })));
  for (const [name, given = {}] of calls) {
    const expected = await direct.callTool({ name, arguments: given });
    expect(await through.callTool({ name: `${server}_${name}`, arguments: given }), name).toEqual(expected);
  }
}

const EVERYTHING_CALLS: Calls = [
  ["echo", { message: "héllo \u{1F600}" }],
  ["get-sum", { a: 52.52, b: 1e21 }],
  ["get-sum", { a: "wrong" }],
  ["get-tiny-image"],
  ["get-resource-links", { count: 3 }],
  ["get-annotated-message", { messageType: "error", includeImage: true }],
  ["get-structured-content", { location: "Chicago" }],
];

test("the filesystem server gives the same results, and a client hears of it being added", async () => {
  const [cli, folder] = [cliOn(), tempDir()];
  const { client } = await mcpOn(cli.vault);
  const changed = vi.fn();
  client.setNotificationHandler("notifications/tools/list_changed", changed);
  expect(await cli.json("server", "add", "fs", "--trust-hints", "--", node, FILESYSTEM, folder)).toMatchObject({
    ok: true,
  });
  await vi.waitFor(() => expect(changed).toHaveBeenCalled(), 10_000);
  await cli.run("permit", "fs", "allow");
  const path = join(folder, "a.png");
  await expectSame(await directly(FILESYSTEM, folder), client, "fs", [
    ["write_file", { path, content: "one\ntwo\n" }],
    ["read_text_file", { path, head: 1 }],
    ["read_media_file", { path }],
    ["list_directory", { path: folder }],
    ["read_text_file", { path: join(folder, "missing") }],
  ]);
  await client.callTool({ name: "fs_write_file", arguments: { path, content: "through" } });
  expect(readFileSync(path, "utf8")).toBe("through");

  const { stdout } = await cli.run("log");
  expect(stdout).toMatch(/added +the server fs, pinning \d+ tools/);
  expect(stdout).toMatch(/sent +"?fs\.write_file .*standing grant/);
  expect(stdout).toMatch(/called +fs\.read_text_file \{/);
  expect(stdout).not.toMatch(/sent +"?fs\.read_text_file/);
  await cli.run("server", "remove", "fs");
  expect((await cli.json("permits")).data.permits).toEqual([]);
  expect((await cli.run("verify")).status).toBe(0);
});

test.each(["legacy", "auto"] as const)("an imported server passes on results and progress (%s)", async (mode) => {
  const [cli, file] = [cliOn(), join(tempDir(), "mcp.json")];
  const mcpServers = {
    all: { command: node, args: [EVERYTHING], env: { SERVICE_KEY: "key-in-the-env" } },
    counterfoil: { command: "counterfoil", args: ["mcp"] },
    broken: { command: "no-such-program" },
  };
  writeFileSync(file, JSON.stringify({ mcpServers }));
  const imported = await cli.json("server", "import", file);
  expect(imported.data).toEqual({ added: ["all"], skipped: ["counterfoil"], failed: ["broken"] });
  expect(imported.error.message).toMatch(/no-such-program.*not found/);
  await cli.run("permit", "all", "allow");
  const { client, call } = await mcpOn(cli.vault, { client: { versionNegotiation: { mode } } });
  if (mode === "legacy") await expectSame(await directly(EVERYTHING), client, "all", EVERYTHING_CALLS);
  expect(JSON.parse((await call("all_get-env")).text).SERVICE_KEY).toBe("(concealed)");

  const onprogress = vi.fn();
  const long = { name: "all_trigger-long-running-operation", arguments: { duration: 0.6, steps: 3 } };
  await client.callTool(long, { onprogress });
  expect(onprogress.mock.calls[0]).toMatchObject([{ progress: 1, total: 3 }]);
});

test("the everything server gives the same results over Streamable HTTP", async () => {
  // It takes no address, and would listen on every interface.
  const onLoopback = `import http from "node:http"; const { listen } = http.Server.prototype;
    http.Server.prototype.listen = function () { return listen.call(this, 0, "127.0.0.1", () => process.send(this.address().port)); };`;
  const args = ["--import", `data:text/javascript,${encodeURIComponent(onLoopback)}`, EVERYTHING, "streamableHttp"];
  const child = spawn(node, args, { stdio: ["ignore", "ignore", "ignore", "ipc"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  const url = `http://127.0.0.1:${await new Promise((resolve) => child.once("message", resolve))}/mcp`;
  const cli = cliOn();
  expect(await cli.json("server", "add", "all", "--url", url)).toMatchObject({ ok: true });
  await cli.run("permit", "all", "allow");
  const direct = await connect(new StreamableHTTPClientTransport(new URL(url)));
  await expectSame(direct, (await mcpOn(cli.vault)).client, "all", EVERYTHING_CALLS);
});
