import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { chromiumPath } from "../support/chromium.ts";
import { runCli } from "../support/cli.ts";
import { NEW_PASSWORD, runDjangoBatch, runDjangoTask } from "../support/django-task.ts";
import { connectMcp } from "../support/mcp.ts";
import { APP_PASSWORD, startApp } from "../support/real-app.ts";
import { hasShared } from "../support/shared-data.ts";
import { playwrightMcp } from "./peers/playwright-mcp.ts";
import { compare, figure, heading, median } from "./report.ts";
import { scratchDir } from "./scratch.ts";

const ROUNDS = 3;
const BUDGET = 210;

type Run = { calls: number; tokens: number; ms: number };

async function measured(task: () => Promise<string[]>): Promise<Run> {
  const began = performance.now();
  const replies = await task();
  const ms = performance.now() - began;
  if (!replies.at(-1)!.includes("was deleted successfully")) throw new Error(`The task failed: ${replies.at(-1)}`);
  return { calls: replies.length, tokens: replies.reduce((sum, reply) => sum + countTokens(reply), 0), ms };
}

/** On a fresh vault, whose daemon is running and has read one page. */
async function counterfoil(origin: string, task: typeof runDjangoBatch): Promise<Run> {
  const vault = scratchDir();
  await runCli(["--vault", vault, "allow", origin, "--submit"]);
  const mcp = await connectMcp(vault);
  try {
    await mcp.call("web_open", { url: `${origin}/admin/login/` });
    return await measured(() => task(mcp.call, origin));
  } finally {
    await mcp.close();
    await runCli(["--vault", vault, "daemon", "stop"]);
  }
}

/** Playwright MCP's best case: no snapshots, and one search of each page, written by someone who knows it. */
async function searchingTask(call: (tool: string, fields: Record<string, unknown>) => Promise<string>, origin: string) {
  const replies: string[] = [];
  const send = async (tool: string, fields: Record<string, unknown>) => void replies.push(await call(tool, fields));
  let found = "";
  async function find(...lines: string[]) {
    await send("browser_find", { regex: lines.join("|") });
    found = replies.at(-1)!;
  }
  function refOf(line: string): string {
    const ref = new RegExp(`${line}.*?\\[ref=(\\w+)\\]`).exec(found)?.[1];
    if (!ref) throw new Error(`Playwright MCP found no ${line} in ${found}`);
    return ref;
  }
  const click = (line: string) => send("browser_click", { target: refOf(line) });
  async function follow(line: string, ...messages: string[]) {
    await find(line, ...messages);
    await click(line);
  }
  async function submit(values: Record<string, string | true>, button: string, ...messages: string[]) {
    const fields = Object.entries(values).map(([name, value]) => {
      return { name, type: value === true ? "checkbox" : "textbox", value: String(value) };
    });
    const lineOf = ({ type, name }: { type: string; name: string }) => `${type} "${name}:?"`;
    await find(...fields.map(lineOf), `button "${button}"`, ...messages);
    await send("browser_fill_form", { fields: fields.map((field) => ({ ...field, target: refOf(lineOf(field)) })) });
    await click(`button "${button}"`);
  }

  await send("browser_navigate", { url: `${origin}/admin/` });
  await submit({ Username: "admin", Password: APP_PASSWORD }, "Log in");
  await follow('link "Users"');
  await follow('link "Add user"');
  await submit({ Username: "carol", Password: NEW_PASSWORD, "Password confirmation": NEW_PASSWORD }, "Save");
  await submit({ "Staff status": true }, "Save", "successfully");
  await follow('link "Yes"', "successfully");
  await follow('link "carol"');
  await submit({ "Email address": "carol@example.test" }, "Save");
  await follow('link "carol"', "successfully");
  await follow('link "Delete"');
  await follow('button "Yes, I.m sure"');
  await find("successfully");
  return replies;
}

/** In a fresh browser, which is running and has read one page. */
async function playwright(origin: string): Promise<Run> {
  const mcp = await playwrightMcp()("--snapshot-mode", "none", "--timeout-settle", "0");
  try {
    await mcp.call("browser_navigate", { url: `${origin}/admin/login/` });
    return await measured(() => searchingTask(mcp.call, origin));
  } finally {
    await mcp.close();
  }
}

/** A task in Django's admin, through MCP over stdio. Both times include Django's own, which hashes two passwords. */
export async function benchDjango(): Promise<void> {
  heading("A task in Django's admin");
  if (!hasShared) return;
  if (!chromiumPath) console.log("Chromium is not installed, so Playwright MCP is left out.");
  const { origin, stop } = await startApp("django");
  const [ours, theirs]: [Run[], Run[]] = [[], []];
  let unguided: Run;
  let batch: Run;
  try {
    // This one also warms Django, for both.
    unguided = await counterfoil(origin, runDjangoTask);
    batch = await counterfoil(origin, runDjangoBatch);
    for (let round = 0; round < ROUNDS; round++) {
      ours.push(await counterfoil(origin, (call) => runDjangoTask(call, origin, BUDGET)));
      if (chromiumPath) theirs.push(await playwright(origin));
    }
  } finally {
    await stop();
  }

  function row(name: string, unit: keyof Run, atMost: number): void {
    const of = (runs: Run[]) => ({ value: median(runs.map((run) => run[unit])), unit });
    const peer = chromiumPath ? [{ name: "Playwright MCP's best case", ...of(theirs), atMost }] : [];
    compare({ name, ...of(ours) }, ...peer);
  }
  row("Calls", "calls", 12 / 28);
  row(`Tokens returned, with goals and a budget of ${BUDGET}`, "tokens", 1 / 2);
  row("Time", "ms", 1 / 5);
  figure(
    { name: "Tokens returned, with labels known: opening, and one batch", value: batch.tokens, unit: "tokens" },
    `target 500: ${batch.tokens <= 500 ? "met" : "MISSED"}`,
  );
  figure({ name: "Time of those two calls", value: batch.ms, unit: "ms" });
  figure(
    { name: "Tokens returned, with no goal and the default budget", value: unguided.tokens, unit: "tokens" },
    `target under 14,500: ${unguided.tokens < 14_500 ? "met" : "MISSED"}`,
  );
}
