import { once } from "node:events";
import * as z from "zod/mini";
import { nothing } from "../../../host-shared/catalog/fields.ts";
import { command } from "../../toolkit/command.ts";
import { accountName } from "../../toolkit/terminal/account.ts";
import { atTerminal } from "../../toolkit/terminal/input.ts";
import { print, write } from "../../toolkit/terminal/output.ts";

export const consoleCommand = command({
  id: "console",
  summary: "Serve the operator's page on loopback: commands, the live timeline, approvals and grants.",
  cli: { route: "console" },
  input: nothing,
  output: z.object({ url: z.string() }),
  role: "operator",
  risk: "external",
  replay: "never",
  trust: "core",
  async run(_, { vault, client, flags }) {
    const { startConsole } = await import("./server.ts");
    // Whoever reads the link can decide, so it must reach a terminal and no pipe.
    const decider = atTerminal() && process.stdout.isTTY ? accountName() : undefined;
    const { url, close } = await startConsole({ vault, client, decider });
    const stopped = Promise.race(["SIGINT", "SIGTERM", "SIGHUP"].map((signal) => once(process, signal)));
    await write(process.stdout, `${flags.json ? JSON.stringify({ ok: true, data: { url } }) : url}\n`);
    await print(process.stderr, [
      { tone: "faint", text: "This link opens the console once, within ten minutes. Ctrl-C stops it." },
      ...(decider ? [] : ["It was not started at a terminal, so it shows approvals and cannot decide them."]),
    ]);
    await stopped;
    close();
    client.close();
    return undefined;
  },
});
