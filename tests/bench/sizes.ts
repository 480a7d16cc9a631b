import { statSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { bundleForBrowser } from "../../host-web/build.ts";
import { runCli } from "../support/cli.ts";
import { connectMcp } from "../support/mcp.ts";
import { compare, heading, rate } from "./report.ts";
import { scratchDir } from "./scratch.ts";
import { addTo, tallyVault } from "./steps.ts";

const KEYS = 100_000;

async function toolListTokens(): Promise<number> {
  const vault = scratchDir();
  const mcp = await connectMcp(vault);
  const { tools } = await mcp.client.listTools();
  await mcp.close();
  await runCli(["--vault", vault, "daemon", "stop"]);
  return countTokens(JSON.stringify(tools));
}

async function proofBytes(): Promise<number> {
  const vault = await tallyVault();
  await rate(KEYS, 64, addTo(vault, KEYS));
  const file = join(scratchDir(), "step.cfx");
  await vault.prove((await addTo(vault, KEYS)(7)).receipt.sequence, file);
  await vault.close();
  return statSync(file).size;
}

export async function benchSizes(): Promise<void> {
  heading("Sizes");
  const against = (name: string, value: number, limit: number, unit: string): void =>
    compare({ name, value, unit }, { name: "its budget", value: limit, unit, atMost: 1 });
  against("The standard pack's tool list", await toolListTokens(), 2000, "tokens");
  against("A step proof among 100,000 keys, with its code", (await proofBytes()) / 1000, 20, "kB");
  const { text } = await bundleForBrowser("dist/web/index.js");
  against("All of counterfoil/web in one file, gzipped", gzipSync(text).length / 1000, 600, "kB");
}
