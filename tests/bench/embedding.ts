import { setTimeout as sleep } from "node:timers/promises";
import { openVault, type Vault } from "counterfoil";
import { plugin } from "../support/plugin.ts";
import { compare, figure, heading, median, timed } from "./report.ts";
import { RUNAWAYS } from "./runaways.ts";
import { scratchDir } from "./scratch.ts";
import { addTo, tallyVault } from "./steps.ts";

const IDLE_VAULTS = 200;
const QUEUED = 20;

/** The longest wait between two turns of a 1 ms timer, during a task. */
async function longestStall(task: () => Promise<unknown>): Promise<number> {
  let [last, longest] = [performance.now(), 0];
  const timer = setInterval(() => {
    longest = Math.max(longest, performance.now() - last);
    last = performance.now();
  }, 1);
  await task();
  await sleep(5);
  clearInterval(timer);
  return longest;
}

async function vaultRunning(body: string): Promise<Vault> {
  const vault = await openVault({ path: scratchDir() });
  await vault.install(plugin(body), { grant: true });
  return vault;
}

async function runAway(vault: Vault): Promise<void> {
  const error = await vault.run("plugin.run").catch((error) => error);
  if (error.code !== "limit_exceeded") throw new Error(`A runaway did not meet a limit: ${error.message}`);
}

async function idleCost(): Promise<void> {
  const vaults = [await tallyVault()];
  const before = process.memoryUsage.rss();
  while (vaults.length <= IDLE_VAULTS) {
    vaults.push(await tallyVault());
    await addTo(vaults.at(-1)!, 1)(0);
  }
  const value = (process.memoryUsage.rss() - before) / IDLE_VAULTS / 1e6;
  compare(
    { name: "Resident memory for an idle vault", value, unit: "MB" },
    { name: "its budget", value: 5, unit: "MB", atMost: 1 },
  );
  for (const vault of vaults) await vault.close();
}

async function crowdedStalls(): Promise<void> {
  const vaults = await Promise.all(Array.from({ length: QUEUED }, () => vaultRunning(RUNAWAYS.loop!)));
  const acrossVaults = await longestStall(() => Promise.all(vaults.map(runAway)));
  figure({ name: `  a loop in each of ${QUEUED} vaults at once`, value: acrossVaults, unit: "ms" });

  const neighbour = await tallyVault();
  const waits: number[] = [];
  const inOneVault = await longestStall(async () => {
    let isOver = false;
    const queued = Promise.all(vaults.map(() => runAway(vaults[0]!))).finally(() => (isOver = true));
    while (!isOver) waits.push(await timed(() => addTo(neighbour, 1)(0)));
    await queued;
  });
  figure({ name: `  ${QUEUED} loops queued in one vault`, value: inOneVault, unit: "ms" });
  figure({ name: "Another tenant's step meanwhile, median", value: median(waits), unit: "ms" });
  for (const vault of [...vaults, neighbour]) await vault.close();
}

/** What vaults cost the service that embeds them, under default settings. */
export async function benchEmbedding(): Promise<void> {
  heading("Embedding");
  await idleCost();
  console.log("The event loop's longest stall under a runaway dApp");
  for (const [name, body] of Object.entries(RUNAWAYS)) {
    const vault = await vaultRunning(body);
    figure({ name: `  ${name}`, value: await longestStall(() => runAway(vault)), unit: "ms" });
    await vault.close();
  }
  await crowdedStalls();
}
