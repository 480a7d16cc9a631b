import { CounterfoilError } from "../../../host-shared/base/errors/error.ts";
import type { ToolRequest } from "../../../host-shared/catalog/dispatch/call.ts";
import type { Reply } from "../../../host-shared/catalog/envelope.ts";
import type { Pack } from "../../../host-shared/catalog/packs.ts";
import { daemonFiles, readAddress } from "./address.ts";
import { DaemonConnection, type OnProgress } from "./connection.ts";
import type { Installation } from "./installation.ts";
import { PROTOCOL } from "./protocol.ts";

const DEFAULT_DEADLINE_MS = 120_000;
const FRAME_BUDGET = 1 << 20;
const MAX_SENDS = 3;
/** While another daemon is starting: how often to look for it, and for how many looks before trying to start again. */
const POLL_MS = 10;
const POLLS_PER_START = 100;

export type ClientOptions = {
  /** The vault's folder. */
  vault: string;
  installation: Installation;
  /** Without one, the caller is the operator. */
  agent?: { name: string; pack: Pack; ownTab?: boolean };
  deadlineMs?: number;
  /** Hears what opening the vault set right. Only the operator is told. */
  onNotice?(notice: string): void;
};

/** Calls a vault's daemon, starting it when there is none and finding it again when it has gone. */
export class Client {
  readonly #options: ClientOptions;
  #connection?: DaemonConnection;
  #connecting?: Promise<DaemonConnection>;
  #hasSuperseded = false;

  constructor(options: ClientOptions) {
    this.#options = options;
  }

  /** A refusal or failure is a reply like any other. It rejects only when no daemon could answer. */
  async call<Data = unknown>(
    request: ToolRequest,
    signal?: AbortSignal,
    onProgress?: OnProgress,
  ): Promise<Reply<Data>> {
    for (let sends = 1; ; sends++) {
      const connection = this.#connection?.isOpen ? this.#connection : await this.connect();
      if (signal?.aborted) throw new CounterfoilError("cancelled", "The caller cancelled this call.");
      const delivery = await connection.send(request, signal, onProgress);
      if (typeof delivery === "object") return delivery as Reply<Data>;
      const { entry: tool, idempotencyKey } = request;
      const mayRepeat = idempotencyKey !== undefined || this.#options.installation.replayable.includes(tool);
      if (sends < MAX_SENDS && (delivery === "unsent" || mayRepeat)) continue;
      const message = `The daemon stopped during ${tool}, which may have taken effect. See: counterfoil log`;
      throw new CounterfoilError("connection_lost", message, { retryable: mayRepeat });
    }
  }

  connect(): Promise<DaemonConnection> {
    this.#connecting ??= this.#attachOrStart().finally(() => (this.#connecting = undefined));
    return this.#connecting;
  }

  /** The daemon that is running now, if one is. */
  async attach(): Promise<DaemonConnection | undefined> {
    const { vault, agent, installation, deadlineMs = DEFAULT_DEADLINE_MS, onNotice } = this.#options;
    const address = readAddress(vault);
    if (!address) return undefined;
    const connection = new DaemonConnection(address, {
      protocol: PROTOCOL,
      build: installation.build,
      vault: address.vault,
      credential: address.credentials[agent?.pack ?? "operator"],
      name: agent?.name,
      ownTab: agent?.ownTab,
      deadlineMs,
      frameBudget: FRAME_BUDGET,
    });
    const welcome = await connection.welcome;
    this.#hasSuperseded = connection.hasSuperseded;
    if (!welcome) return undefined;
    for (const notice of welcome.notices) onNotice?.(notice);
    this.#connection = connection;
    return connection;
  }

  /** One that gives way to this newer build counts, so that asking after it cannot leave its mail and replies untended. */
  async isRunning(): Promise<boolean> {
    return (await this.attach()) !== undefined || this.#hasSuperseded;
  }

  /** Resolves once the daemon has given up the vault, to whether one was running. */
  async stopDaemon(): Promise<boolean> {
    const connection = await this.attach();
    const reply = await connection?.send({ entry: "daemon.shutdown" });
    if (typeof reply === "object" && !reply.ok) throw new CounterfoilError(reply.error.code, reply.error.message);
    await connection?.outlast();
    return connection !== undefined || this.#hasSuperseded;
  }

  close(): void {
    this.#connection?.close();
  }

  async #attachOrStart(): Promise<DaemonConnection> {
    const { vault, deadlineMs = DEFAULT_DEADLINE_MS } = this.#options;
    const giveUp = Date.now() + Math.max(deadlineMs, DEFAULT_DEADLINE_MS);
    for (let polls = 0; Date.now() < giveUp; polls++) {
      const connection = await this.attach();
      if (connection) return connection;
      if (polls % POLLS_PER_START > 0) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      else await (await import("./start.ts")).startDaemon(vault);
    }
    const message = `A daemon holds ${vault} and has not begun to listen. See ${daemonFiles(vault).log}`;
    throw new CounterfoilError("daemon_unreachable", message, { retryable: true });
  }
}
