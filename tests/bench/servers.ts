import { closeSync, fdatasyncSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { CLI, runCli } from "../support/cli.ts";
import { EVERYTHING } from "../support/mcp-servers.ts";
import { compare, figure, heading, median, timed } from "./report.ts";
import { scratchDir } from "./scratch.ts";

const WARM_UP = 500;
const ROUNDS = 1000;
const IN_FLIGHT = 50;

async function connect(...args: string[]): Promise<Client> {
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args, stderr: "ignore" }));
  return client;
}

async function call(client: Client, name: string, given: Record<string, unknown>): Promise<void> {
  const result = await client.callTool({ name, arguments: given });
  if (result.isError) throw new Error(JSON.stringify(result));
}

export async function benchServers(): Promise<void> {
  heading("Other servers' tools");
  const vault = join(scratchDir(), "vault");
  const cli = (...args: string[]) => runCli(["--vault", vault, ...args]);
  await cli("server", "add", "all", "--read-only", "get-sum", "--", process.execPath, EVERYTHING);
  await cli("permit", "all", "allow");
  const [direct, through] = await Promise.all([connect(EVERYTHING), connect(CLI, "mcp", "--vault", vault)]);
  const file = openSync(join(scratchDir(), "appends"), "a");
  try {
    const tasks = [
      () => [writeSync(file, Buffer.alloc(1000)), fdatasyncSync(file)],
      (n: number) => call(direct, "echo", { message: `${n}` }),
      (n: number) => call(through, "all_echo", { message: `${n}` }),
      (n: number) => call(through, "all_get-sum", { a: n, b: 0.5 }),
    ];
    // They take turns, so that a busy moment falls on them alike.
    const times = tasks.map((): number[] => []);
    for (let n = 0; n < WARM_UP + ROUNDS; n++)
      for (const [index, task] of tasks.entries()) times[index]!.push(await timed(() => task(n)));
    const [append, bare, writtenAhead, readOnly] = times.map((each) => median(each.slice(WARM_UP)));
    const allowed = { name: "2 ms or four synced appends", value: Math.max(2, 4 * append!), unit: "ms", atMost: 1 };
    figure({ name: "A direct call", value: bare!, unit: "ms" });
    compare({ name: "Added to a call that is written ahead", value: writtenAhead! - bare!, unit: "ms" }, allowed);
    compare({ name: "Added to a read-only call", value: readOnly! - bare!, unit: "ms" }, allowed);

    const slow = () => call(through, "all_trigger-long-running-operation", { duration: 1, steps: 1 });
    const together = await timed(() => Promise.all(Array.from({ length: IN_FLIGHT }, slow)));
    compare(
      { name: `${IN_FLIGHT} one-second calls at once`, value: together, unit: "ms" },
      { name: "one alone", value: await timed(slow), unit: "ms", atMost: 1.5 },
    );
  } finally {
    closeSync(file);
    await Promise.all([direct.close(), through.close()]);
    await cli("daemon", "stop");
  }
}
