import { openVault, type Vault } from "counterfoil";
import { tally } from "../support/tally.ts";
import { compare, figure, heading, median, rate, timed } from "./report.ts";
import { scratchDir } from "./scratch.ts";
import { addTo, tallyVault } from "./steps.ts";

const MILLION = 1_000_000;
const KEYS_PER_STEP = 1000;

/** The tally dApp's key space, filled by an earlier version of it that writes many keys in a step. */
async function vaultWithKeys(count: number): Promise<Vault> {
  const vault = await openVault({ path: scratchDir() });
  const source = `export async function run({ payload }, ctx) {
    for (let i = payload.from; i < payload.from + ${KEYS_PER_STEP}; i++) await ctx.storage.write("k" + i, i);
  }`;
  await vault.install({ ...tally, source }, { grant: true });
  for (let from = 0; from < count; from += KEYS_PER_STEP) await vault.run("tally.add", { from });
  await vault.install(tally);
  return vault;
}

async function benchKeys(): Promise<void> {
  const [small, large] = [await vaultWithKeys(1000), await vaultWithKeys(MILLION)];
  const rates: [number[], number[]] = [[], []];
  for (let round = 0; round < 7; round++) {
    const offset = (vault: Vault, keys: number) => (index: number) => addTo(vault, keys)(round * 10_000 + index);
    rates[0].push(await rate(10_000, 64, offset(small, 1000)));
    rates[1].push(await rate(10_000, 64, offset(large, MILLION)));
  }
  await Promise.all([small.close(), large.close()]);
  compare(
    { name: "64 in flight with 1,000,000 keys", value: median(rates[1]), unit: "/s" },
    { name: "1,000 keys", value: median(rates[0]), unit: "/s", atLeast: 0.8 },
  );
  figure(
    { name: "Peak resident memory", value: process.resourceUsage().maxRSS / 1024, unit: "MB" },
    "target under 500",
  );
}

async function vaultWithSteps(count: number): Promise<string> {
  const path = scratchDir();
  const vault = await tallyVault(path);
  await rate(count, 64, addTo(vault, 10));
  await vault.close();
  return path;
}

async function benchOpening(): Promise<void> {
  const paths = [await vaultWithSteps(1000), await vaultWithSteps(MILLION)];
  const times: number[][] = [[], []];
  for (let round = 0; round < 15; round++) {
    for (const [i, path] of paths.entries()) {
      let vault: Vault | undefined;
      times[i]!.push(await timed(async () => (vault = await openVault({ path }))));
      await vault?.close();
    }
  }
  compare(
    { name: "Opening after 1,000,000 steps", value: median(times[1]!), unit: "ms" },
    { name: "1,000 steps", value: median(times[0]!), unit: "ms", atMost: 2 },
  );
}

export async function benchScale(): Promise<void> {
  heading("Large vaults");
  await benchKeys();
  await benchOpening();
}
