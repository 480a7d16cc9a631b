import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { parse } from "parse5";
import { chromiumPath } from "../support/chromium.ts";
import { runCli } from "../support/cli.ts";
import { connectMcp } from "../support/mcp.ts";
import { hasShared, SAVED_PAGE_POLICY, sharedPath } from "../support/shared-data.ts";
import { pssOf } from "./memory.ts";
import { playwrightMcp } from "./peers/playwright-mcp.ts";
import { compare, heading, median, timed } from "./report.ts";
import { scratchDir } from "./scratch.ts";

const PAGES = 30;
const COLD_STARTS = 5;

type Reader = {
  open(url: string, whole?: boolean): Promise<string>;
  pids(): Promise<number[]>;
  close(): Promise<unknown>;
};

/** Pages of 10 kB and more, spread evenly over their sizes. Their scripts and outside resources are blocked. */
async function servePages() {
  const folder = sharedPath("data/pages");
  const all = readdirSync(folder)
    .map((name) => readFileSync(`${folder}/${name}`))
    .filter((page) => page.length >= 10_000)
    .sort((a, b) => a.length - b.length);
  const pages = Array.from({ length: PAGES }, (_, i) => all[Math.round((i * (all.length - 1)) / (PAGES - 1))]!);
  let served = 0;
  const server = createServer((request, response) => {
    response.setHeader("content-type", "text/html; charset=utf-8");
    response.setHeader("content-security-policy", SAVED_PAGE_POLICY);
    // No two responses are alike, so each is sealed anew, as on the real web.
    response.end(
      Buffer.concat([pages[Number(request.url!.slice(1))] ?? Buffer.alloc(0), Buffer.from(`<!-- ${served++} -->`)]),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { origin, urls: pages.map((_, i) => `${origin}/${i}`), stop: () => server.close().closeAllConnections() };
}

async function counterfoil(origin: string): Promise<() => Promise<Reader>> {
  const vault = scratchDir();
  const cli = (...args: string[]) => runCli(["--vault", vault, "--json", ...args]);
  await cli("allow", origin);
  await cli("daemon", "stop");
  return async () => {
    const mcp = await connectMcp(vault);
    return {
      async open(url, whole) {
        const { text, isError } = await mcp.call("web_open", whole ? { url, budget: 100_000 } : { url });
        return isError ? Promise.reject(new Error(text)) : text;
      },
      pids: async () => [mcp.pid, JSON.parse((await cli("daemon", "status")).stdout).data.pid],
      close: () => mcp.close().then(() => cli("daemon", "stop")),
    };
  };
}

function playwright(): () => Promise<Reader> {
  const start = playwrightMcp();
  return async () => {
    // Its navigation would otherwise write a second snapshot, to a file.
    const mcp = await start("--snapshot-mode", "none");
    const open = (url: string) => mcp.call("browser_navigate", { url }).then(() => mcp.call("browser_snapshot"));
    return { open, pids: async () => [mcp.pid], close: mcp.close };
  };
}

function visibleText(node: any): string {
  if (node.nodeName === "script" || node.nodeName === "style") return "";
  return node.value ?? node.childNodes?.map(visibleText).join("") ?? "";
}

/** The median over pages of each page's median time. */
async function openTime(urls: string[], open: (url: string) => Promise<unknown>, rounds: number): Promise<number> {
  const times = urls.map((): number[] => []);
  for (let round = 0; round < rounds; round++)
    for (const [i, url] of urls.entries()) times[i]!.push(await timed(() => open(url)));
  return median(times.map(median));
}

async function measure(start: () => Promise<Reader>, urls: string[]) {
  const colds = [];
  for (let i = 0; i < COLD_STARTS; i++) {
    const began = performance.now();
    const reader = await start();
    await reader.open(urls[PAGES >> 1]!);
    colds.push(performance.now() - began);
    await reader.close();
  }
  const reader = await start();
  const open = await openTime(urls, reader.open, 3);
  const memory = pssOf(...(await reader.pids()));
  const tokens = [];
  for (const url of urls) tokens.push(countTokens(await reader.open(url, true), { disallowedSpecial: new Set() }));
  await reader.close();
  return { cold: median(colds), open, memory, tokens: median(tokens) };
}

/** Reading saved pages through MCP over stdio, with each receipt durable. */
export async function benchWeb(): Promise<void> {
  heading("Reading a page");
  if (!hasShared) return;
  const { origin, urls, stop } = await servePages();
  const floor = await openTime(urls, async (url) => visibleText(parse(await (await fetch(url)).text())), 3);
  const ours = await measure(await counterfoil(origin), urls);
  const theirs = chromiumPath
    ? await measure(playwright(), urls)
    : console.log("Chromium is not installed, so Playwright MCP is left out.");
  stop();

  const row = (
    name: string,
    key: keyof typeof ours,
    unit: string,
    atMost: number,
    ...more: { name: string; value: number; unit: string }[]
  ) =>
    compare(
      { name, value: ours[key], unit },
      ...(theirs ? [{ name: "Playwright MCP", value: theirs[key], unit, atMost }] : []),
      ...more,
    );
  row("Open to observation, median page", "open", "ms", 1 / 10, {
    name: "fetch, parse5 and walk",
    value: floor,
    unit: "ms",
  });
  row("Cold start to first observation", "cold", "ms", 1 / 3);
  row("Memory (PSS) after 90 pages", "memory", "MB", 1 / 4);
  row("A whole page", "tokens", "tokens", 1 / 3);
}
