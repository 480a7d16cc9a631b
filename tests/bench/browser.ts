import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { openVault } from "counterfoil";
import { embeddingSite, launchChromiumWithProfile } from "../support/browser.ts";
import { chromiumPath } from "../support/chromium.ts";
import type { Kit } from "../support/embedding-page.ts";
import { tally } from "../support/tally.ts";
import { compare, heading, median, rate } from "./report.ts";
import { scratchDir } from "./scratch.ts";

const ROUNDS = 3;
const STEPS = 5000;

/** The page has a global of this name and shape, so one function measures both hosts. */
const kit = { openVault: () => openVault({ path: scratchDir() }), rate, tally } as Pick<
  Kit,
  "openVault" | "rate" | "tally"
>;

async function measure(steps: number): Promise<number[]> {
  const vault = await kit.openVault({ name: crypto.randomUUID() });
  await vault.install(kit.tally, { grant: true });
  const stepping = await kit.rate(steps, 64, (index) => vault.run("tally.add", { key: `k${index % 1000}`, by: 1 }));
  const start = performance.now();
  if (!(await vault.verify()).ok) throw new Error("The vault did not verify.");
  const verifying = (1000 * vault.length) / (performance.now() - start);
  await vault.close();
  return [stepping, verifying];
}

/** Tally steps and their verification, in rounds that alternate between Chromium and Node. */
export async function benchBrowser(): Promise<void> {
  heading("In Chromium");
  if (!chromiumPath) return console.log("Chromium is not installed, so this is left out.");
  const site = await embeddingSite();
  const server = createServer(({ url = "/" }, response) => site(url, response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  // With no profile, IndexedDB would stay in memory.
  const browser = await launchChromiumWithProfile(scratchDir());
  const rounds: number[][] = [];
  try {
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
    for (let round = 0; round <= ROUNDS; round++)
      rounds.push([...(await page.evaluate(measure, STEPS)), ...(await measure(STEPS))]);
  } finally {
    await browser.close();
    server.close();
  }

  // The first round warms both up.
  const column = (name: string, at: number) => ({
    name,
    value: median(rounds.slice(1).map((row) => row[at]!)),
    unit: "steps/s",
  });
  compare(column("64 in flight", 0), { ...column("Node", 2), atLeast: 0.5 });
  compare(column("Verification", 1), { ...column("Node", 3), atLeast: 0.5 });
}
