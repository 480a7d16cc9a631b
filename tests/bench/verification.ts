import { generateKeyPairSync, randomBytes, sign, verify as verifySignature } from "node:crypto";
import { openVault, verify } from "../../host-node/entries/index.ts";
import { tally } from "../support/tally.ts";
import { compare, heading, median, rate, timed } from "./report.ts";
import { scratchDir } from "./scratch.ts";

const ROUNDS = 3;
const BARE_CHECKS = 3000;

/** Signature checks a second, on one core, with nothing else to do. */
async function bareChecks(): Promise<number> {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const message = randomBytes(32);
  const signature = sign(null, message, privateKey);
  const ms = await timed(() => {
    for (let i = 0; i < BARE_CHECKS; i++) verifySignature(null, message, publicKey, signature);
  });
  return (1000 * BARE_CHECKS) / ms;
}

async function stepsVerified(path: string, quick: boolean): Promise<number> {
  const start = performance.now();
  const { ok, steps, levels } = await verify(path, { quick });
  if (!ok || levels[quick ? "integrity" : "replay"].passed !== steps) throw new Error("The vault did not verify.");
  return (1000 * steps) / (performance.now() - start);
}

/** Verifies a vault of tally steps from its folder, in full and quickly. */
export async function benchVerification(steps = 20_000): Promise<void> {
  const path = scratchDir();
  const vault = await openVault({ path });
  await vault.install(tally, { grant: true });
  await rate(steps, 64, (index) => vault.run("tally.add", { key: `k${index % 1000}`, by: 1 }));
  await vault.close();

  const rates = { bare: [] as number[], full: [] as number[], quick: [] as number[] };
  for (let round = 0; round < ROUNDS; round++) {
    rates.bare.push(await bareChecks());
    rates.full.push(await stepsVerified(path, false));
    rates.quick.push(await stepsVerified(path, true));
  }
  const floor = { name: "one core's bare signature checks", value: median(rates.bare), unit: "/s" };
  heading(`Verifying ${steps.toLocaleString("en")} tally steps`);
  compare({ name: "verify", value: median(rates.full), unit: "steps/s" }, { ...floor, atLeast: 0.7 });
  compare({ name: "verify --quick", value: median(rates.quick), unit: "steps/s" }, { ...floor, atLeast: 5 });
}
