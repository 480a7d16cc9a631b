import { spawn } from "node:child_process";
import { once } from "node:events";
import { figure, heading, median, rate, timed } from "./report.ts";
import { scratchDir } from "./scratch.ts";
import { addTo, tallyVault } from "./steps.ts";

const STEPS = Number(process.env.STEPS ?? 100_000);

/** From starting the CLI to its first output. */
async function firstOutput(vault: string, ...args: string[]): Promise<number> {
  const child = spawn(process.execPath, ["dist/cli.js", "--vault", vault, ...args]);
  const closed = once(child, "close");
  const ms = await timed(() => once(child.stdout, "data"));
  await closed;
  return ms;
}

export async function benchSearch(): Promise<void> {
  heading(`Searching ${STEPS.toLocaleString("en")} steps, from the start of the CLI to its first result`);
  const path = scratchDir();
  const vault = await tallyVault(path);
  await vault.run("notes.add", { text: "The oldest needle" }, { actor: "scout" });
  await rate(STEPS, 64, addTo(vault, 1000));
  const since = new Date().toISOString();
  await vault.run("notes.add", { text: "The newest needle" }, { actor: "scout" });
  await vault.close();

  const cases = {
    "A text in the newest step": ["--search", "newest needle"],
    "A text only in the oldest step": ["--search", "oldest needle"],
    "The newest steps, by time": ["--since", since],
    "An agent's own steps, through the daemon": ["--agent", "scout"],
  };
  try {
    for (const [name, flags] of Object.entries(cases)) {
      const times = [];
      for (let round = 0; round < 3; round++) times.push(await firstOutput(path, "log", ...flags));
      figure({ name, value: median(times), unit: "ms" });
    }
  } finally {
    await firstOutput(path, "daemon", "stop");
  }
}
