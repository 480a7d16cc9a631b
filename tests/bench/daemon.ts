import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, type ClientOptions } from "../../host-node/toolkit/client/client.ts";
import { readInstallation } from "../../host-node/toolkit/client/installation.ts";
import { CLI } from "../support/cli.ts";
import { pssOf } from "./memory.ts";
import { compare, figure, heading, median, rate, timed } from "./report.ts";
import { scratchDir } from "./scratch.ts";

const SESSIONS = 50;
/** How long each session thinks between calls. */
const PAUSE_MS = 250;
const ECHO =
  'require("net").createServer((s) => s.on("data", (d) => s.write(d))).listen(process.argv[1], () => console.log())';

const clientOf = (vault: string, options: Partial<ClientOptions> = {}): Client =>
  new Client({ vault, installation: readInstallation(), ...options });

async function dataOf(client: Client, entry: string, input = {}): Promise<any> {
  const reply = await client.call({ entry, input });
  return reply.ok ? reply.data : Promise.reject(new Error(reply.error.message));
}

/** Each task's median, with the tasks taking turns so that a busy moment falls on them alike. */
async function inTurns(rounds: number, tasks: (() => Promise<number>)[]): Promise<number[]> {
  const results = tasks.map((): number[] => []);
  for (let round = 0; round < rounds; round++) for (const [i, task] of tasks.entries()) results[i]!.push(await task());
  return results.map(median);
}

async function noOp(client: Client): Promise<void> {
  const path = join(scratchDir(), "echo");
  const server = spawn(process.execPath, ["-e", ECHO, path]);
  await once(server.stdout, "data");
  let answered = (): void => {};
  const socket = connect(path).on("data", () => answered());
  const message = Buffer.alloc(40);
  const echo = () =>
    new Promise<void>((resolve) => {
      answered = resolve;
      socket.write(message);
    });
  const ping = () => client.call({ entry: "daemon.ping" });
  const [ours, bare] = await inTurns(
    15,
    [ping, echo].map((call) => async () => 1e6 / (await rate(2000, 1, call))),
  );
  socket.destroy();
  server.kill();
  compare(
    { name: "A no-op over the socket", value: ours!, unit: "µs" },
    { name: "a bare socket echo", value: bare!, unit: "µs", atMost: 2 },
  );
}

async function warmCall(vault: string): Promise<void> {
  const run = (args: string[]) => () =>
    timed(() => {
      const { status, stderr } = spawnSync(process.execPath, args);
      if (status !== 0) throw new Error(String(stderr));
    });
  const commands = [
    ["daemon", "status"],
    ["run", "notes.add", '{"text":"a"}'],
  ];
  const [bare, ...ours] = await inTurns(
    31,
    [["-e", "0"], ...commands.map((args) => [CLI, "--vault", vault, ...args])].map(run),
  );
  for (const [i, args] of commands.entries()) {
    const name = `A warm CLI call: ${args.slice(0, 2).join(" ")}`;
    compare({ name, value: ours[i]!, unit: "ms" }, { name: "node -e 0", value: bare!, unit: "ms", atMost: 2.5 });
  }
}

async function serve(page?: () => string) {
  const server = createServer((_, response) => page && response.setHeader("content-type", "text/html").end(page()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    stop: () => server.close().closeAllConnections(),
  };
}

/**
 * Sessions that open, read and fill pages that are never the same twice. Every other second one more is stalled,
 * so that a busy spell on the machine falls on both sides alike.
 */
async function soak(vault: string, operator: Client, seconds: number): Promise<void> {
  let served = 0;
  const rows = () => Array.from({ length: 60 }, (_, i) => `<tr><td><a href="/${i}">Item ${served++}</a><td>In stock`);
  const site = await serve(() => `<form><label>Search <input name=q></label></form><table>${rows().join("")}</table>`);
  const stalled = await serve();
  for (const { origin } of [site, stalled]) await dataOf(operator, "origin.allow", { origin });

  const start = performance.now();
  const elapsed = () => (performance.now() - start) / (seconds * 1000);
  const times: [number[], number[]] = [[], []];
  let isStalled = false;
  async function session(index: number): Promise<void> {
    const client = clientOf(vault, { agent: { name: `agent ${index}`, pack: "standard" } });
    const calls = [
      ["web.open", { url: site.origin }],
      ["web.observe", { goal: "item in stock" }],
      ["web.act", { state: "latest", actions: [{ do: "fill", name: "Search", value: "tea" }] }],
    ] as const;
    await sleep((PAUSE_MS * 3 * index) / SESSIONS);
    for (let n = 0; elapsed() < 1; n++) {
      const [entry, input] = calls[n % calls.length]!;
      const side = times[isStalled ? 1 : 0];
      const time = await timed(() => dataOf(client, entry, input));
      if (elapsed() > 0.2) side.push(time);
      await sleep(PAUSE_MS);
    }
    client.close();
  }
  async function stall(): Promise<void> {
    for (; elapsed() < 1; await sleep(1000)) {
      isStalled = true;
      await operator.call({ entry: "web.open", input: { url: stalled.origin } }, AbortSignal.timeout(1000));
      isStalled = false;
    }
  }
  async function watchMemory(): Promise<number[]> {
    const { pid } = await dataOf(operator, "daemon.status");
    const samples = [];
    for (; elapsed() < 1; await sleep(seconds * 10)) samples.push(pssOf(pid));
    return samples;
  }

  const [memory] = await Promise.all([
    watchMemory(),
    stall(),
    ...Array.from({ length: SESSIONS }, (_, i) => session(i)),
  ]);
  for (const server of [site, stalled]) server.stop();
  const fifth = (n: number) => median(memory.slice((memory.length * (n - 1)) / 5, (memory.length * n) / 5));
  figure({
    name: `${SESSIONS} sessions for ${seconds} s`,
    value: (await dataOf(operator, "daemon.status")).steps,
    unit: "steps",
  });
  compare(
    { name: "The daemon's memory (PSS) in the last fifth", value: fifth(5), unit: "MB" },
    { name: "the second fifth", value: fifth(2), unit: "MB", atMost: 1.1 },
  );
  compare(
    { name: "The median call while a site is stalled", value: median(times[1]), unit: "ms" },
    { name: "the median otherwise", value: median(times[0]), unit: "ms", atMost: 1.25 },
  );
}

/** The socket, the CLI, and many sessions at once for `soakSeconds`. */
export async function benchDaemon(soakSeconds = 30): Promise<void> {
  heading("The daemon");
  const vault = scratchDir();
  const client = clientOf(vault);
  try {
    await client.connect();
    await noOp(client);
    await warmCall(vault);
    await soak(vault, client, soakSeconds);
  } finally {
    await client.stopDaemon();
  }
}
