// Each feature at three sizes, through the interfaces that users call, to show what grows faster than its job.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { openVault } from "counterfoil";
import { runCli } from "../support/cli.ts";
import { connectMcp } from "../support/mcp.ts";
import { heading, median, rate, timed } from "./report.ts";
import { scratchDir } from "./scratch.ts";

type Timings = Record<string, number>;

/** Medians of a few calls, or the time of one that cannot be repeated. */
function stopwatch() {
  const timings: Timings = {};
  const time = async (name: string, call: () => Promise<unknown>, rounds = 3): Promise<void> => {
    const times = [];
    for (let round = 0; round < rounds; round++) times.push(await timed(call));
    timings[name] = median(times);
  };
  return { timings, time };
}

const cliOf =
  (vault: string) =>
  async (...args: string[]): Promise<void> => {
    const { status, stderr } = await runCli(["--vault", vault, ...args]);
    if (status !== 0) throw new Error(`${args.join(" ")}: ${stderr}`);
  };

async function toolsOf(vault: string) {
  const mcp = await connectMcp(vault, { pack: "admin" });
  const tool = async (name: string, fields = {}) => {
    const reply = await mcp.call(name, fields);
    return reply.isError ? Promise.reject(new Error(reply.text)) : reply;
  };
  return { tool, close: mcp.close };
}

async function timeHistory(steps: number): Promise<Timings> {
  const { timings, time } = stopwatch();
  const path = scratchDir();
  const file = () => join(scratchDir(), "history.cfx");
  let vault = await openVault({ path });
  await rate(steps, 64, (index) => vault.run("notes.add", { text: `Parcel ${index} left the depot` }));
  await vault.close();
  await time("library: open and close", async () => (await openVault({ path })).close());
  vault = await openVault({ path });
  await time("library: add a note", () => vault.run("notes.add", { text: "Buy stamps" }), 99);
  await time("library: list notes", () => vault.run("notes.list"), 9);
  await time("library: say", () => vault.say("show note 7"), 9);
  await vault.close();

  const cli = cliOf(path);
  const [exported, middle, last] = [file(), String(steps >> 1), String(steps)];
  await time("CLI: run, starting the daemon", () => cli("run", "notes.list"), 1);
  await time("CLI: run", () => cli("run", "notes.list"));
  const { tool, close } = await toolsOf(path);
  await time("MCP: intent_run", () => tool("intent_run", { action: "notes.get", payload: { id: 7 } }), 99);
  await time("MCP: log_read", () => tool("log_read"));
  await close();
  await time("CLI: show", () => cli("show", middle));
  await time("CLI: checkpoint", () => cli("checkpoint"));
  await time("CLI: prove, a late step", () => cli("prove", last, file()), 1);
  await time("CLI: prove, the middle step", () => cli("prove", middle, file()), 1);
  await time("CLI: log, whole", () => cli("log"), 1);
  await time("CLI: export", () => cli("export", exported), 1);
  await time("CLI: verify --quick", () => cli("verify", exported, "--quick"), 1);
  await time("CLI: verify", () => cli("verify", exported), 1);
  await time("CLI: import", () => cliOf(scratchDir())("import", exported), 1);
  await time("CLI: prune", () => cli("prune", "--before", middle), 1);
  await cli("daemon", "stop");
  return timings;
}

async function timePage(rows: number): Promise<Timings> {
  const { timings, time } = stopwatch();
  const row = (_: unknown, index: number): string =>
    `<tr><td><input type=checkbox name=id value=${index}><td><a href=/${index}>Parcel ${index}</a><td>Depot ${index % 97}`;
  const table = `<table><tr><th>Pick<th>Parcel<th>Where${Array.from({ length: rows }, row).join("")}</table>`;
  let served = 0;
  const server = createServer((_, response) => {
    response.setHeader("content-type", "text/html");
    response.end(
      `<p>Visit ${served++}<form method=post><label>Note <input name=n></label>${table}<button>Save</button>`,
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const path = scratchDir();
  const cli = cliOf(path);
  await cli("allow", url, "--submit");
  const { tool, close } = await toolsOf(path);
  const act = (action: object) => tool("web_act", { state: "latest", actions: [action] });
  const wanted = `Parcel ${rows >> 1}`;

  await time("MCP: web_open", () => tool("web_open", { url }), 5);
  await time("MCP: web_observe with a goal", () => tool("web_observe", { goal: wanted }), 5);
  let { cursor } = await tool("web_observe", { budget: 300 });
  await time("MCP: the next cursor", async () => {
    ({ cursor } = await tool("web_observe", { cursor, budget: 300 }));
  });
  await time("MCP: fill a field", () => act({ do: "fill", name: "Note", value: `${performance.now()}` }), 5);
  await time("MCP: check a row by its text", () => act({ do: "check", in: wanted }), 5);
  await time("MCP: submit, and its diff", () => act({ do: "submit", name: "Save" }), 5);
  await close();
  await time("CLI: web open", () => cli("web", "open", url));
  await cli("daemon", "stop");
  server.close().closeAllConnections();
  return timings;
}

async function table(title: string, sizes: number[], measure: (size: number) => Promise<Timings>): Promise<void> {
  heading(title);
  const columns: Timings[] = [];
  for (const size of sizes) columns.push(await measure(size));
  const print = (name: string, values: number[]): void => {
    const cells = values.map((value) => value.toLocaleString("en", { maximumSignificantDigits: 3 }).padStart(10));
    console.log(name.padEnd(34) + cells.join(""));
  };
  print("", sizes);
  for (const name of Object.keys(columns[0]!)) {
    print(
      name,
      columns.map((column) => column[name]!),
    );
  }
}

export async function benchGrowth(): Promise<void> {
  await table("Milliseconds, by a vault's steps", [1000, 10_000, 100_000], timeHistory);
  await table("Milliseconds, by a page's rows", [100, 1000, 10_000], timePage);
}
