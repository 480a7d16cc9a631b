import * as z from "zod/mini";
import { count, timeText } from "../../../../host-shared/base/values/wording.ts";
import { nothing, optional } from "../../../../host-shared/catalog/fields.ts";
import { PACKS } from "../../../../host-shared/catalog/packs.ts";
import { type HandlerContext, tool } from "../../../../host-shared/catalog/tool.ts";
import type { Build } from "../../../toolkit/client/protocol.ts";
import { command } from "../../../toolkit/command.ts";

/** The daemon as its own tools see it. */
export type DaemonHost = {
  /** The vault's folder. */
  path: string;
  build: Build;
  started: number;
  load(): { clients: number; calls: number };
  /** Takes no more calls, finishes those under way, and gives up the vault. */
  stop(): void;
};

const common = { replay: "safe", trust: "core", budget: 500 } as const;

export const daemonTools = [
  command({
    id: "mcp.serve",
    summary: "Serve an agent over MCP on stdio. Its name is --agent, or else the one that its client gives.",
    cli: { route: "mcp", examples: ["mcp", "mcp --pack operations --agent scout"] },
    input: z.strictObject({ pack: optional(z.enum(PACKS), "The tools to offer (default: standard)") }),
    output: z.unknown(),
    role: "agent",
    risk: "external",
    replay: "never",
    trust: "untrusted",
    run: async (input, invocation) => (await import("../../mcp/start.ts")).startMcp(input, invocation),
  }),
  tool({
    ...common,
    id: "daemon.ping",
    summary: "Start the daemon if it is not running, and do nothing else.",
    cli: { route: "daemon start" },
    input: nothing,
    output: z.null(),
    pack: "standard",
    role: "agent",
    risk: "read",
    handle: () => ({ data: null }),
    show: () => ["The daemon is running."],
  }),
  tool({
    ...common,
    id: "daemon.status",
    summary: "Say whether the vault's daemon is running, and how it is.",
    cli: {
      route: "daemon status",
      isDefault: true,
      whenStopped: { data: { running: false }, display: ["The daemon is not running. It starts on demand."] },
    },
    mcp: "daemon_status",
    input: nothing,
    output: z.object({
      running: z.boolean(),
      pid: z.int(),
      version: z.string(),
      started: z.int(),
      vault: z.string(),
      publicKey: z.string(),
      mode: z.string(),
      steps: z.int(),
      clients: z.int(),
      calls: z.int(),
      memory: z.int(),
    }),
    pack: "admin",
    role: "agent",
    risk: "read",
    handle(_, { host, vault }: HandlerContext<DaemonHost>) {
      const daemon = { running: true, pid: process.pid, version: host.build.version, started: host.started };
      const held = { vault: host.path, publicKey: vault.publicKey, mode: vault.mode, steps: vault.length };
      return { data: { ...daemon, ...held, ...host.load(), memory: process.memoryUsage.rss() } };
    },
    show: (status) => [
      {
        rows: [
          ["Daemon", `running since ${timeText(status.started)} as process ${status.pid}, version ${status.version}`],
          ["Vault", `${status.vault} (${status.mode.replace("_", " ")}, ${count(status.steps, "step")})`],
          ["Key", status.publicKey],
          ["Load", `${count(status.clients, "client")}, ${Math.round(status.memory / 1e6)} MB`],
        ],
      },
    ],
  }),
  tool({
    ...common,
    id: "daemon.shutdown",
    summary: "Take no more calls, finish those under way, and exit.",
    input: nothing,
    output: z.null(),
    pack: "admin",
    role: "operator",
    risk: "write",
    handle(_, { host }: HandlerContext<DaemonHost>) {
      host.stop();
      return { data: null };
    },
  }),
  command({
    ...common,
    id: "daemon.stop",
    summary: "Stop the daemon, once the calls under way have finished.",
    cli: { route: "daemon stop" },
    input: nothing,
    output: z.object({ stopped: z.boolean() }),
    role: "operator",
    risk: "write",
    async run(_, invocation) {
      const stopped = await invocation.client.stopDaemon();
      return invocation.done({ stopped }, [stopped ? "The daemon has stopped." : "The daemon was not running."]);
    },
  }),
];
