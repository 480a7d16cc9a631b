// A call to a running daemon loads this folder and the client, and nothing else.

import { resolve } from "node:path";
import { printable } from "../../../host-shared/base/values/printable.ts";
import { type Display, failed, type Reply } from "../../../host-shared/catalog/envelope.ts";
import { readInstallation } from "../../toolkit/client/installation.ts";
import { type GlobalFlags, Invocation } from "../../toolkit/invocation.ts";
import { print, write } from "../../toolkit/terminal/output.ts";
import { type Parsed, parseArguments } from "./parse.ts";

export async function main(argv: string[]): Promise<void> {
  // A reader such as `head` has had enough, which turns no failure into a success and no success into a failure.
  process.stdout.on("error", (error) => process.exit(error.code === "EPIPE" ? process.exitCode : 1));
  process.stderr.on("error", () => {});
  let json = argv.includes("--json");
  let reply: Reply | undefined;
  try {
    const installation = readInstallation();
    const parsed = parseArguments(argv, installation);
    json = Boolean(parsed?.flags.json);
    reply = parsed && (await run(parsed, new Invocation(await vaultOf(parsed.flags), parsed.flags, installation)));
  } catch (error) {
    reply = failed(error);
  }
  if (!reply) return;
  process.exitCode = exitStatus(reply);
  const { display, ...envelope } = reply;
  await (json ? write(process.stdout, `${printable(JSON.stringify(envelope))}\n`) : show(reply));
}

async function vaultOf({ vault = process.env.COUNTERFOIL_VAULT }: GlobalFlags): Promise<string> {
  return resolve(vault || (await import("env-paths")).default("counterfoil", { suffix: "" }).data);
}

async function run({ command, input, typed }: Parsed, invocation: Invocation): Promise<Reply | undefined> {
  // Its cold start counts, so it does not wait for the catalog's schemas as other local commands do.
  if (command.id === "mcp.serve") return (await import("../mcp/start.ts")).startMcp(input, invocation);
  if (command.isLocal) return (await import("./local.ts")).runLocally(command.id, input, invocation);
  if (command.whenStopped && !(await invocation.client.isRunning())) return { ok: true, ...command.whenStopped };
  const { id, seconds } = input;
  if (command.id === "operation.wait" && typeof seconds === "number") return invocation.waitFor(String(id), seconds);
  const piped = Object.keys(typed).find((field) => typed[field] === "-");
  if (piped) typed[piped] = await (await import("../../toolkit/terminal/input.ts")).readInputText();
  return invocation.forward(command.id, input, typed);
}

/** Input that never became a step is wrong usage. Anything else that fails was refused, or went wrong. */
function exitStatus(reply: Reply): number {
  if (reply.ok) return 0;
  const { code, data } = reply.error;
  const isMalformed =
    code === "usage" || code === "invalid_input" || (code === "invalid_json" && data?.problem === "syntax");
  return isMalformed && !reply.receipt ? 2 : 1;
}

/** The answer goes to standard output, and all that is said about it to standard error. */
async function show(reply: Reply): Promise<void> {
  const { display, diagnostics, next } = reply;
  const quoted = (text: string, mark: string): Display =>
    text.split("\n").map((line) => ({ tone: "faint", text: mark + line }));
  if (diagnostics)
    await print(
      process.stderr,
      diagnostics.console.flatMap((line) => quoted(line, "console: ")),
    );
  if (display) await print(process.stdout, display);
  if (reply.image)
    await print(process.stdout, [`screenshot: ${await (await import("./image.ts")).saveImage(reply.image)}`]);

  const remarks: Display = [];
  if (!reply.ok && !display) remarks.push({ tone: "bad", text: `${reply.error.code}: ${reply.error.message}` });
  if (diagnostics?.stack) remarks.push(...quoted(diagnostics.stack.trimEnd(), "  "));
  if (next?.command) remarks.push(`Next: ${next.command}`);
  if (remarks.length > 0) await print(process.stderr, remarks);
}
