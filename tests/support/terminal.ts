import { spawn } from "node:child_process";
import { once } from "node:events";
import { shellWord } from "../../host-shared/base/values/shell-word.ts";
import { CLI } from "./cli.ts";

/** Runs the CLI on a pseudo-terminal, and types the answer once the question has been asked. */
export async function atTerminal(vault: string, args: string[], question?: string, answer = "") {
  const line = [process.execPath, CLI, "--vault", vault, ...args].map(shellWord).join(" ");
  const env = { PATH: process.env.PATH, TERM: "xterm-256color" };
  const child = spawn("script", ["--quiet", "--return", "--command", line, "/dev/null"], { env });
  let screen = "";
  child.stdout.on("data", (chunk) => {
    const wasAsked = screen.includes(question ?? "");
    screen += chunk;
    if (!wasAsked && screen.includes(question!)) child.stdin.write(`${answer}\r`);
  });
  const [status] = await once(child, "close");
  return { status, screen };
}
