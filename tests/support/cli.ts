import { type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { installedFile } from "../../host-node/ports/system/installation.ts";
import { Client, type ClientOptions } from "../../host-node/toolkit/client/client.ts";
import { readInstallation } from "../../host-node/toolkit/client/installation.ts";
import { tempDir } from "./temp.ts";

export const CLI = installedFile("cli.js");

export type CliOptions = Pick<SpawnOptions, "cwd" | "env"> & { input?: string | Uint8Array };

/** Runs the built CLI with exactly these arguments. */
export async function runCli(args: string[], { input, cwd, env }: CliOptions = {}) {
  const child = spawn(process.execPath, [CLI, ...args], { cwd, env: { ...process.env, ...env } });
  child.stdin.on("error", () => {}).end(input);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { status: status as number, stdout, stderr };
}

/** A client of a vault's daemon, closed when the test ends. Much quicker than a process for each call. */
export function daemonClient(vault: string, options: Partial<ClientOptions> = {}): Client {
  const client = new Client({ vault, installation: readInstallation(), ...options });
  onTestFinished(() => client.close());
  return client;
}

/**
 * The CLI on a vault, by default a fresh one. Its daemon is stopped when the test ends.
 * @example const cli = cliOn(); const { ok, data, status } = await cli.json("run", "notes.add", '{"text":"a"}');
 */
export function cliOn(vault = join(tempDir(), "vault")) {
  const stop = () => new Client({ vault, installation: readInstallation() }).stopDaemon();
  onTestFinished(async () => void (await stop()));
  /** Its options, if any, come last. */
  const run = (...given: (string | CliOptions)[]) => {
    const args = given.filter((arg) => typeof arg === "string");
    return runCli(
      ["--vault", vault, ...args],
      given.find((arg) => typeof arg === "object"),
    );
  };
  /** The envelope, with the exit status added. */
  const json = async (...given: (string | CliOptions)[]): Promise<any> => {
    const { status, stdout, stderr } = await run("--json", ...given);
    if (!stdout) throw new Error(`The CLI printed no envelope: ${stderr}`);
    return { ...JSON.parse(stdout), status };
  };
  return { vault, run, json, stop };
}

/** A command line's arguments, as a shell would split them, up to any redirection. */
export function wordsOf(line: string): string[] {
  const words = [...line.replace(/ [<>] \S+$/, "").matchAll(/'([^']*)'|"([^"]*)"|(\S+)/g)];
  return words.map(([, single, double, bare]) => single ?? double ?? bare!);
}
