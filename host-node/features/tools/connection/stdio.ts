import type { Readable, Writable } from "node:stream";
import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/client";
import { spawnGuarded } from "../../../toolkit/child/guarded.ts";
import { parseExactly, stringifyExactly } from "../../../toolkit/json-rpc/exact-numbers.ts";
import { boundedLines } from "../../../toolkit/json-rpc/lines.ts";
import type { Launch } from "../registry/registration.ts";
import { type Channel, MAX_MESSAGE, TOO_LONG, type Watcher } from "./channel.ts";

/** What MCP clients pass on. */
const INHERITED = ["HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"];
const STDERR_KEPT = 64 << 10;
/** How long a server has to finish its writes once its input has ended. */
const PATIENCE_MS = 1000;

/** The SDK's own transport would round numbers, and leave the process running if the daemon were killed. */
export function stdioChannel({ command = [], cwd = "/", path, env }: Launch, { meter, end }: Watcher): Channel {
  const inherited = Object.fromEntries(INHERITED.map((name) => [name, process.env[name]]));
  const child = spawnGuarded("sh", command, {
    cwd,
    env: { ...inherited, ...(path && { PATH: path }), ...env },
    stdio: ["pipe", "pipe", "pipe", "ignore"],
  });
  const [input, output, errors] = child.stdio as unknown as [Writable, Readable, Readable];
  let stderr = "";
  errors.setEncoding("utf8").on("data", (text: string) => {
    stderr = (stderr + text).slice(-STDERR_KEPT);
    meter.count(0, text.length);
  });
  input.on("error", () => {}); // `close` follows
  const closed = new Promise<void>((resolve) => {
    child.on("error", ({ message }) => resolve(end(`could not be started in ${cwd}: ${message}`)));
    child.on("close", (status, signal) => resolve(end(`ended, with ${signal ?? `exit status ${status}`}`)));
  });
  const kill = (): void => {
    child.kill("SIGKILL");
    output.destroy();
    errors.destroy();
  };
  // A process that it left behind may hold its output open.
  child.on("exit", () => setTimeout(kill, PATIENCE_MS).unref());

  const transport: Transport = {
    async start() {
      output.on("data", ({ length }) => meter.count(0, length));
      output.pipe(boundedLines(MAX_MESSAGE, () => end(TOO_LONG))).on("data", (line: Buffer) => {
        meter.count(1, 0);
        const message = messageIn(String(line));
        if (message) transport.onmessage?.(message);
      });
    },
    send: async (message) => void input.write(`${stringifyExactly(message)}\n`),
    close: async () => transport.onclose?.(),
  };
  return {
    transport,
    stderr: () => stderr,
    close(isGently) {
      input.end();
      const impatience = setTimeout(kill, isGently ? PATIENCE_MS : 0);
      return closed.finally(() => clearTimeout(impatience));
    },
  };
}

/** Many servers print other things too. */
function messageIn(line: string): JSONRPCMessage | undefined {
  try {
    return line.includes("jsonrpc") ? parseExactly(line) : undefined;
  } catch {
    return undefined;
  }
}
